"""The best choice of some keys that meets every requirement."""
