CREATE TABLE IF NOT EXISTS churn_outcomes_data (
    `server` LowCardinality(String),
    `player` String,
    `at` DateTime64(3, 'UTC'),
    `churned` Bool,
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`, `at`);

CREATE TABLE IF NOT EXISTS churn_scores_data (
    `server` LowCardinality(String),
    `player` String,
    `at` DateTime64(3, 'UTC'),
    `trigger` LowCardinality(String),
    `risk` Nullable(Float64),
    `reasons` Array(String),
    `horizon_days` Int64,
    `absent_days` Float64,
    `days_played` Int64,
    `sessions` Int64,
    `level` Nullable(Int64),
    `newcomer` Bool,
    `active_elsewhere` Array(String),
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`, `at`);
