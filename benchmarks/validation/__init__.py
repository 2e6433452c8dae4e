"""fleetsim against published figures. `python -m benchmarks.validation DATA` writes docs/validation.md."""
