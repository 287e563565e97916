CREATE TABLE IF NOT EXISTS enjoyment_data (
    `server` LowCardinality(String),
    `player` String,
    `at` DateTime64(3, 'UTC'),
    `fun` Nullable(Float64),
    `quit` Nullable(Float64),
    `surveyed` Bool,
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`);

CREATE TABLE IF NOT EXISTS enjoyment_predictions_data (
    `server` LowCardinality(String),
    `question` LowCardinality(String),
    `features` LowCardinality(String),
    `player` String,
    `answer_number` Int64,
    `at` DateTime64(3, 'UTC'),
    `answer` Int64,
    `predicted` Nullable(Int64),
    `expected` Nullable(Float64),
    `majority` Nullable(Int64),
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `question`, `features`, `player`, `answer_number`);

CREATE TABLE IF NOT EXISTS flow_states_data (
    `server` LowCardinality(String),
    `player` String,
    `at` DateTime64(3, 'UTC'),
    `state` LowCardinality(String),
    `previous` LowCardinality(Nullable(String)),
    `level` Nullable(Int64),
    `gap` Nullable(Float64),
    `peer_gap` Nullable(Float64),
    `peer_deviation` Nullable(Float64),
    `failure_rate` Nullable(Float64),
    `peer_failure_rate` Nullable(Float64),
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`, `at`);
