"""Churn risk."""
