import pytest

from tests.dashboard.sites import by_day, event


@pytest.mark.slow
def test_actives_count_both_days_of_a_session_and_the_day_of_a_late_event(api):
    ask = api(
        [
            event("01 23:50", "a"),
            event("02 00:10", "a"),
            event("02 12:00", "b"),
            event("03 09:00", "b", "purchase", amount=5),
            event("04 08:00", "c"),
            event("04 08:01", "b"),
            event("03 12:00", "c"),
        ]
    )
    days = ask("days")
    assert by_day(days, "actives") == {1: 1, 2: 2, 3: 1, 4: 2}
    assert by_day(days, "sessions") == {1: 1, 2: 1, 3: 1, 4: 2}
    assert by_day(days, "median_minutes") == {1: 20, 2: 0, 3: 0, 4: None}
    assert [day["finished"] for day in days] == [True, True, True, False]
    assert {day["monthly_actives"] for day in days} == {None}


def test_days_follow_the_engines_boundary_across_a_change_of_clocks(api):
    # New York's 06:00 is 11:00 UTC until 8 March, and 10:00 from then on.
    times = ["07 10:59", "07 11:00", "08 09:59", "08 10:00"]
    events = [event(time, f"p{at}") for at, time in enumerate(times)]
    ask = api(events, "day.timezone=America/New_York", "day.starts_at=06:00")
    assert by_day(ask("days"), "actives") == {6: 1, 7: 2, 8: 1}


def test_cohorts_leave_out_veterans_and_unfinished_days(api):
    ask = api(
        [
            event("01 10:00", "seen-early"),
            event("01 11:00", "founder", created="2026-03-01T11:00:00Z"),
            event("02 11:00", "founder"),
            event("04 10:00", "old", created="2020-01-01T00:00:00Z"),
            event("04 11:00", "new", tags={"build": "1"}),
            event("04 12:00", "lost", tags={"build": "2"}),
            event("05 10:00", "new", tags={"build": "2"}),
            event("05 11:00", "newest"),
            event("06 10:00", "newest"),
        ],
        veteran_days=2,
    )
    cohorts = ask("cohorts")
    assert by_day(cohorts, "players") == {1: 1, 2: None, 3: 0, 4: 2, 5: 1, 6: 0}
    assert by_day(cohorts, "d1") == {1: 1, 2: None, 3: None, 4: 0.5, 5: None, 6: None}
    assert {cohort["d7"] for cohort in cohorts} == {None}
    assert by_day(ask("cohorts", tag="build:1"), "d1")[4] == 1


def test_a_currency_with_no_rate_is_kept_apart(api):
    ask = api(
        [
            event("01 10:00", "a", tags={"platform": "pc"}),
            event("01 10:01", "a", "purchase", amount=10),
            event("01 10:02", "a", "purchase", amount=10, currency="EUR"),
            event("01 10:03", "a", "purchase", amount=-4),
            event("01 10:04", "b", "purchase", amount=1500, currency="jpy"),
        ],
        "money.rates.EUR=1.5",
    )
    revenue = ask("revenue")
    assert by_day(revenue["days"], "revenue") == {1: 21}
    assert revenue["unconverted"] == {"JPY": 1500}
    assert ask("revenue", tag="platform:pc")["unconverted"] == {}
    minutes = ask("minutes")
    assert sum(minutes["measures"]["revenue"]["series"][0]["points"]) == 21
    assert minutes["unconverted_purchases"] == 1


def test_minutes_split_by_the_sessions_tags_beside_last_week(api):
    ask = api(
        [
            event("01 08:00", "a"),
            event("01 11:58", "a", "task", outcome="failure"),
            event("08 11:57", "a", tags={"build": "new"}),
            event("08 11:58", "b", tags={"build": "old"}),
            event("08 11:59", "a", "task", outcome="failure"),
            event("08 11:59", "b", "error"),
            event("08 12:00", "a", "task", outcome="success"),
        ]
    )
    minutes = ask("minutes", hours=1, split="build")

    def last_four(measure):
        series = minutes["measures"][measure]["series"]
        return {one["value"]: one["points"][-4:] for one in series}

    assert minutes["times"][-1] == "2026-03-08T12:00:00.000Z"
    assert last_four("actives") == {"new": [1, 1, 1, 1], "old": [0, 1, 0, 0]}
    assert last_four("failures") == {"new": [0, 0, 1, 0], "old": [0, 0, 0, 0]}
    assert last_four("errors") == {"new": [0, 0, 0, 0], "old": [0, 0, 1, 0]}
    assert minutes["measures"]["failures"]["last_week"][-4:] == [0, 1, 0, 0]
    assert (ask("online"), ask("online", tag="build:old")) == ({"online": 2}, {"online": 1})


def test_one_device_far_ahead_does_not_move_the_present(api):
    ask = api([*(event("01 10:00", player) for player in "abcd"), event("25 10:00", "d")])
    assert ask("status")["newest"] == "2026-03-01T10:00:00.000Z"
    assert by_day(ask("days"), "actives") == {1: 4}


def test_dates_outside_the_log_give_nothing_and_wrong_ones_are_explained(api):
    ask = api([event("01 10:00", "a"), event("02 10:00", "a")])
    for path in ("days", "cohorts", "flow"):
        assert ask(path, to="0001-01-01") == ask(path, **{"from": "9999-12-31"}) == []
    for params, message in [
        ({"from": "2026-03-02", "to": "2026-03-01"}, "backwards"),
        ({"to": "yesterday"}, "to: "),
        ({"tag": "pc"}, "name:value"),
    ]:
        assert message in ask("days", 422, **params)["detail"]


def test_health_counts_events_and_finds_the_busiest_id(api):
    busy = [event(f"01 10:0{minute}", "bot") for minute in range(3)]
    ask = api([*busy, event("01 11:00", "a"), event("01 09:00", "a")])
    hours = ask("health/arrivals")
    assert [(hour["events"], hour["late"]) for hour in hours[-3:]] == [(1, 1), (3, 0), (1, 0)]
    first = ask("health/busiest")[0]
    assert (first["player"], first["share"]) == ("bot", pytest.approx(0.6))
