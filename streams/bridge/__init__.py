"""Feeding the events topic record by record: from a studio's own topic, or from dead letters."""
