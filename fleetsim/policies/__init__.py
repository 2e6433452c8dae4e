"""Decisions: a read-only view in, a choice out."""
