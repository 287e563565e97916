"""Devices whose clocks are far off, and a server's clock that has followed them."""

from functools import cache
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from playpulse.reports.cohorts import daily_cohorts
from playpulse.reports.feed_health import count_misdated
from playpulse.reports.game import describe_game
from playpulse.reports.scope import Scope
from tests.driving import Run, at
from tests.games.logs import DAY, HOUR, LEAN, event, simulated, spans

DAYS = 9
OFFSETS = st.one_of(st.integers(DAYS + 2, 200), st.integers(-6_000, -DAYS - 2))


def game(late_minutes):
    """Half of its players have no install, so they are new only after the first days."""
    events, _ = simulated(game="casual", players=400, days=DAYS, late_minutes=late_minutes)
    return [each for each in events if each["type"] != "install" or each["player"][-1] < "5"]


def outcome(store, events, others):
    run = Run(*LEAN, "churn.horizon_days=2").feed(events)
    rows = run.engine.take_rows()
    for table in (
        "people",
        "players",
        "player_risks",
        "identities",
        "sessions",
        "clocks",
        "events",
    ):
        store.execute(f"TRUNCATE TABLE {table}_data")
    store.execute("TRUNCATE TABLE churn_scores_data")
    store.insert(rows)
    theirs = {"others": sorted(others)}
    sessions = "SELECT player, start, end, tasks, open FROM sessions"
    scores = "SELECT player, at, trigger, newcomer FROM churn_scores"
    return [
        store.query(f"{sessions} WHERE player IN %(others)s ORDER BY ALL", theirs).rows,
        store.query(f"{scores} WHERE player IN %(others)s ORDER BY ALL", theirs).rows,
        daily_cohorts(store, Scope.of(describe_game(store), days=1_000), veteran_days=2),
    ]


@settings(max_examples=4)
@given(st.lists(OFFSETS, min_size=4, max_size=4), st.integers(0, 99), st.booleans())
@example([30] * 4, 0, True)
@example([-5_840] * 4, 1, True)
@example([30, 30, -5_840, 90], 2, False)
@pytest.mark.slow
def test_wrong_clocks_on_one_device_in_a_hundred_change_nothing_for_the_rest(
    store, offsets, seed, in_order
):
    events = game(0)
    players = sorted({each["player"] for each in events})
    wrong = dict(zip(Random(seed).sample(players, 4), offsets, strict=True))
    skewed = [each | {"ts": each["ts"] + wrong.get(each["player"], 0) * DAY} for each in events]
    if in_order:
        skewed.sort(key=lambda each: each["ts"])
    others = set(players) - set(wrong)
    expected = outcome(store, [each for each in events if each["player"] in others], others)
    assert len(expected[2]) == DAYS
    assert outcome(store, skewed, others) == expected
    assert count_misdated(store, describe_game(store)) == sum(e["player"] in wrong for e in events)


@cache
def regulars(first, last, players=60):
    """Each plays once a day, at their own hour."""
    return [
        event(day * 1440 + number * 1440 // players, f"p{number}")
        for day in range(first, last)
        for number in range(players)
    ]


def score_times(run, but=()):
    rows = run.rows("churn_scores", trigger="session_end")
    return {(row["player"], row["at"]) for row in rows if row["player"] not in but}


def test_three_events_a_month_ahead_stop_no_scoring_not_even_their_own():
    glitches = [event(33 * 1440, f"p{number}") for number in range(3)]
    run = Run().feed([*regulars(0, 3), *glitches, *regulars(3, 6)])
    assert score_times(run) == score_times(Run().feed(regulars(0, 6)))
    assert spans(run, "p0") == [(day * 1440,) * 2 for day in (*range(6), 33)]
    assert run.row("people", player="p0")["last_seen"] == at(days=5)


def test_a_few_devices_cannot_lead_the_clock_on_step_by_step():
    tail = [event(hour * 60, f"wrong{hour % 3}") for hour in range(3 * 24, 20 * 24)]
    run = Run().feed([*regulars(0, 3), *tail])
    assert run.engine.people.game.clock.now < at(days=6, hours=3)
    assert run.row("clocks", server="main")["newest"] < at(days=3, hours=3)


@pytest.mark.parametrize(("before", "wrong"), [(3, 10), (0, 1)])
def test_a_clock_that_has_run_ahead_recovers(before, wrong):
    glitches = [event(33 * 1440 + n, f"wrong{n}") for n in range(wrong)]
    gone = [event(before * 1440 - 60, "gone")] * bool(before)
    run = Run().feed([*regulars(0, before), *gone, *glitches])
    assert run.engine.play.worlds["main"].now >= at(days=33)
    run.restart().feed(regulars(before, 9))

    def lately(times):
        return {(player, moment) for player, moment in times if at(days=5) < moment < at(days=10)}

    assert lately(score_times(run)) == lately(score_times(Run().feed(regulars(0, 9)))) != set()
    assert not run.rows("sessions", player="p0", open=True)
    assert {row["newest"] // HOUR for row in run.rows("clocks")} == {at(days=9) // HOUR - 1}
    if before:
        absent = [row["at"] for row in run.rows("churn_scores", player="gone", trigger="absence")]
        assert at(days=8, minutes=-30) in absent


@pytest.mark.slow
def test_a_later_replay_recovers_too(replay, store):
    replay([*regulars(0, 3), *(event(33 * 1440 + n, f"wrong{n}") for n in range(10))])
    assert describe_game(store).now > at(days=33)
    assert replay(regulars(3, 7)).rewound
    assert describe_game(store).now == regulars(3, 7)[-1]["ts"]
    newest = store.query(
        "SELECT toUnixTimestamp64Milli(max(at)) FROM churn_scores WHERE player = 'p0'"
    )
    assert newest.rows == [[at(30, days=6)]]


def test_a_day_of_old_play_does_not_take_a_sound_clock_back():
    run = Run().feed([*regulars(0, 1), *regulars(8, 9), *regulars(1, 8)])
    assert run.engine.counts.rewinds == 0
    assert run.row("players", player="p0")["last_seen"] == at(days=8)
