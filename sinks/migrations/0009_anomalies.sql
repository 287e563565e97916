CREATE TABLE IF NOT EXISTS anomalies_data (
    `server` LowCardinality(String),
    `player` String,
    `at` DateTime64(3, 'UTC'),
    `level` Nullable(Int64),
    `score` Float64,
    `deviations` Map(LowCardinality(String), Float64),
    `flagged` Bool,
    `reason` Nullable(String),
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`, `at`);
