"""The screen and the page of one run."""
