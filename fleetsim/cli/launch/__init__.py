"""Running a sweep's points on the workers of a Hydra launcher."""
