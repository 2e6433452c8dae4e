"""Arguments in, exit status out. Hydra lives here alone."""
