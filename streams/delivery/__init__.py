"""The delivery agent: from the alerts topic to webhooks, at least once."""
