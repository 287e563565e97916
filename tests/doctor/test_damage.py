"""Stores that have lost rows, and stores that only look as if they had."""

import gc
import shutil
from contextlib import contextmanager
from pathlib import Path

import orjson
import pytest
from click.testing import CliRunner

from playpulse.cli import main
from playpulse.doctor import damage
from playpulse.doctor.evidence import proofs_for
from playpulse.simulator import Game, Scenario
from schemas.event import Event
from schemas.tables.players import PlayerRow
from sinks.store import connect, open_store
from tests.cli import ROOT
from tests.driving import Run
from tests.writes.faults import watching

RELEASE = ROOT / "tests/releases/0.1.0"
SETTINGS = ("--config", RELEASE / "settings.toml")

IN_PART = (
    *("events", "players", "sessions", "levels", "churn_scores", "flow_states", "mentoring"),
    *("mentoring_levels", "forecasts", "group_tasks", "enjoyment_predictions"),
)
WHOLLY = (
    *IN_PART,
    *("analysis_settings", "next_levels", "models", "alignment_verdicts", "experiments"),
    *("alerts", "walls", "anomalies"),
)


def run(*args):
    done = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    gc.unfreeze()
    assert done.exit_code == 0, done.output


def verdict(store):
    (finding,) = damage.findings(store)
    return finding


def write(path, lines):
    path.write_bytes(b"".join(lines))
    return path


@contextmanager
def without(store, table, parts):
    """As if these inserts had been swallowed."""
    names = [name for (name,) in store.query(f"SELECT DISTINCT _part FROM {table}").rows]
    lost = sorted(names, key=lambda name: int(name.split("_")[1]))[parts]
    assert lost, table
    for name in lost:
        store.execute(f"ALTER TABLE {table} DETACH PART '{name}'")
    yield
    for name in lost:
        store.execute(f"ALTER TABLE {table} ATTACH PART '{name}'")


@pytest.mark.slow
def test_a_lost_insert_is_found_whichever_table_it_was_for(tmp_path):
    lines = list(Game(Scenario(players=150, days=20, seed=1, bots=2)).lines())
    folder, cut = str(tmp_path / "store"), len(lines) * 2 // 3
    with watching(folder) as store:
        store.execute("SYSTEM STOP MERGES")
        for name, half in (("first", lines[:cut]), ("second", lines[cut:])):
            run("replay", write(tmp_path / f"{name}.jsonl", half), "--store", folder, *SETTINGS)
        # A part that is attached again becomes the newest, so this takes each run's in turn.
        either_or_both = (slice(1), slice(1), slice(None))
        for table in WHOLLY:
            proofs = tuple(proof for proof in proofs_for(store) if proof.held.table == table)
            for parts in either_or_both if table in IN_PART else either_or_both[2:]:
                with without(store, f"{table}_data", parts):
                    assert damage.lacking(store, proofs), (table, parts)
        for parts in either_or_both:
            with without(store, "replay_state", parts):
                assert "the checkpoint" in verdict(store).detail
        with without(store, "store_notes", slice(-2, None)):
            assert "the note of the last replay" in verdict(store).detail
        assert verdict(store).level == "ok"


@pytest.mark.slow
def test_a_run_of_which_only_the_note_was_stored_is_found(tmp_path):
    folder = str(tmp_path / "store")
    with watching(folder) as store:
        store.execute("SYSTEM STOP MERGES")
        for second in (0, 1):
            line = orjson.dumps({"ts": 1772395380 + second, "player": "A"})
            before = store.query("SELECT name, table FROM system.parts WHERE active").rows
            run("replay", write(tmp_path / f"{second}.jsonl", [line]), "--store", folder)
        for name, table in store.query("SELECT name, table FROM system.parts WHERE active").rows:
            if [name, table] not in before and table != "store_notes":
                store.execute(f"ALTER TABLE {table} DROP PART '{name}'")
        assert "nothing is left of the last replay" in verdict(store).detail


@pytest.mark.slow
def test_erasures_idle_players_odd_logs_and_new_settings_raise_no_alarm(tmp_path):
    lines = list(Game(Scenario(players=80, days=24, seed=2, servers=2)).lines())
    events = list(map(orjson.loads, lines))
    folder, third = str(tmp_path / "store"), len(lines) // 3
    idle = ("--set", "retention.idle_player_days=1", "--set", "churn.horizon_days=1")
    off = [f"--set={name}.enabled=false" for name in ("forecasts", "groups", "mentoring", "flow")]
    # Late, repeated and bare events, and an erasure among them.
    odd = [*lines[third : 2 * third], *lines[:500], b"not JSON\n"]
    odd.insert(300, orjson.dumps(events[third + 299] | {"type": "erase", "id": "e"}) + b"\n")
    odd += [orjson.dumps({"ts": events[2 * third]["ts"], "player": "bare"}) + b"\n"]
    for command in (
        ("replay", write(tmp_path / "1.jsonl", lines[:third]), *idle),
        ("erase", "--player", events[0]["player"]),
        ("replay", write(tmp_path / "2.jsonl", odd), "--as-logged", *idle, *off),
        (
            "erase",
            "--account",
            next(each["account"] for each in events[third:] if "account" in each),
        ),
        ("replay", write(tmp_path / "3.jsonl", lines[2 * third :]), *idle),
    ):
        run(*command, "--store", folder)
        with connect(folder) as store:
            assert verdict(store.read_only()).level == "ok", (command, verdict(store))


def test_the_store_of_the_first_release_is_whole(tmp_path):
    shutil.unpack_archive(RELEASE / "store.tar.xz", tmp_path / "store")
    with connect(str(tmp_path / "store")) as store:
        assert verdict(store.read_only()).level == "ok"


@pytest.mark.slow
def test_an_upgraded_store_is_whole_though_a_server_has_had_no_event_since(tmp_path):
    shutil.unpack_archive(RELEASE / "store.tar.xz", folder := tmp_path / "store")
    line = orjson.dumps({"ts": 1768200000, "player": "A", "server": "new"})
    run("replay", write(tmp_path / "log.jsonl", [line]), "--store", folder, *SETTINGS)
    with connect(str(folder)) as store:
        assert verdict(store.read_only()).level == "ok", verdict(store)


@pytest.mark.slow
def test_people_on_several_servers_and_an_erasure_on_a_shared_character_raise_no_alarm(tmp_path):
    visits = [
        ("eu", "tablet", "ann"),
        ("eu", "tablet", "bob"),
        ("na", "pc", "bob"),
        ("jp", "c", "cy"),
    ]
    lines = [
        orjson.dumps(
            {"ts": 1772395380 + 600 * number, "server": server, "player": player}
            | {"account": account, "level": 1, "outcome": "failure"}
        )
        + b"\n"
        for number, (server, player, account) in enumerate([*visits, *visits[2:] * 5])
    ]
    rule = [
        f"--set=rules.r.{each}" for each in ("trigger=failure_streak", "failures=1", "holdout=0.5")
    ]
    for command in (
        ("replay", write(tmp_path / "log.jsonl", lines), *rule),
        ("erase", "--account", "ann"),
    ):
        run(*command, "--store", tmp_path / "store")
        with connect(str(tmp_path / "store")) as store:
            assert verdict(store.read_only()).level == "ok", (command, verdict(store))


def test_a_part_that_was_cut_short_is_found(tmp_path):
    folder = tmp_path / "store"
    shutil.unpack_archive(RELEASE / "store.tar.xz", folder)
    for data in (folder / "data/playpulse/churn_outcomes_data").glob("*/data.bin"):
        data.write_bytes(data.read_bytes()[:10])
    with connect(str(folder)) as store:
        assert "a part of `churn_outcomes_data` is broken" in verdict(store.read_only()).detail


@pytest.mark.slow
def test_the_store_that_the_first_release_left_on_a_full_disk_is_found_and_rebuilt(tmp_path):
    """Release 0.1.0 wrote it on a tmpfs of 2 MB, and said "5,000 accepted"."""
    folder = tmp_path / "store"
    shutil.unpack_archive(Path(__file__).parent / "damaged-by-0.1.0.tar.xz", folder)
    with connect(str(folder)) as store:
        assert store.query("SELECT count() FROM events").rows == [[0]]
        level, _, detail, remedy = verdict(store.read_only())
    assert (level, "`events` lacks" in detail, "replay --replace" in remedy) == ("problem", 1, 1)
    log = write(tmp_path / "log.jsonl", [b'{"ts": 1772395380, "player": "A"}'])
    run("replay", log, "--replace", "--store", folder)
    with connect(str(folder)) as store:
        assert verdict(store.read_only()).level == "ok"


@pytest.mark.slow
def test_workers_halfway_through_a_flush_are_not_damage_but_a_hole_is(clickhouse_url, monkeypatch):
    monkeypatch.setattr(damage, "SECOND_LOOK_SECONDS", 0)
    engine = Run("churn.enabled=false")

    def flush(*players):
        events = [{"ts": 1772395380, "player": player, "level": 1} for player in players]
        return engine.feed(events).engine.take_rows()

    with open_store(clickhouse_url) as store:
        store.claim("the workers of a topic")
        store.insert(flush("A", "B"))
        for kind, rows in flush("A", "C").items():
            assert verdict(store).level == "ok"
            store.insert({kind: rows})
        lossy = flush("D", "E")
        store.insert({kind: lossy[kind] for kind in (Event, PlayerRow)})
        assert verdict(store).level == "ok"
        store.insert(flush("F"))
        assert "`sessions` lacks" in verdict(store).detail

        store.note("retention/sessions", "toDateTime(`end`) + INTERVAL 30 DAY")
        store.execute("TRUNCATE TABLE sessions_data")
        assert verdict(store).level == "ok"
