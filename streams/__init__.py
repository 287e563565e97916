"""Where records come from, and who runs the engine."""
