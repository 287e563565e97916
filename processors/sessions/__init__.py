"""Activity and sessions."""
