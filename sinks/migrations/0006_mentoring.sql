CREATE TABLE IF NOT EXISTS mentoring_data (
    `server` LowCardinality(String),
    `player` String,
    `role` LowCardinality(String),
    `class` LowCardinality(Nullable(String)),
    `first` DateTime64(3, 'UTC'),
    `last` DateTime64(3, 'UTC'),
    `tasks` Int64,
    `sessions` Int64,
    `partners` Nullable(Int64),
    `partner_classes` Nullable(Int64),
    `character_diversity` Nullable(Float64),
    `class_diversity` Nullable(Float64),
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`, `role`);

CREATE TABLE IF NOT EXISTS mentoring_levels_data (
    `server` LowCardinality(String),
    `player` String,
    `role` LowCardinality(String),
    `class` LowCardinality(Nullable(String)),
    `first` DateTime64(3, 'UTC'),
    `last` DateTime64(3, 'UTC'),
    `tasks` Int64,
    `sessions` Int64,
    `partners` Nullable(Int64),
    `partner_classes` Nullable(Int64),
    `character_diversity` Nullable(Float64),
    `class_diversity` Nullable(Float64),
    `level` Int64,
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`, `level`, `role`);
