CREATE TABLE IF NOT EXISTS walls_data (
    `server` LowCardinality(String),
    `unit` LowCardinality(String),
    `place` String,
    `level` Nullable(Int64),
    `found` DateTime64(3, 'UTC'),
    `cleared` Nullable(DateTime64(3, 'UTC')),
    `players` Int64,
    `success` Float64,
    `success_nearby` Float64,
    `reason` String,
    `version` Int64,
    `shard` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `unit`, `place`, `found`, `shard`);
