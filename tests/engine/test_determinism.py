"""Results depend on the ordered records alone."""

import random
import subprocess
import sys
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playpulse.simulator import Game, Scenario
from processors.engine import Engine
from schemas.errors import PlaypulseError
from tests.cli import ROOT
from tests.driving import Run, at

SETTINGS = ("churn.horizon_days=2", "alerts.expiry_minutes=100000")


def outcome(events, flushes=(), restarts=()):
    run = Run(*SETTINGS)
    for number, event in enumerate(events):
        if number in flushes:
            run.flush()
        if number in restarts:
            run.restart()
        if isinstance(event, int):
            run.engine.tick(event)
        else:
            run.feed([event])
    return run.tables(), run.messages, run.restart().saved


@cache
def simulated():
    """A game that warms the models up, with repeats and delayed events mixed in."""
    chance = random.Random(1)
    events = list(Game(Scenario(players=150, days=16, seed=3)).lines())
    for _ in range(300):
        place = chance.randrange(len(events))
        moved = events[place] if chance.random() < 0.5 else events.pop(place)
        events.insert(place + chance.choice([3, 100, 5000]), moved)
    return events, outcome(events)


@settings(max_examples=3)
@given(st.integers(0, 2**32))
@pytest.mark.slow
def test_batches_and_restores_change_nothing_in_a_simulated_game(seed):
    events, undisturbed = simulated()
    assert any(row["risk"] is not None for row in undisturbed[0]["churn_scores"])
    chance = random.Random(seed)
    cuts = range(len(events))
    tables, messages, state = outcome(
        events, {*chance.sample(cuts, 400)}, {*chance.sample(cuts, 8)}
    )
    assert [name for name in tables if tables[name] != undisturbed[0][name]] == []
    assert messages == undisturbed[1]
    assert [
        key for key in state | undisturbed[2] if state.get(key) != undisturbed[2].get(key)
    ] == []


MINUTES = st.one_of(st.integers(0, 3), st.integers(0, 200), st.integers(0, 20_000))
EVENTS = st.fixed_dictionaries(
    {"ts": MINUTES.map(at), "player": st.sampled_from("ABCD")},
    optional={
        "type": st.sampled_from(
            [
                *("presence", "snapshot", "purchase", "survey", "cancel", "error", "erase"),
                *("login", "logout", "install"),
            ]
        ),
        "season": st.sampled_from("12"),
        "event": st.sampled_from("ef"),
        "transaction_id": st.sampled_from("uv"),
        "id": st.sampled_from("wxyz"),
        "account": st.sampled_from("mn"),
        "guest_id": st.sampled_from("AB"),
        "server": st.sampled_from(["main", "other"]),
        "duration": st.sampled_from([0, 600, 90_000]),
        "level": st.integers(0, 6),
        "task": st.sampled_from("st"),
        "outcome": st.sampled_from(["success", "failure", "draw"]),
        "xp": st.sampled_from([0, 1, -3, 1e18]),
        "xp_total": st.integers(0, 9),
        "challenge": st.integers(0, 9),
        "group": st.sampled_from("gh"),
        "group_size": st.integers(0, 3),
        "role": st.sampled_from(["mentor", "apprentice"]),
        "partner": st.sampled_from("AB"),
        "amount": st.sampled_from([-1, 5]),
        "fun": st.integers(1, 4),
        "tags": st.dictionaries(st.just("build"), st.sampled_from("12")),
        "counts": st.dictionaries(st.just("deaths"), st.integers(-2, 2)),
    },
)


@settings(max_examples=60)
@given(st.lists(EVENTS | MINUTES.map(at), min_size=8, max_size=25))
@pytest.mark.slow
def test_a_restore_after_every_record_changes_nothing_in_a_disorderly_log(records):
    assert outcome(records, restarts=range(len(records))) == outcome(records)


@pytest.mark.slow
def test_hash_order_changes_nothing():
    program = (
        "import hashlib; from tests.engine.test_determinism import *;"
        "lines = Game(Scenario(players=60, days=10, seed=2)).lines();"
        "print(hashlib.sha256(repr(outcome(lines)[:2]).encode()).hexdigest())"
    )
    digests = {
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=ROOT, env={"PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    }
    assert len(digests) == 1


def test_a_checkpoint_holds_only_the_small_pieces_that_changed():
    def task(number, player):
        return {"ts": at(seconds=number), "player": player, "id": str(number), "level": 1, "xp": 5}

    run = Run().feed(task(number, f"p{number % 2 * number % 50}") for number in range(2_010))
    run.engine.take_changes()
    changes = run.feed([task(2_010, "p0")]).engine.take_changes()
    assert {key.split('"')[5] for key in changes} == {"", "p0"}
    clocks = [changes.pop(key) for key in ('["","log",""]', '["main","bulk",""]')]
    assert sum(map(len, changes.values())) < 1_000
    # These hold samples of the devices, whose size is fixed.
    assert max(map(len, clocks)) < 1_500


def test_a_newer_or_damaged_checkpoint_is_refused():
    saved = Run().feed([{"ts": at(), "player": "A"}]).restart().saved
    with pytest.raises(PlaypulseError, match="upgrade playpulse"):
        Engine.restore(saved | {"format": b"99"})
    with pytest.raises(PlaypulseError, match="damaged"):
        Engine.restore(
            saved | {'["main","characters","A"]': saved['["main","characters","A"]'][:-1]}
        )
