"""Running archived logs through the engine, into a store."""
