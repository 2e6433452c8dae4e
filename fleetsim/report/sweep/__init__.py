"""The screen and the page of a sweep, and the parts that a comparison borrows."""
