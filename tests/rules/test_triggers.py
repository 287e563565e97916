"""Each trigger, against the table of the analysis that it listens to."""

import json
from typing import get_args

import pytest

from playpulse.simulator import Game, Scenario
from schemas.settings.load import load_settings
from schemas.settings.rules import Trigger
from schemas.time import DAY, HOUR
from tests.cli import ROOT
from tests.driving import Run
from tests.enjoyment.test_surveys import logins_game
from tests.rules.ruling import alerts, rule

UNGATED = {"cooldown_days": 0}
SETTINGS = [
    *("alerts.max_per_person=100000", "alerts.expiry_minutes=1440", "churn.horizon_days=3"),
    *("churn.min_examples=10", "enjoyment.min_answers=5", "anomalies.threshold=2"),
    *("anomalies.peers=5", "sabaf.enabled=false"),
    *rule("risk", "churn_risk", min_risk=0.2, **UNGATED),
    *rule("by_day", "churn_risk", min_risk=0.2, quiet_hours="18:00-09:00", holdout=0.5, **UNGATED),
    *rule("flow", "flow_change", when="flow != flow", **UNGATED),
    *rule("slump", "slump", **UNGATED),
    *rule("fun", "predicted_fun", max_answer=4, **UNGATED),
    *rule("quit", "predicted_quit", max_answer=4, **UNGATED),
    *rule("group", "risky_group", max_success=0.93, **UNGATED),
    *rule("anomaly", "anomaly", **UNGATED),
]


@pytest.fixture(scope="module")
def events():
    return list(Game(Scenario(players=150, days=8, seed=2), keep_truth=False).events())


@pytest.fixture(scope="module")
def run(events):
    return Run(*SETTINGS).feed(events)


def test_churn_risk(run):
    scores = run.rows("churn_scores")
    risky = {(s["player"], s["at"]) for s in scores if (s["risk"] or 0) >= 0.2}
    sure = {
        (s["player"], s["at"])
        for s in scores
        if (s["risk"] or 0) >= 0.2 and not s["active_elsewhere"]
    }
    assert set() < sure <= set(alerts(run, "player", "at", rule="risk")) <= risky


def test_a_churn_alert_waits_for_the_end_of_quiet_hours(run):
    hours = [at % DAY / HOUR for at in alerts(run, "at", rule="by_day")]
    assert all(9 <= hour < 18 for hour in hours)
    evening = {
        player for player, at in alerts(run, "player", "at", rule="risk") if at % DAY > 18 * HOUR
    }
    morning = {
        player for player, at in alerts(run, "player", "at", rule="by_day") if at % DAY == 9 * HOUR
    }
    assert len(evening & morning) > len(evening) / 2


def test_a_flow_alert_carries_tasks(run):
    changes = [row for row in run.rows("flow_states") if row["state"] != "flow"]
    found = [(who, json.loads(text)) for who, text in alerts(run, "player", "details", rule="flow")]
    assert sorted((who, details["state"]) for who, details in found) == sorted(
        (row["player"], row["state"]) for row in changes
    )
    assert any(details["tasks"] for _, details in found)


def test_slump(run):
    slumps = {(row["player"], row["at"]) for row in run.rows("slumps")}
    assert set(alerts(run, "player", "at", rule="slump")) == slumps != set()


@pytest.mark.parametrize("question", ["fun", "quit"])
def test_the_mean_answer_raises_no_alert(run, question):
    served = [row for row in run.rows("enjoyment") if row[question] is not None]
    assert {row[f"{question}_serving"] for row in served} == {"baseline"}
    assert alerts(run, "player", rule=question) == []


@pytest.mark.parametrize("question", ["fun", "quit"])
def test_predicted_answers(question):
    events = [
        each | {question: each.pop("fun")} if "fun" in each else each for each in logins_game()
    ]
    run = Run(*rule("low", f"predicted_{question}", max_answer=2.5, **UNGATED)).feed(events)
    found, newest = set(alerts(run, "player", "at", rule="low")), run.rows("enjoyment")
    low = [row[f"{question}_serving"] == "model" and row[question] <= 2.5 for row in newest]
    assert [(row["player"], row["at"]) in found for row in newest] == low
    assert len(set(low)) == 2


def test_risky_group(run):
    tasks = [task for task in run.rows("group_tasks", open=False) if task["size"] > 1]
    risky = [
        task
        for task in tasks
        if task["success_serving"] == "model" and task["success_best"] <= 0.93
    ]
    members = {name for task in risky for name in task["members"]}
    assert set(alerts(run, "player", rule="group")) == members != set()


def test_an_anomaly_is_for_the_operators(run):
    flagged = {(row["player"], "operator") for row in run.rows("anomalies", flagged=True)}
    assert set(alerts(run, "player", "audience", rule="anomaly")) == flagged != set()


def test_a_wall_is_for_the_operators():
    events = [
        {
            "ts": 1772395380 + n * 100 + level * 10 + turn,
            "player": f"p{n}",
            "level": level,
            "outcome": "failure" if turn < (7 if level == 4 else 1) else "success",
        }
        for n in range(80)
        for level in range(1, 9)
        for turn in range(10)
    ]
    run = Run(*rule("late", "level_wall", when="level > 4")).feed(events)
    alert = run.row("alerts", audience="operator")
    assert (alert["rule"], json.loads(alert["details"])["place"]) == ("level_wall", "4")


@pytest.mark.slow
def test_restarts_change_nothing(events, run):
    cut = Run(*SETTINGS)
    for start in range(0, len(events), 4_001):
        cut.feed(events[start : start + 4_001]).restart()
    assert cut.rows("alerts") == run.rows("alerts")
    assert cut.rows("experiments") == run.rows("experiments") != []
    assert cut.rows("churn_scores") == run.rows("churn_scores")


def test_the_example_has_a_rule_for_each_trigger():
    rules = load_settings(ROOT / "examples" / "rules.toml").rules
    assert {rule.trigger for rule in rules.values()} == set(get_args(Trigger))
