"""Who holds each accelerator, and where a job can go."""
