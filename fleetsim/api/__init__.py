"""The Python interface. `fleetsim` exports it."""
