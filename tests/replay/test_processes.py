"""The number of processes changes no row, no state record and no count."""

import random
import subprocess
import time
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import orjson
import pytest

from playpulse.replay_start import FEWEST_RECORDS
from playpulse.simulator import Game, Scenario
from processors.runtime.timers import Firing, TimerFailed
from schemas.errors import PlaypulseError
from schemas.settings.load import load_settings
from schemas.tables import all_tables
from sinks.store import open_store
from streams.children import Child
from streams.logs import open_logs
from streams.ordering import Spool
from streams.replay import feed, remote, run
from streams.replay.checkpoint import Checkpoint
from tests.cli import ROOT, command, playpulse
from tests.driving import at

NO_KERNELS = [f"{name}.enabled=false" for name in ("churn", "forecasts", "groups", "sabaf")]


@pytest.fixture(autouse=True)
def short_batches(monkeypatch):
    monkeypatch.setattr(feed, "BATCH", 700)
    monkeypatch.setattr(feed, "ROUND", 150)
    monkeypatch.setattr(feed, "ROUNDS_AHEAD", 7)


@cache
def troubled(players, days):
    """Four servers with guests and late uploads, and then repeats, rejects and erasures."""
    scenario = Scenario(players, days, servers=4, guests=0.4, movers=0.2, late_minutes=90)
    events, chance = list(Game(scenario, keep_truth=False).events()), random.Random(1)
    for number in range(60):
        place = chance.randrange(len(events))
        event = events[place]
        added = [
            event,
            event | {"level": "high"},
            event | {"player": "null"},
            event | {"ts": "2150-01-01T00:00:00Z"},
            event | {"server": f"extra{number % 4}"},
        ][number % 5]
        events.insert(place + chance.choice([1, 50]), added)
    for place in (len(events) // 4, len(events) * 3 // 4):
        leaver = {name: events[place][name] for name in ("ts", "player", "server")}
        events.insert(place + 1, leaver | {"type": "erase"})
    return events


@pytest.fixture
def replay(store, tmp_path):
    def replay(events, processes, *assignments, report=lambda *_: None, serve=remote._serve):
        (log := tmp_path / "log.jsonl").write_bytes(b"\n".join(map(orjson.dumps, events)))
        store.claim(run.WRITER)
        with ExitStack() as stack:
            count = processes if processes > 1 else 0
            children = [stack.enter_context(Child(serve, "plays")) for _ in range(count)]
            spool = stack.enter_context(Spool(as_logged=True, with_headers=processes > 1))
            spool.add(*open_logs([str(log)]))
            settings = load_settings(assignments=assignments)
            return run.replay(spool, store, settings, lambda done: report(done, children), children)

    return replay


def results(store):
    """Every column but the wall clock's time in a dead letter, and the saved state."""
    found = {"state": Checkpoint(store).records()}
    for table in all_tables():
        columns = "* EXCEPT at" if table.name == "dead_letters" else "*"
        rows = store.query(f"SELECT {columns} FROM {table.name}_data FINAL").rows
        found[table.name] = sorted(map(repr, rows))
    return found


def take_results(store):
    found = results(store)
    store.claim(run.WRITER, replace=True)
    store.execute("TRUNCATE TABLE erasures")
    return found


def differences(one, other):
    return [name for name in one if one[name] != other[name]]


@pytest.mark.slow
def test_two_processes_give_what_one_does(replay, store):
    events, settings = troubled(30, 2), (*NO_KERNELS, "events.max_servers=6")
    summary, expected = replay(events, 1, *settings), take_results(store)
    assert summary.duplicates and summary.read > 2 * feed.BATCH
    assert set(summary.rejects) == {
        "bad level",
        "in the future",
        "placeholder player",
        "too many servers",
    }
    assert replay(events, 2, *settings) == summary
    assert differences(results(store), expected) == []


@pytest.mark.slow
def test_runs_that_build_on_each_other_give_the_same_in_any_number_of_processes(replay, store):
    """The second has other settings, an erased player, and repeats that only the store knows."""
    events, outcomes = troubled(120, 9), []
    half = len(events) // 2
    erase = next(event for event in events if event.get("type") == "erase")
    mention = erase | {"type": "presence", "player": "friend", "partner": erase["player"]}
    later = [*events[half:], mention, *events[: events.index(erase)]]
    for processes in (1, 2, 3):
        first = replay(events[:half], processes, "churn.horizon_days=2")
        second = replay(later, processes, "churn.horizon_days=3", "replay.checkpoint_seconds=0.5")
        assert store.query("SELECT partner FROM events WHERE player = 'friend'").rows == [[None]]
        outcomes.append(([first, second], take_results(store)))
    (summaries, expected), *others = outcomes
    assert summaries[1].duplicates > 1_000 and summaries[1].erased and summaries[1].settings_changed
    assert all(expected[name] for name in ("group_tasks", "churn_scores", "alerts", "identities"))
    for their_summaries, found in others:
        assert their_summaries == summaries
        assert differences(found, expected) == []


@pytest.mark.slow
def test_a_killed_child_loses_nothing_and_the_run_resumes_in_any_number(replay, store):
    events, settings = troubled(60, 4), (*NO_KERNELS, "replay.checkpoint_seconds=0")
    replay(events, 1, *settings)
    expected = take_results(store)

    def kill(share, done, children):
        if done > share:
            children[1].process.kill()

    for processes, share in ((2, 0.3), (3, 0.6)):
        with pytest.raises(PlaypulseError, match=r"that plays was killed.* run this again"):
            replay(events, processes, *settings, report=partial(kill, share))
    assert len(events) * 0.4 < replay(events, 1, *settings).resumed_after < len(events)
    assert differences(results(store), expected) == []


FIRING = Firing("b", "cursed", "B", 0)


def serve_fragile(parent):
    """The stage fails on the player `?`, and at the time mark of minute 5 if it has server b."""
    build = remote._stage

    class Fragile:
        skipped = ()

        def __init__(self, *given):
            self._play = build(*given)

        def __getattr__(self, name):
            return getattr(self._play, name)

        def skip_timers(self, firings):
            self.skipped = firings

        def process(self, event, received):
            self._play.process(event, received)
            if event.player == "?":
                raise ZeroDivisionError

        def mark(self, moment, received):
            self._play.mark(moment, received)
            if moment == at(5) and self.worlds.get("b") and FIRING not in self.skipped:
                raise TimerFailed(FIRING)

    remote._stage = Fragile
    remote._serve(parent)


@pytest.mark.slow
def test_failures_in_children_are_reported_in_order_and_each_left_out_once(replay, store):
    events = [{"ts": at(m), "server": "ab"[m % 2], "player": "AB"[m % 2]} for m in range(10)]
    events[8]["player"] = "?"
    for failure in (r"log.jsonl:6 .*the timer cursed dropped", r"log.jsonl:9 \(ZeroDivision"):
        with pytest.raises(PlaypulseError, match=failure):
            replay(events, 2, *NO_KERNELS, serve=serve_fragile)
    summary = replay(events, 2, *NO_KERNELS, serve=serve_fragile)
    assert (summary.accepted, summary.rejected) == (9, 1)
    letters = store.query("SELECT cause, player FROM dead_letters_data ORDER BY cause").rows
    assert letters == [["engine failure", "?"], ["timer failure", "B"]]


def children_of(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="it needs Linux")
def test_the_command_forks_its_children_and_they_end_with_it(tmp_path):
    events = troubled(150, 9)
    assert len(events) > FEWEST_RECORDS
    (log := tmp_path / "log.jsonl").write_bytes(b"\n".join(map(orjson.dumps, events)))
    one, several = tmp_path / "one", tmp_path / "several"
    playpulse("replay", log, "--store", one, "--set", "replay.processes=1")
    arguments = command("replay", log, "--store", several, "--set", "replay.processes=3")
    with subprocess.Popen(arguments, cwd=ROOT, stdout=subprocess.PIPE) as process:
        # The play stage's children are there before the store is.
        while not (several / "metadata").exists():
            assert process.poll() is None
            time.sleep(0.02)
        assert len(children_of(process)) >= 3
        process.kill()
        # Every child holds this pipe, so it ends with the last of them.
        assert process.communicate(timeout=30)[0] == b""
    playpulse("replay", log, "--store", several, "--set", "replay.processes=2")
    found = []
    for folder in (one, several):
        with open_store(str(folder)) as store:
            found.append(results(store))
    assert differences(*found) == []
