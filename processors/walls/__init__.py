"""Difficulty walls."""
