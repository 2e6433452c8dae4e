"""The screen and the page of `risk`."""
