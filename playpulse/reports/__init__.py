"""Questions that the dashboard and the commands ask of the store."""
