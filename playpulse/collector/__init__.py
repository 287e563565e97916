"""The HTTP collector: events in by POST, out to the events topic."""
