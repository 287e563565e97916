"""ClickHouse counts its calls of fsync, so a write can be seen to sync before it returns."""

import shutil
from pathlib import Path

import pytest

from schemas.event import Event
from sinks.mutations import mutate
from sinks.store import open_store
from tests.driving import Run

SYNCS = (
    "SELECT sumIf(value, event = 'FileSync'), sumIf(value, event = 'DirectorySync') "
    "FROM system.events"
)
FILES_OF_A_PART = 8


def assert_writes_are_synced(store):
    events = [{"ts": 1772395380, "player": name} for name in "AB"]
    rows = Run("churn.enabled=false").feed(events).engine.take_rows()
    writes = {
        "rows": lambda: store.insert({Event: rows[Event]}),
        "a note": lambda: store.note("a", "b"),
        "a merge": lambda: store.execute("OPTIMIZE TABLE events_data FINAL"),
        "a mutation": lambda: mutate(store, "events_data", "DELETE", "player = 'A'"),
    }
    for name, write in writes.items():
        ((files, folders),) = store.query(SYNCS).rows
        write()
        ((more_files, more_folders),) = store.query(SYNCS).rows
        assert more_files - files >= FILES_OF_A_PART, name
        assert more_folders > folders, name


def test_in_a_new_store(location):
    with open_store(location) as store:
        assert_writes_are_synced(store)


@pytest.mark.slow
def test_in_a_store_of_the_first_release(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "releases/0.1.0/store.tar.xz", tmp_path)
    with open_store(str(tmp_path), create=False) as store:
        assert_writes_are_synced(store)
