"""The live path: Kafka to the engine, exactly once. docs/live.md describes the protocol."""
