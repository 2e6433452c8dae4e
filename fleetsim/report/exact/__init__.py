"""The screen and the page of `exact`."""
