"""The result types, their intervals and their folders."""
