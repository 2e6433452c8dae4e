"""The versions of the package and of what it stores."""

__version__ = "1.0.0"

FORMAT = 1
"""The format of scenario files and result folders."""
