"""Tools for working on playpulse. They are not installed with it."""
