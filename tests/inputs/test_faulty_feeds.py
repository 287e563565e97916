"""Faults of real feeds, each seen through the engine's rows and messages alone."""

import random
import tracemalloc

import pytest

from playpulse.simulator import Game, Scenario
from schemas.event_parser import parse_event
from schemas.time import HOUR
from tests.churn.logs import crowd, heartbeat, in_order, login
from tests.driving import Run, at

SLOW_TO_START = "mentoring flow enjoyment sabaf forecasts walls anomalies"
LIGHT = [f"{name}.enabled=false" for name in SLOW_TO_START.split()]
CHURN = [
    *LIGHT,
    "churn.horizon_days=2",
    "churn.min_examples=10",
    "rules.high_churn_risk.min_risk=0",
    "rules.high_churn_risk.cooldown_days=0",
]


def results(run, without=None):
    """Every table but for the records' numbers, which any further record shifts."""
    return {
        name: [
            {field: value for field, value in row.items() if field != "version"}
            for row in rows
            if without is None or row.get("player") != without
        ]
        for name, rows in run.tables().items()
    }


def test_repeats_hours_apart_reach_no_state_model_or_alert():
    lines = list(Game(Scenario(players=60, days=8, seed=4, servers=1)).lines())
    events, chance = [(parse_event(line), line) for line in lines], random.Random(7)
    events = list({(e.player, e.id): (e.ts, line) for e, line in events if e.id}.values())
    events.sort(key=lambda each: each[0])
    repeats = [
        (ts + chance.randrange(6 * HOUR), line)
        for ts, line in chance.sample(events, round(0.007 * len(events)))
    ]
    clean, doubled = Run(*CHURN), Run(*CHURN)
    for run, arrivals in ((clean, events), (doubled, events + repeats)):
        for received, line in sorted(arrivals, key=lambda each: each[0]):
            run.feed([line], received=received)
    assert doubled.engine.counts.duplicates == len(repeats) > 10
    assert clean.rows("churn_outcomes") and clean.rows("alerts")
    assert results(doubled) == results(clean)
    assert doubled.messages == clean.messages


def test_one_client_weeks_ahead_in_a_file_changes_nobody_elses_sessions_or_labels():
    events = in_order([*crowd(8), *heartbeat(0, 8)])
    half = len(events) // 2
    wrong = [login("skewed", 30 + day) for day in range(3)]
    clean = results(Run(*CHURN).feed(events))
    skewed = results(Run(*CHURN).feed([*events[:half], *wrong, *events[half:]]), without="skewed")
    assert skewed["sessions"] == clean["sessions"]
    labels = [
        [(row["player"], row["at"], row["churned"]) for row in tables["churn_outcomes"]]
        for tables in (clean, skewed)
    ]
    assert labels[0] == labels[1] != []


def test_sessions_close_and_the_absent_are_scored_while_nobody_plays():
    run = Run(*CHURN).feed(in_order([*crowd(8, hours=3), login("last", 7.13)]))
    assert run.row("sessions", player="last")["open"]
    run.engine.tick(at(days=7.13, minutes=31))
    assert not [row for row in run.rows("sessions") if row["open"]]

    run.feed(login(f"p{number}", 8.16) for number in range(4))
    scored = [row["at"] for row in run.rows("churn_scores", player="last")]
    assert scored == [at(30, days=7.13), at(30, days=8.13)]
    assert run.rows("alerts", audience="operator") == []


def test_a_snapshot_a_day_makes_a_session_a_day_and_closes_it():
    run = Run(*CHURN).feed(
        {"player": player, "type": "snapshot", "ts": at(days=day), "xp_total": 10 * day}
        for day in range(5)
        for player in "abc"
    )
    # The first snapshot shows no gain.
    assert [row["open"] for row in run.rows("sessions", player="a")] == [False, False, False, True]


@pytest.mark.parametrize("field", ["group", "guild"])
@pytest.mark.slow
def test_memory_grows_with_the_members_and_not_with_their_pairs(field):
    def peak(size):
        run = Run(*LIGHT, "churn.enabled=false")
        task = {"ts": at(), "task": "raid", "outcome": "success", field: "all"}
        events = [task | {"player": f"p{number}"} for number in range(size)]
        tracemalloc.start()
        try:
            run.feed(events).feed({"ts": at(60), "player": name} for name in "xyz").flush()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
            assert len(run.rows("players")) == size + 3

    peak(10)  # What is loaded on first use must not count.
    # Five times the members have 25 times the pairs.
    assert peak(5_000) < 7 * peak(1_000)
