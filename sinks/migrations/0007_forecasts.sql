CREATE TABLE IF NOT EXISTS forecasts_data (
    `server` LowCardinality(String),
    `player` String,
    `level` Int64,
    `metric` LowCardinality(String),
    `method` LowCardinality(String),
    `at` DateTime64(3, 'UTC'),
    `version` Int64,
    `predicted` Nullable(Float64),
    `actual` Nullable(Float64),
    `low` Nullable(Float64),
    `high` Nullable(Float64),
    `previous` Nullable(Float64)
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`, `level`, `metric`, `method`);

CREATE TABLE IF NOT EXISTS next_levels_data (
    `server` LowCardinality(String),
    `player` String,
    `level` Int64,
    `xp` Float64,
    `xp_required` Nullable(Float64),
    `xp_source` LowCardinality(Nullable(String)),
    `efficiency` Nullable(Float64),
    `seconds` Nullable(Float64),
    `seconds_low` Nullable(Float64),
    `seconds_high` Nullable(Float64),
    `entered` Bool,
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`);

CREATE TABLE IF NOT EXISTS slumps_data (
    `server` LowCardinality(String),
    `player` String,
    `level` Int64,
    `metric` LowCardinality(String),
    `class` LowCardinality(Nullable(String)),
    `at` DateTime64(3, 'UTC'),
    `actual` Float64,
    `predicted` Float64,
    `low` Float64,
    `reason` String,
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`, `level`, `metric`);
