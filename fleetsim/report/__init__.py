"""Results to terminal tables and HTML pages."""
