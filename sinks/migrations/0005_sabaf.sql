CREATE TABLE IF NOT EXISTS alignment_verdicts_data (
    `server` LowCardinality(String),
    `player` String,
    `level` Int64,
    `at` DateTime64(3, 'UTC'),
    `letters` String,
    `band` LowCardinality(Nullable(String)),
    `verdict` LowCardinality(Nullable(String)),
    `margin` Nullable(Float64),
    `baseline` LowCardinality(Nullable(String)),
    `baseline_margin` Nullable(Float64),
    `outcome` LowCardinality(String),
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`, `level`);
