"""Flow states."""
