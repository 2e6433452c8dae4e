"""The SimPy model of one replicate. Its clock counts hours, and time 0 ends the warm-up."""
