"""Host state, and the faults that change it."""
