"""Batch fits: clusters and archetypes. They read the store, and never enter the engine."""
