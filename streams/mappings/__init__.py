"""Mappings: from a studio's own records to events."""
