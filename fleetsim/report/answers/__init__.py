"""The screens and pages of `compare`, `explain` and `plan`, each made from its JSON alone."""
