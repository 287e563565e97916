import base64
import signal
import time

import orjson
import pytest

from schemas.event import Event
from schemas.settings.retention import RetentionSettings
from scripts.deployment import Deployment
from sinks.retention import apply_retention
from sinks.store import open_store
from tests.cli import playpulse, replay
from tests.driving import Run
from tests.retention.expiring import expire

QUICK = ["kafka.partitions=1", "kafka.flush_seconds=0.3", "kafka.checkpoint_seconds=0.5"]


def tables_naming(location, name):
    """Looks at every stored row, superseded ones included, and at what ClickHouse logged."""
    with open_store(str(location)) as store:
        stored = "SELECT name FROM system.tables WHERE database = currentDatabase()"
        tables = [table for (table,) in store.query(f"{stored} AND engine != 'View'").rows]
        # A NULL can have a value beneath it.
        every = "SELECT * APPLY assumeNotNull FROM"
        text = {t: orjson.dumps(store.query(f"{every} {t}").rows) for t in tables}
        text["mutations"] = orjson.dumps(store.query("SELECT command FROM system.mutations").rows)
        for table, column in (("replay_state", "value"), ("dead_letters_data", "raw")):
            values = store.query(f"SELECT {column} FROM {table}").rows
            text[table] += b"".join(base64.b64decode(value) for (value,) in values)
    return {table for table in text if name in text[table].replace(b"forget-men", b"")}


def ask(location, sql):
    with open_store(str(location)) as store:
        return store.query(sql).rows


@pytest.mark.slow
def test_an_erased_account_is_in_no_table_and_no_replay_brings_it_back(log, game, tmp_path):
    store = tmp_path / "store"
    replay(log, "--store", store)
    assert len(tables_naming(store, b"forget-me")) >= 10
    kept = "SELECT count(), sum(length(members)), sum(size) FROM group_tasks"
    groups = ask(store, kept)

    assert "Erased" in playpulse("erase", "--account", "forget-my-account", "--store", store).stdout
    assert tables_naming(store, b"forget-m") == set()
    assert ask(store, kept) == groups
    assert ask(store, "SELECT raw FROM dead_letters") == [['{"player": "forget-men"}']]

    summary = replay(log, "--store", store, "--replace")
    theirs = sum(event.get("account") == "forget-my-account" for event in game)
    assert summary["skipped"] == theirs + 1
    assert tables_naming(store, b"forget-m") == set()


@pytest.mark.slow
def test_a_worker_erases_for_good(log, kafka, clickhouse_url, tmp_path):
    def in_checkpoint():
        newest = {record.key: record.value for record in live.read("state")}
        return any(b"forget-me" in key + value for key, value in newest.items() if value)

    with Deployment(kafka, clickhouse_url, tmp_path, QUICK) as live:
        assert live.run("send", log).returncode == 0
        worker = live.start_worker()
        live.wait_until_saved()
        assert in_checkpoint()
        assert live.run("erase", "--player", "forget-me").stdout.startswith("Erased 1 person")
        assert tables_naming(clickhouse_url, b"forget-me") == set()

        worker.stop(signal.SIGKILL)
        live.start_worker()
        live.wait_until_saved()
        live.wait_for(lambda: not tables_naming(clickhouse_url, b"forget-me"), seconds=20)
        assert not in_checkpoint()


def test_a_player_who_comes_back_keeps_their_new_rows(store):
    events = [{"ts": 1772395380 + 60 * n, "player": "A"} for n in range(3)]
    events[1]["type"] = "erase"
    rows = Run().feed(events).engine.take_rows()
    for _ in range(2):
        store.insert(rows)
    assert store.query("SELECT tasks, start FROM sessions").rows == [
        [1, "2026-03-01T20:05:00.000Z"]
    ]


@pytest.mark.slow
def test_old_rows_expire_and_retention_can_be_lifted(store):
    now = time.time()
    events = [{"ts": now - 86_400 * days, "player": "A"} for days in (40, 20, 1)]
    rows = Run().feed(events).engine.take_rows()
    store.insert(rows)
    expire(store, events_days=10, results_days=30)
    counts = (
        "SELECT (SELECT count() FROM events), (SELECT count() FROM sessions), count() FROM players"
    )
    assert store.query(counts).rows == [[1, 2, 1]]

    apply_retention(store, RetentionSettings())
    store.insert({Event: rows[Event]})
    store.execute("OPTIMIZE TABLE events_data FINAL")
    assert store.query(counts).rows == [[3, 2, 1]]
