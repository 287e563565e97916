import socket

import msgspec
import pytest

from schemas.errors import PlaypulseError, Rejected
from schemas.event import Event
from schemas.tables import all_tables
from schemas.tables.dead_letters import DeadLetter, dead_letter
from schemas.tables.people import PlayerRiskRow
from schemas.tables.players import PlayerRow
from sinks.connection import StoreError
from sinks.ddl import TABLE_SETTINGS, create_table, data_table, stored_tables
from sinks.migrations import migrate
from sinks.store import open_store
from tests.cli import playpulse
from tests.driving import Run

AWKWARD = 'O\'Brien\\ "x"\n%(y)s {z:Int8}; 龍\0'


def test_every_column_type_comes_back_as_it_went_in(either):
    event = {
        "ts": "2026-03-01T20:03:00.123Z",
        "player": AWKWARD,
        "class": "fury",
        "level": 1_000_000_000,
        "xp": 0.1 + 0.2,
        "created": "1999-12-31T23:59:59.999Z",
        "tags": {AWKWARD: ""},
        "counts": {"deaths": 1e-7},
    }
    rows = Run().feed([event]).engine.take_rows()
    risk = msgspec.structs.replace(rows[PlayerRiskRow][0], reasons=(AWKWARD, "b"))
    letter = dead_letter("file", "file:1", 0, Rejected("not JSON", "x"), b"\xff\x00{")
    either.insert({Event: rows[Event], PlayerRow: rows[PlayerRow]})
    either.insert({PlayerRiskRow: [risk], DeadLetter: [letter]})

    (stored,) = either.query("SELECT * FROM events WHERE player = %(p)s", {"p": AWKWARD}).dicts()
    absent = {"type": "task", "server": "main", "start": None, "zone": None, "motivations": {}}
    expected = event | absent | {"active": True, "late": False, "received": event["ts"]}
    assert {name: stored[name] for name in expected} == expected
    assert either.query("SELECT reasons, risk FROM players").rows == [[[AWKWARD, "b"], None]]
    assert either.query("SELECT hex(raw) FROM dead_letters").rows == [["FF007B"]]


def test_a_column_that_is_nearly_all_false_stays_boolean(either):
    events = [{"ts": 1772395380 + second, "player": "A"} for second in (*range(99), -9999)]
    either.insert(Run("churn.enabled=false").feed(events).engine.take_rows())
    late = [value for (value,) in either.query("SELECT late FROM events_data ORDER BY ts").rows]
    assert list(map(repr, late)) == ["True"] + ["False"] * 99


def test_a_plain_select_gives_the_newest_row_of_each_key(either):
    run = Run()
    older = run.feed([{"ts": 1772395380, "player": "A"}]).engine.take_rows()
    newer = run.feed([{"ts": 1772395390, "player": "A"}]).engine.take_rows()
    for rows in (older, newer, newer, older):
        either.insert(rows)
    assert either.query("SELECT tasks, seconds FROM sessions").rows == [[2, 10]]
    assert either.query("SELECT count() FROM events").rows == [[2]]


def test_a_store_has_one_writer_until_it_is_replaced(either):
    either.claim("replay")
    either.insert(Run().feed([{"ts": 1772395380, "player": "A"}]).engine.take_rows())
    with pytest.raises(PlaypulseError, match=r"written by replay.*--replace"):
        either.claim("a topic")
    either.claim("a topic", replace=True)
    assert either.query("SELECT count() FROM players").rows == [[0]]


@pytest.mark.slow
def test_a_read_only_store_refuses_writes_and_long_queries(either):
    with either.another().read_only(max_seconds=1) as reader:
        with pytest.raises(StoreError, match="readonly"):
            reader.execute("TRUNCATE TABLE events_data")
        with pytest.raises(StoreError, match="Timeout"):
            reader.query("SELECT count() FROM system.numbers WHERE sleepEachRow(0.000001) = 1")
    either.note("still", "writable")
    assert either.notes()["still"] == "writable"


def test_the_migrated_tables_are_the_declared_ones(store):
    def shape(name):
        columns = "SELECT name, type, default_expression FROM system.columns"
        settings = "arraySort(splitByString(', ', extract(engine_full, 'SETTINGS (.*)')))"
        keys = f"SELECT engine, sorting_key, partition_key, {settings} FROM system.tables"
        where = f"WHERE database = currentDatabase() AND table = '{name}' ORDER BY 1"
        return store.query(f"{columns} {where}").rows, store.query(f"{keys} {where}").rows

    for table in all_tables():
        name = data_table(table)
        store.execute(create_table(table).replace(name, f"declared_{name}", 1))
        assert shape(name) == shape(f"declared_{name}"), name


def test_every_stored_table_syncs_what_it_writes(either):
    stored = "SELECT name, engine_full FROM system.tables WHERE database = currentDatabase()"
    engines = dict(either.query(f"{stored} AND engine != 'View'").rows)
    assert sorted(engines) == sorted(stored_tables())
    for name, value in TABLE_SETTINGS.items():
        assert [table for table in engines if f"{name} = {value}" not in engines[table]] == []


def test_migrations_can_be_repeated_and_a_newer_store_is_refused(store):
    applied = store.notes()["migrations"]
    store.note("migrations", "")
    migrate(store)
    assert store.notes()["migrations"] == applied
    store.note("migrations", f"{applied} 9999_future")
    with pytest.raises(PlaypulseError, match="newer release"):
        migrate(store)


def test_a_locked_store_names_its_holder(store):
    assert "process" in playpulse("query", "SELECT 1", "--store", store.name, status=1).stderr


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(PlaypulseError, match="holds other files"):
        open_store(str(tmp_path))
    assert [entry.name for entry in tmp_path.iterdir()] == ["notes.txt"]


def test_an_unreachable_server_is_named_without_its_password():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"clickhouse://user:hunter2@127.0.0.1:{reserved.getsockname()[1]}/game"
        message = playpulse("query", "SELECT 1", "--store", url, status=1).stderr
    assert "cannot reach ClickHouse at clickhouse://127.0.0.1" in message
    assert "hunter2" not in message
