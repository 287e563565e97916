"""Alerts as HTTP requests, by the Standard Webhooks convention."""
