"""Training jobs: their pace, progress, restarts and turn for hosts."""
