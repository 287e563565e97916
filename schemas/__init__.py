"""Events, rows, alerts and settings, each declared once."""
