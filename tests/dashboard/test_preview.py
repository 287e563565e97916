"""The preview's route, on logs small enough to work out by hand."""

import pytest

from playpulse.preview.report import preview
from playpulse.reports.game import describe_game
from schemas.settings.rules import Rule
from sinks.store import open_store
from tests.dashboard.sites import client_of, fill, rows_of
from tests.driving import at
from tests.rules.ruling import NO_DEFAULTS, alerts, fail, rule, ruled

QUIET = ["churn.enabled=false", "churn.horizon_days=3", "outages.min_hours=1e6", *NO_DEFAULTS]
STUCK = {"trigger": "failure_streak", "failures": 1}


def in_order(events):
    return sorted(events, key=lambda event: event["ts"])


def ask(store, keys, status=200, name="draft", headers=None, **more):
    with client_of(store) as client:
        body = {"name": name, "rule": keys} | more
        answer = client.post("/api/rules/preview", json=body, headers=headers)
    assert answer.status_code == status, answer.text
    return answer.json()


@pytest.mark.slow
def test_those_whose_outcome_is_not_known_have_neither_left_nor_stayed(store):
    plans = {
        "stays": (range(21), 2),
        "leaves": (range(5), 2),
        "leaves_much_later": (range(12), 2),
        "cancels": (range(5), 4),
        "has_cancelled_but_it_is_recent": (range(20), 19),
        "plays_on_but_it_is_recent": (range(21), 11),
    }
    log = [
        fail(player, days=day, outcome="failure" if day == failing else "success")
        for player, (days, failing) in plans.items()
        for day in days
    ]
    log += [
        {"ts": at(5, days=max(days)), "player": player, "type": "cancel"}
        for player, (days, _) in plans.items()
        if "cancel" in player
    ]
    fill(store, in_order(log), *QUIET)
    found = ask(store, STUCK)
    reach = found["reach"]
    assert [reach[key] for key in ("alerts", "left", "stayed", "unknown")] == [6, 2, 2, 2]
    assert (reach["left_share"], reach["alerts_a_day"]) == (0.5, 6 / 20)
    assert found["days"][2] == {
        "day": "2026-03-03",
        "alerts": 3,
        "left": 1,
        "stayed": 2,
        "unknown": 0,
    }
    assert [(t["value"], t["reach"]["alerts"]) for t in found["thresholds"]] == [
        (1, 6),
        (2, 0),
        (3, 0),
    ]
    recent = ask(store, STUCK, days=10)
    assert (len(recent["days"]), recent["reach"]["alerts"]) == (10, 2)
    assert recent["reach"]["left_share"] is None


@pytest.mark.slow
def test_the_cap_is_shared_with_the_rules_in_force_and_across_servers(store):
    log = [fail(f"c{d % 2}", days=d, account="ann", server=f"s{d % 2}") for d in range(12)]
    others = ["alerts.max_per_person=3", *rule("hello", "session_start", cooldown_days=2.5)]
    real = ruled(*others, *rule("draft", cooldown_days=0)).feed(log)
    # The store's own rule of that name is replaced.
    fill(store, log, *QUIET, *others, *rule("draft", failures=9))
    found = ask(store, STUCK | {"cooldown_days": 0})
    days = [number for number, day in enumerate(found["days"]) if day["alerts"]]
    assert [at(days=day) for day in days] == alerts(real, "at", rule="draft")
    assert len(days) < 6
    assert found["reach"]["people"] == 1


def test_a_named_event_counts_once_whether_in_a_session_or_late_or_in_none(store):
    log = [
        {"ts": at(0), "player": "a", "type": "other", "event": "mail"},
        {"ts": at(5), "player": "a", "event": "mail"},
        {"ts": at(9), "player": "a", "type": "other", "event": "mail"},
        {"ts": at(days=1), "player": "b"},
        {"ts": at(-6, days=1), "player": "c"},
        {"ts": at(-4, days=1), "player": "c", "event": "mail"},
        {"ts": at(-300, days=1), "player": "long_ago"},
        {"ts": at(-299, days=1), "player": "long_ago", "event": "mail"},
    ]
    real = ruled(*rule("draft", "event", event="mail", cooldown_days=0)).feed(log)
    assert alerts(real, "player") == ["a", "a", "a", "c"]
    fill(store, log, *QUIET)
    found = ask(store, {"trigger": "event", "event": "mail", "cooldown_days": 0})
    assert [each["player"] for each in found["examples"]] == ["c", "a", "a", "a"]


def test_a_sample_says_so_and_scales_counts_and_budgets(store):
    people, days = 200, 8
    log = [fail(f"p{n}", n / 2, days=day) for day in range(days) for n in range(people)]
    fill(store, log, *QUIET, "alerts.max_per_person=100")
    game, daily = describe_game(store), {"trigger": "session_start", "cooldown_days": 0.5}
    everyone = preview(store, game, "draft", Rule(**daily), work=1_000)
    assert 10 < everyone.sample.people < everyone.sample.of / 3 == people / 3
    assert everyone.sample.alerts == everyone.sample.people * days
    assert [day.alerts for day in everyone.days] == [people] * days

    # The sample's share of this budget is under one alert a day.
    few = preview(store, game, "draft", Rule(**daily, daily_budget=3), work=1_000)
    assert few.reach.alerts == pytest.approx(3 * days, abs=people / few.sample.people)
    assert max(day.alerts for day in few.days) == 3


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({}, "the churn model has given no risk"),
        ({"trigger": "prediction", "prediction": "buys"}, "the prediction has had no value"),
        ({"trigger": "event", "event": "it's %(x)s"}, "no event of this name is stored"),
    ],
)
def test_it_says_what_the_history_cannot_answer(store, keys, why):
    fill(store, [fail("a")], *QUIET)
    found = ask(store, keys)
    assert found["reach"] is None
    assert why in found["notes"][0]


@pytest.mark.slow
def test_an_invalid_rule_and_another_site_are_refused(store):
    detail = ask(store, {"when": "levle > 3"}, 422)["detail"]
    assert "when" in detail
    assert "did you mean level" in detail
    assert "min_risk" in ask(store, {"min_risk": 2}, 422)["detail"]
    assert "days" in ask(store, {}, 422, days=0)["detail"]
    assert "another site" in ask(store, {}, 403, headers={"Sec-Fetch-Site": "cross-site"})["detail"]
    assert "no events" in ask(store, {})["notes"][0]


@pytest.mark.slow
@pytest.mark.parametrize("work", [10**6, 200])
def test_a_clickhouse_server_answers_as_a_folder_does(store, clickhouse_url, work):
    log = [
        fail(f"p{n}", n, days=day, level=day, event="it's", tags={"o's": f"v{n % 2}"})
        for day in range(14)
        for n in range(30)
        if day < 3 or n % 3
    ]
    draft = Rule(**STUCK, when="""level > 1 and tags."o's" == v1 and events."it's" > 1""")
    with open_store(clickhouse_url) as server:
        for each in (store, server):
            each.insert(rows_of(log, *QUIET))
        ours, theirs = (
            preview(s, describe_game(s), "d", draft, work=work) for s in (store, server)
        )
    assert ours == theirs
    assert ours.reach.alerts
    if ours.sample is None:
        assert (ours.reach.left, ours.reach.stayed) == (5, 10)
    assert (ours.sample is None) == (work > 200)
