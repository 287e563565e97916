"""Cohorts that are whole or blank, and the count of what was reinterpreted."""

from collections import Counter
from datetime import timedelta

import orjson
import pytest

from tests.cli import playpulse
from tests.dashboard.sites import by_day, event
from tests.games.logs import LEAN, simulated


def regulars(*days, **fields):
    return [event(f"{day:02} 14:0{n}", f"old{n}", **fields) for day in days for n in range(4)]


def in_order(events):
    return sorted(events, key=lambda each: each["ts"])


def cohorts(ask, **params):
    rows = ask("cohorts", **params)
    return by_day(rows, "players"), by_day(rows, "d1")


@pytest.mark.parametrize("unit", ["person", "character"])
def test_the_first_cohort_after_the_roll_call_is_whole(api, unit):
    new = [event(f"08 {hour:02}:00", f"n{hour}") for hour in (9, 10, 11, 20)]
    ask = api(in_order([*regulars(1, 8, 9, 10), *new, event("09 20:00", "n20")]))
    players, d1 = cohorts(ask, unit=unit)
    assert (players[7], players[8], d1[8]) == (None, 4, 0.25)


@pytest.mark.parametrize("unit", ["person", "character"])
@pytest.mark.parametrize(
    "how", [{"type": "install"}, {"type": "other", "created": "2026-03-02T10:00:00Z"}]
)
def test_those_who_never_played_count(api, unit, how):
    joined = [event("02 10:00", name, **how) for name in "abcd"]
    again = event("02 15:00", "old0", "install")
    ask = api(in_order([*regulars(1, 2, 3, 4), *joined, again, event("03 10:00", "a")]))
    players, d1 = cohorts(ask, unit=unit)
    assert (players[2], d1[2]) == (4, 0.25)
    assert by_day(ask("days"), "actives")[2] == 4


def test_a_day_whose_morning_the_log_lacks_is_blank(api):
    morning = event("01 15:00", "a", created="2026-03-01T06:00:00Z")
    ask = api(in_order([*regulars(1, 2, 3), morning, event("01 16:00", "b", "install")]))
    assert cohorts(ask)[0][1] is None


def test_one_event_from_2010_makes_no_veteran_new(api):
    old = {"ts": "2010-01-01T00:00:00Z", "player": "old0"}
    ask = api([old, *regulars(1, 2, 3), *(event("03 15:00", name) for name in "ab")])
    assert ask("status")["first_day"] == "2026-03-01"
    assert cohorts(ask)[0] == {1: None, 2: None, 3: None}
    assert [(row["how"], row["events"]) for row in ask("health/adjustments")] == [
        ("wrong_clock", 1)
    ]


@pytest.mark.parametrize(
    "visits",
    [
        {1: "ann", 2: "cy", 4: "bob", 14: "ann", 15: "bob"},
        {1: "ann", 2: "cy", 20: "ann", 21: "bob"},
        {1: "a", 2: "b", 5: "c", 6: "d", 9: "e", 10: "f", 13: "g", 17: "h", 20: "a"},
    ],
)
def test_a_short_sample_has_all_its_days(api, visits):
    servers = {"bob": "us"}
    ask = api(
        [event(f"{d:02} 12:00", who, server=servers.get(who, "eu")) for d, who in visits.items()]
    )
    actives = by_day(ask("days"), "actives")
    assert {day: count for day, count in actives.items() if count} == dict.fromkeys(visits, 1)
    assert not ask("health/adjustments")


@pytest.mark.slow
def test_the_casual_games_cohorts_equal_its_truth(api):
    events, truth = simulated(game="casual", players=600, days=6, late_minutes=60)
    ask = api(events, *LEAN, "churn.enabled=false")
    new = Counter(person.first_day.day for person in truth.people)
    back = Counter(
        person.first_day.day
        for person in truth.people
        if person.first_day + timedelta(days=1) in person.active_days
    )
    players, d1 = cohorts(ask)
    assert players == new
    assert d1 == {day: back[day] / new[day] if day < 9 else None for day in new}
    assert sum(person.first_seen is None for person in truth.people) > 20
    assert 30 * 60 < ask("health/holds")[0]["seconds"] <= 60 * 60


@pytest.mark.slow
def test_the_summary_and_the_health_page_count_what_was_reinterpreted(api, tmp_path):
    def reading(time, player, total):
        return event(time, player, "snapshot", xp_total=total)

    events = [
        *regulars(2),
        event("02 15:00", "a", duration=50_000),
        event("02 15:01", "b", start="2026-03-02T15:02:00Z"),
        event("02 15:02", "b", "purchase", amount=500, currency="JPY"),
        *(reading(f"02 15:1{n}", "c", total) for n, total in enumerate([9, 0, 9])),
        *(reading(f"02 15:2{n}", "d", total) for n, total in enumerate([9, 0, 1])),
        event("02 09:00", "old0"),
        event("30 09:00", "e"),
    ]
    ways = ["late", "cut", "start_dropped", "misreading", "reset", "no_rate", "wrong_clock"]
    shown = api(events)("health/adjustments")
    assert [(row["how"], row["events"]) for row in shown] == [(how, 1) for how in ways]

    (log := tmp_path / "log.jsonl").write_bytes(b"\n".join(map(orjson.dumps, events)))
    printed = playpulse("replay", log, "--as-logged", "--store", tmp_path / "store").stdout
    assert printed.splitlines()[1:] == [f"  1 {row['meaning']}" for row in shown]
