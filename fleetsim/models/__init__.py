"""Pure formulas, with no clock and no files."""
