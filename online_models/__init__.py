"""The learners. They know features and labels, not Kafka or ClickHouse."""
