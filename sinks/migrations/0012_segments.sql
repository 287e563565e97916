CREATE TABLE IF NOT EXISTS archetypes_data (
    `fitted` DateTime64(3, 'UTC'),
    `format` Int64,
    `name` LowCardinality(String),
    `description` String,
    `version` Int64,
    `method` LowCardinality(String),
    `measure` LowCardinality(String),
    `align` LowCardinality(String),
    `first_day` Int64,
    `curve` Array(Float64),
    `origin` Array(Float64),
    `possible` Bool,
    `players` Int64,
    `error` Float64,
    `server` LowCardinality(Nullable(String)),
    `player` Nullable(String)
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`method`, `fitted`, `name`);

CREATE TABLE IF NOT EXISTS level_clusters_data (
    `fitted` DateTime64(3, 'UTC'),
    `format` Int64,
    `name` LowCardinality(String),
    `description` String,
    `version` Int64,
    `variables` LowCardinality(String),
    `first_level` Int64,
    `last_level` Int64,
    `stays` Int64,
    `medians` Map(LowCardinality(String), Float64),
    `centre` Map(LowCardinality(String), Float64),
    `means` Map(LowCardinality(String), Float64),
    `slopes` Map(LowCardinality(String), Float64),
    `deviations` Map(LowCardinality(String), Float64),
    `weights` Map(LowCardinality(String), Float64)
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`fitted`, `first_level`, `name`);
