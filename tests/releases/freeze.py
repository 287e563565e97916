"""Freezes what this version stores, for all later ones to open: `python -m tests.releases.freeze`.

The game is simulated. Its first days are in the store and the checkpoint, and the rest is kept for
the tests to go on with. A frozen folder is never changed once its version is released.
"""

import gzip
import json
import shutil
import tempfile
import tomllib
from pathlib import Path
from unittest import mock

import msgspec
import orjson

from playpulse.simulator import Game, Scenario
from processors.engine import Engine
from processors.play import dormancy
from schemas.event_parser import parse_event
from schemas.settings.load import load_settings
from schemas.tables import all_tables
from sinks.store import open_store
from streams.partition.pieces import Pieces
from streams.partition.saved_state import CommitMarker
from tests.cli import ROOT, replay
from tests.runtime.visitors import long_after_a_visit

SETTINGS = """version = 1
[churn]
horizon_days = 2
min_examples = 5
[sabaf]
min_leavers = 1
[walls]
by_task = true
[retention]
idle_player_days = 30
[rules.comeback]
trigger = "churn_risk"
min_risk = 0.1
holdout = 0.5
"""


def contents(store, columns):
    """Each table's number of rows, and a hash of these columns that their order doesn't change."""
    found = {}
    for table, names in columns.items():
        row = ", ".join(f"`{name}`" for name in names)
        sql = f"SELECT count(), toString(sum(xxh3(toString(tuple({row}))))) FROM {table}"
        found[table] = store.query(sql).rows[0]
    return found


def freeze_store(folder, log):
    with tempfile.TemporaryDirectory() as scratch:
        replay("-", "--store", scratch, "--config", folder / "settings.toml", input=log.decode())
        with open_store(scratch) as store:
            for (table,) in store.query("SHOW TABLES LIKE '%_data'").rows:
                store.execute(f"OPTIMIZE TABLE {table} FINAL")
            names = [table.name for table in all_tables()]
            columns = {name: store.query(f"SELECT * FROM {name} LIMIT 0").columns for name in names}
            expected = {"columns": columns, "contents": contents(store, columns)}
        (folder / "store.json").write_text(json.dumps(expected) + "\n")
        shutil.make_archive(str(folder / "store"), "xztar", scratch)


def freeze_checkpoints(folder, lines):
    """The records of a partition of the state topic, and those of the people stage's topic."""
    engine = Engine(load_settings(folder / "settings.toml").analysis())
    for event in map(parse_event, lines):
        engine.replay(event)
    for name, stage in (("state", engine.play), ("people-state", engine.people)):
        pieces, marker = Pieces(), CommitMarker(len(lines), len(lines), "", "frozen", 1)
        messages = pieces.cut(stage.take_changes())
        messages.append(marker.sealed(pieces).message())
        records = msgspec.msgpack.encode([(message.key, message.value) for message in messages])
        (folder / f"{name}.msgpack.gz").write_bytes(gzip.compress(records))


def freeze_archive(folder):
    """Both stages' records of a game whose visitors have been gone long enough to be archived."""
    with mock.patch.object(dormancy, "LEAST_CHARACTERS", 0):
        records = msgspec.msgpack.encode(long_after_a_visit().restart().saved)
    (folder / "archive.msgpack.gz").write_bytes(gzip.compress(records))


def freeze(folder):
    folder.mkdir()
    (folder / "settings.toml").write_text(SETTINGS)
    shutil.copy(ROOT / "examples" / "mappings" / "eve-online.toml", folder / "mapping.toml")
    lines = list(Game(Scenario(players=40, days=9, seed=5), keep_truth=False).lines())
    # The cut is within a group's task, so that something of every kind is open.
    cut = next(
        n for n in range(len(lines) * 3 // 4, len(lines)) if "group" in orjson.loads(lines[n])
    )
    before, after = lines[: cut + 1], lines[cut + 1 :]
    (folder / "later.jsonl.gz").write_bytes(gzip.compress(b"".join(after)))
    freeze_store(folder, b"".join(before))
    freeze_checkpoints(folder, before)
    freeze_archive(folder)


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    freeze(Path(__file__).parent / version)


if __name__ == "__main__":
    main()
