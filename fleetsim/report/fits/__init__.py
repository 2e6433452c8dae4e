"""What `calibrate` shows of each kind of log."""
