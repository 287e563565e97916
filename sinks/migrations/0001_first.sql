CREATE TABLE IF NOT EXISTS alerts_data (
    `id` String,
    `at` DateTime64(3, 'UTC'),
    `expires` DateTime64(3, 'UTC'),
    `audience` LowCardinality(String),
    `rule` LowCardinality(String),
    `experiment` LowCardinality(Nullable(String)),
    `server` LowCardinality(String),
    `player` Nullable(String),
    `account` Nullable(String),
    `risk` Nullable(Float64),
    `reasons` Array(String),
    `details` String DEFAULT '{}',
    `action` LowCardinality(Nullable(String)),
    `payload` String DEFAULT '{}',
    `arm` LowCardinality(Nullable(String)),
    `status` LowCardinality(String),
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`id`);

CREATE TABLE IF NOT EXISTS analysis_settings_data (
    `server` LowCardinality(String),
    `settings` String,
    `version` Int64,
    `shards` Int64 DEFAULT 1
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`);

CREATE TABLE IF NOT EXISTS dead_letters_data (
    `source` String,
    `origin` String,
    `at` DateTime64(3, 'UTC'),
    `cause` LowCardinality(String),
    `reason` String,
    `raw` String,
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`source`, `origin`);

CREATE TABLE IF NOT EXISTS events_data (
    `ts` DateTime64(3, 'UTC'),
    `player` String,
    `type` LowCardinality(String) DEFAULT 'task',
    `id` Nullable(String),
    `server` LowCardinality(String) DEFAULT 'main',
    `start` Nullable(DateTime64(3, 'UTC')),
    `duration` Nullable(Float64),
    `account` Nullable(String),
    `name` Nullable(String),
    `class` LowCardinality(Nullable(String)),
    `guild` Nullable(String),
    `zone` LowCardinality(Nullable(String)),
    `created` Nullable(DateTime64(3, 'UTC')),
    `level` Nullable(Int64),
    `kind` LowCardinality(Nullable(String)),
    `task` Nullable(String),
    `outcome` LowCardinality(Nullable(String)),
    `xp` Nullable(Float64),
    `xp_total` Nullable(Float64),
    `challenge` Nullable(Float64),
    `tier` LowCardinality(Nullable(String)),
    `group` Nullable(String),
    `group_size` Nullable(Int64),
    `role` LowCardinality(Nullable(String)),
    `partner` Nullable(String),
    `partner_class` LowCardinality(Nullable(String)),
    `partner_level` Nullable(Int64),
    `amount` Nullable(Float64),
    `currency` LowCardinality(Nullable(String)),
    `item` Nullable(String),
    `alert` Nullable(String),
    `fun` Nullable(Int64),
    `quit` Nullable(Int64),
    `motivations` Map(LowCardinality(String), Float64),
    `tags` Map(LowCardinality(String), String),
    `counts` Map(LowCardinality(String), Float64),
    `received` DateTime64(3, 'UTC'),
    `active` Bool DEFAULT True,
    `late` Bool,
    `revenue` Nullable(Float64),
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMM(ts)
ORDER BY (`server`, `ts`, `version`);

CREATE TABLE IF NOT EXISTS levels_data (
    `server` LowCardinality(String),
    `player` String,
    `level` Int64,
    `class` LowCardinality(Nullable(String)),
    `start` DateTime64(3, 'UTC'),
    `end` DateTime64(3, 'UTC'),
    `seconds` Float64,
    `tasks` Int64,
    `xp` Float64,
    `successes` Int64,
    `failures` Int64,
    `efficiency` Nullable(Float64),
    `adjusted_efficiency` Nullable(Float64),
    `success` Nullable(Float64),
    `busyness` Nullable(Float64),
    `seconds_by_kind` Map(LowCardinality(String), Float64),
    `tasks_by_kind` Map(LowCardinality(String), Int64),
    `xp_by_kind` Map(LowCardinality(String), Float64),
    `grouped_seconds` Float64,
    `grouped_tasks` Int64,
    `grouped_xp` Float64,
    `mean_group_size` Nullable(Float64),
    `mean_group_level` Nullable(Float64),
    `mean_challenge` Nullable(Float64),
    `mentor_share` Nullable(Float64),
    `apprentice_share` Nullable(Float64),
    `partner_level_gap` Nullable(Float64),
    `tags` Map(LowCardinality(String), String),
    `left` Bool,
    `complete` Bool,
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`, `level`);

CREATE TABLE IF NOT EXISTS models_data (
    `server` LowCardinality(String),
    `model` LowCardinality(String),
    `at` DateTime64(3, 'UTC'),
    `examples` Int64,
    `ready` Bool,
    `parameters` Map(LowCardinality(String), Float64),
    `version` Int64,
    `shard` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `model`, `shard`);

CREATE TABLE IF NOT EXISTS players_data (
    `server` LowCardinality(String),
    `player` String,
    `account` Nullable(String),
    `name` Nullable(String),
    `class` LowCardinality(Nullable(String)),
    `guild` Nullable(String),
    `level` Nullable(Int64),
    `tags` Map(LowCardinality(String), String),
    `created` Nullable(DateTime64(3, 'UTC')),
    `first_seen` Nullable(DateTime64(3, 'UTC')),
    `last_seen` Nullable(DateTime64(3, 'UTC')),
    `online` Bool,
    `sessions` Int64,
    `seconds` Float64,
    `purchases` Int64,
    `spend` Float64,
    `unconverted_spend` Map(LowCardinality(String), Float64),
    `risk` Nullable(Float64),
    `risk_at` Nullable(DateTime64(3, 'UTC')),
    `reasons` Array(String),
    `active_elsewhere` Array(String),
    `flow` LowCardinality(Nullable(String)),
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`);

CREATE TABLE IF NOT EXISTS sessions_data (
    `server` LowCardinality(String),
    `player` String,
    `start` DateTime64(3, 'UTC'),
    `end` DateTime64(3, 'UTC'),
    `seconds` Float64,
    `tasks` Int64,
    `xp` Float64,
    `successes` Int64,
    `failures` Int64,
    `counts` Map(LowCardinality(String), Float64),
    `tags` Map(LowCardinality(String), String),
    `open` Bool,
    `version` Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (`server`, `player`, `start`);

CREATE TABLE IF NOT EXISTS replay_state (
    `key` String,
    `generation` UInt64,
    `value` String CODEC(ZSTD(1))
)
ENGINE = MergeTree
ORDER BY (`key`, `generation`);
