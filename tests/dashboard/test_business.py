"""The weekly review's edges: partial days and weeks, changing tags, and expired rows."""

from datetime import datetime

import pytest

from schemas.tables.retention import Expiry
from sinks.horizons import NOTE
from sinks.retention import NO_TTL
from tests.dashboard.sites import event


def pooled(curves, field):
    return curves[0][field]


@pytest.mark.slow
def test_a_day_is_a_game_day_or_24_hours_from_the_first_visit(api):
    ask = api(
        [
            event("02 01:00", "early", "install"),
            event("02 23:00", "ann"),
            event("03 01:00", "ann"),
            event("03 01:05", "ann", "purchase", amount=6),
            event("04 22:00", "ann"),
            event("05 12:00", "clock"),
        ],
        veteran_days=0,
    )
    day = {"to": "2026-03-02"}
    assert pooled(ask("business/retention", **day), "retention") == [0.5, 0.5, 0.5]
    assert pooled(ask("business/retention", basis="24h", **day), "retention") == [0.5, 0.5]
    assert pooled(ask("business/retention", through=1, **day), "people") == [2, 2]
    assert pooled(ask("business/lifetime-value", **day), "lifetime_value") == [0, 3, 3]
    assert pooled(ask("business/lifetime-value", basis="24h", **day), "lifetime_value") == [3, 3]
    # The week's cohort has people who joined today, so none of its days is whole.
    together, week = ask("business/retention")
    assert (together["people"], week["joined"], week["people"]) == ([2, 2, 2], 3, [])


def test_lifetime_value_does_not_fall_when_a_younger_cohort_leaves_the_pool(api):
    ask = api(
        [
            event("02 10:00", "old"),
            event("03 10:00", "young"),
            event("03 10:05", "young", "purchase", amount=10),
            event("04 10:00", "old", "purchase", amount=1),
            event("05 10:00", "old"),
        ],
        veteran_days=0,
    )
    together = ask("business/lifetime-value")[0]
    assert (together["people"], together["lifetime_value"]) == ([2, 2, 1], [5, 5, 6])


def test_a_purchase_counts_under_the_build_that_it_was_made_on(api):
    ask = api(
        [
            event("02 00:10", "ann", tags={"build": "=old()"}),
            event("02 00:15", "ann", "purchase", amount=4),
            event("09 10:00", "ann", tags={"build": "new"}),
        ]
    )
    rows = ask("business/figures", breakdown="current:build")
    assert [(row["group"], row["whole"], row["revenue_per_daily_active"]) for row in rows] == [
        ("all", True, 4),
        ("all", False, 0),
        ("build:=old()", True, 4),
        ("build:=old()", False, None),
        ("build:new", True, None),
        ("build:new", False, 0),
    ]
    assert [row["revenue"] for row in ask("business/figures", tag="build:=old()")] == [4, 0]
    assert "biuld" in ask("business/figures", 422, breakdown="first:biuld")["detail"]


def test_a_first_day_that_the_log_has_only_part_of_is_no_cohort(api):
    ask = api(
        [
            event("02 15:00", "stayed", created="2026-03-02T08:00:00Z"),
            event("03 10:00", "stayed"),
            event("03 11:00", "new", created="2026-03-03T11:00:00Z"),
            event("05 10:00", "stayed"),
        ]
    )
    together = ask("business/retention")[0]
    assert (together["first_day"], together["joined"]) == ("2026-03-03", 1)
    assert together["retention"] == [1, 0]


def test_no_figure_rests_on_expired_rows(api, store):
    def before(day):
        return int(datetime.fromisoformat(f"2026-03-{day:02}T00:00Z").timestamp() * 1000)

    expiries = [Expiry("events", before(5), version=1), Expiry("results", before(4), version=1)]
    store.insert({Expiry: expiries})
    store.note(NOTE.format("events"), NO_TTL)
    plays = [event(f"{day:02} 10:00", "ann") for day in range(2, 8)]
    ask = api([*plays, event("07 10:01", "ann", "purchase", amount=2)], veteran_days=0)
    days = ask("business/figures", per="day")
    assert [(row["first_day"][-1], row["revenue"]) for row in days] == [
        ("4", None),
        ("5", 0),
        ("6", 0),
        ("7", 2),
    ]
    assert pooled(ask("business/retention"), "retention") == [None, None, 1, 1, 1]
    assert ask("business/lifetime-value") == []
    assert ask("funnel", step=["presence"] * 4)[3]["people"] == 0


def test_an_empty_store(api):
    ask = api([])
    assert ask("business/retention") == ask("business/lifetime-value") == []
    assert not any(row["actives"] for row in ask("business/figures"))
    assert ask("funnel", step="login")[0]["people"] == 0


@pytest.mark.slow
def test_the_day_in_which_the_log_begins_is_not_whole(api):
    ask = api([event("02 23:00", "ann"), event("03 10:00", "ann"), event("04 10:00", "ann")])
    assert [row["whole"] for row in ask("business/figures", per="day")] == [False, True, False]
