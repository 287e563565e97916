CREATE TABLE IF NOT EXISTS experiments_data (
    `server` LowCardinality(String),
    `id` LowCardinality(String),
    `rule` LowCardinality(String),
    `started` DateTime64(3, 'UTC'),
    `holdout` Float64,
    `window_days` Float64,
    `definition` String,
    `version` Int64,
    `shard` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `id`, `shard`);
