CREATE TABLE IF NOT EXISTS deliveries_data (
    `alert` String,
    `endpoint` LowCardinality(String),
    `status` LowCardinality(String),
    `attempts` Int64,
    `at` DateTime64(3, 'UTC'),
    `error` Nullable(String),
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`alert`, `endpoint`);

CREATE TABLE IF NOT EXISTS withheld_alerts_data (
    `alert` String,
    `at` DateTime64(3, 'UTC'),
    `reason` LowCardinality(String),
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`alert`);
