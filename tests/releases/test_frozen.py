"""What each release stored opens whole, and goes on."""

import gzip
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from processors.engine import Engine
from processors.people.stage import PeopleStage
from processors.play import stage as play
from processors.play.levels.stay import STAYS
from schemas.event_parser import parse_event
from schemas.settings import Analysis
from schemas.settings.load import load_settings
from sinks.store import open_store
from streams.mappings.load import mappings
from streams.partition.saved_state import SavedState
from streams.upgrade.old_state import is_old
from streams.upgrade.replay import upgrade_replay
from tests.cli import replay
from tests.driving import Run, at
from tests.oracles import sessions_by_definition
from tests.releases.freeze import contents, freeze
from tests.runtime.visitors import archived

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/store.json"))


@pytest.fixture(
    scope="module",
    params=[*RELEASES, pytest.param(None, marks=pytest.mark.slow)],
    ids=lambda folder: folder.name if folder else "the next",
)
def release(request, tmp_path_factory):
    if (folder := request.param) is None:
        freeze(folder := tmp_path_factory.mktemp("frozen") / "next")
    return folder


def checkpoint(path):
    records = msgspec.msgpack.decode(gzip.decompress(path.read_bytes()))
    found = SavedState()
    found.read(SimpleNamespace(key=key, value=value) for key, value in records)
    return found.take()[1]


def restored(release, folder):
    saved = checkpoint(release / "state.msgpack.gz")
    if not is_old(saved):
        people = PeopleStage.restore(checkpoint(release / "people-state.msgpack.gz"))
        return Engine(people.settings, play.PlayStage.restore(saved), people)
    shutil.unpack_archive(release / "store.tar.xz", folder)
    with open_store(str(folder)) as store:
        return upgrade_replay(store, saved, Analysis())[0]


def later(release):
    return gzip.decompress((release / "later.jsonl.gz").read_bytes()).splitlines()


def test_the_store_holds_what_it_did_and_a_replay_goes_on_from_it(release, tmp_path):
    folder, expected = str(tmp_path / "store"), json.loads((release / "store.json").read_text())
    shutil.unpack_archive(release / "store.tar.xz", folder)
    with open_store(folder, create=False) as store:
        assert contents(store, expected["columns"]) == expected["contents"]

    log, settings = release / "later.jsonl.gz", release / "settings.toml"
    former = ["--set", "rules.high_churn_risk.min_risk=0.5"] if release.name == "0.1.0" else []
    summary = replay(log, "--store", folder, "--config", settings, *former)
    assert summary["accepted"] + summary["duplicates"] == len(later(release))
    assert not summary["settings_changed"]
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


@pytest.mark.slow
def test_a_worker_can_go_on_from_the_checkpoint(release, tmp_path):
    run = Run()
    run.engine = restored(release, tmp_path / "store")

    (world,) = run.engine.play.worlds.loaded.values()
    for declared in play.DECLARED:
        if declared.codec.layout:
            assert all(world.state.store(declared).values())
    played = {each.id: each.played for each in world.characters.values()}
    assert sorted(world.state.store(STAYS).names()) == sorted(played)
    assert len(played) == json.loads((release / "store.json").read_text())["contents"]["players"][0]

    run.feed(later(release))
    assert not run.rejects
    returned = {parse_event(line).player for line in later(release)} & played.keys()
    assert all(
        run.row("players", player=name)["seconds"] >= played[name] / 1000 for name in returned
    )
    assert any(row["risk"] is not None for row in run.rows("churn_scores"))


@pytest.mark.parametrize(
    "path",
    sorted(Path(__file__).parent.glob("*/archive.msgpack.gz")),
    ids=lambda path: path.parent.name,
)
def test_archived_characters_return_with_their_past(path):
    run = Run()
    run.engine = Engine.restore(msgspec.msgpack.decode(gzip.decompress(path.read_bytes())))
    gone = sorted(archived(run))
    assert len(gone) == 32

    run.feed({"ts": at(days=9), "player": name, "xp": 5} for name in gone)
    assert {run.row("players", player=name)["sessions"] for name in gone} == {2}
    assert {run.row("levels", player=name, level=3)["xp"] for name in gone} == {7 + 5}


def test_its_settings_and_mapping_files_load(release):
    assert load_settings(release / "settings.toml").rules["comeback"].holdout == 0.5
    assert mappings(str(release / "mapping.toml"))("log.csv").constants["type"] == "presence"
