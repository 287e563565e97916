"""Churn risk on real games, beside batch rivals."""
