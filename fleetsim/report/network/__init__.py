"""What `allreduce`, `comm` and `offsets` show."""
