"""Other people's files to typed records."""
