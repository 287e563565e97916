"""What each release stored opens whole, and goes on."""

import gzip
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from processors.engine import Engine
from schemas.event_parser import parse_event
from schemas.settings.load import load_settings
from sinks.store import open_store
from streams.live.saved_state import SavedState
from streams.mappings.load import mappings
from tests.cli import replay
from tests.driving import Run
from tests.oracles import sessions_by_definition
from tests.releases.freeze import contents

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/store.json"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def later(release):
    return gzip.decompress((release / "later.jsonl.gz").read_bytes()).splitlines()


def test_the_store_holds_what_it_did_and_a_replay_goes_on_from_it(release, tmp_path):
    folder, expected = str(tmp_path / "store"), json.loads((release / "store.json").read_text())
    shutil.unpack_archive(release / "store.tar.xz", folder)
    with open_store(folder, create=False) as store:
        assert contents(store, expected["columns"]) == expected["contents"]

    log, settings = release / "later.jsonl.gz", release / "settings.toml"
    summary = replay(log, "--store", folder, "--config", settings)
    assert summary["accepted"] + summary["duplicates"] == len(later(release))
    with open_store(folder) as store:
        spans = store.query(
            "SELECT player, toUnixTimestamp64Milli(ifNull(start, ts)), toUnixTimestamp64Milli(ts) "
            "FROM events WHERE active AND NOT late"
        ).rows
        sessions = store.query(
            "SELECT player, toUnixTimestamp64Milli(start), toUnixTimestamp64Milli(end) "
            "FROM sessions ORDER BY ALL"
        ).rows
        ((events,),) = store.query("SELECT count() FROM events").rows
    assert events == expected["contents"]["events"][0] + summary["accepted"]
    assert [*map(tuple, sessions)] == [*map(tuple, sessions_by_definition(spans))]


def test_a_worker_can_go_on_from_the_checkpoint(release):
    records = msgspec.msgpack.decode(gzip.decompress((release / "state.msgpack.gz").read_bytes()))
    found = SavedState()
    found.read(SimpleNamespace(key=key, value=value) for key, value in records)
    _, saved, _ = found.take()
    run = Run()
    run.engine = Engine.restore(saved)

    (world,) = run.engine.worlds.values()
    for crowd in world.state.crowds.values():
        assert all(crowd.need(name) for name in crowd.names())
    played = {name: world.players.need(name).played for name in world.players.names()}
    assert all(world.players.need(name).play.stay for name in played)
    assert len(played) == json.loads((release / "store.json").read_text())["contents"]["players"][0]

    run.feed(later(release))
    assert not run.rejects
    returned = {parse_event(line).player for line in later(release)} & played.keys()
    assert all(
        run.row("players", player=name)["seconds"] >= played[name] / 1000 for name in returned
    )
    assert any(row["risk"] is not None for row in run.rows("churn_scores"))


def test_its_settings_and_mapping_files_load(release):
    assert load_settings(release / "settings.toml").rules["comeback"].holdout == 0.5
    assert mappings(str(release / "mapping.toml"))("log.csv").constants["type"] == "presence"
