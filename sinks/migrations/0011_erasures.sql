CREATE TABLE IF NOT EXISTS erasures (
    `key` String,
    `digest` String,
    `server` String,
    `at` Int64,
    `recorded` Int64,
    `shard` Int64
)
ENGINE = MergeTree
ORDER BY `digest`;
