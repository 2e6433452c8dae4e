"""A regular package, so that one of the same name among the dependencies cannot hide it."""
