"""Per-level indices."""
