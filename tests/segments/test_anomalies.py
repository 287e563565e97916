import json
from random import Random

import pytest

from online_models.robust_scores import RobustScores
from playpulse.simulator import Game, Scenario
from tests.driving import Run, at
from tests.segments.playing import OTHERS_OFF, run, session

DAY = 24 * 60
END = [{"ts": at(days=4, hours=20), "player": "last", "type": "presence"}]


def crowd(name="p", xp=100, days=range(4), **fields):
    rng = Random(name)
    return [
        event
        for day in days
        for number in range(20)
        for event in session(
            f"{name}{number}",
            day * (DAY + 200) + number,
            tasks=rng.randint(22, 40),
            pace=rng.uniform(1.8, 2.2),
            xp=xp * rng.uniform(0.9, 1.1),
            names=rng.randint(8, 12),
            **fields,
        )
    ]


@pytest.mark.parametrize(
    ("habit", "reason"),
    [
        ({"xp": 1_000}, "earns 500 XP a minute, against "),
        ({"pace": 0.5, "tasks": 120, "xp": 25}, "does 2 tasks a minute, against 0.5"),
        ({"names": 1}, "repeats a task 99% of the time, against a usual "),
        ({"tasks": 600}, "plays "),
    ],
)
def test_each_sign_flags_its_player_alone_and_is_named(habit, reason):
    done = run(crowd() + session("odd", 3 * DAY, **habit) + END)
    flagged = done.rows("anomalies", flagged=True)
    assert {row["player"] for row in flagged} == {"odd"}
    assert flagged[-1]["reason"].startswith(reason)
    assert done.rows("anomalies", flagged=False, reason=None)


def test_a_session_that_never_ends_is_scored_and_told_to_the_rules():
    bot = session("bot", 3 * DAY, tasks=700, names=1)
    done = run(sorted(crowd() + bot, key=lambda event: event["ts"]))
    heard = [
        (who, json.loads(body["details"])["score"], *body["reasons"])
        for who, body in done.triggers()
        if body["name"] == "anomaly"
    ]
    assert done.row("sessions", player="bot")["open"]
    flagged = done.rows("anomalies", flagged=True)
    assert len(flagged) == 7
    assert heard == [("bot", row["score"], row["reason"]) for row in flagged]


def test_being_slow_is_no_anomaly_and_nobody_is_scored_without_peers():
    done = run(session("first", -DAY, xp=9_999) + crowd() + session("slow", 3 * DAY, xp=1) + END)
    assert not done.rows("anomalies", player="first")
    assert done.row("anomalies", player="slow")["deviations"]["efficiency"] < -5
    assert not done.rows("anomalies", flagged=True)


def test_what_is_usual_for_a_class_excuses_its_members_only():
    people = [e for name in "abcd" for e in crowd(name, **{"class": "monk"})]
    mages = crowd("m", xp=300, **{"class": "mage"})
    late = 4 * DAY
    twins = [e for name in ("mage", "monk") for e in session(name, late, xp=300, **{"class": name})]
    done = run(people + mages + twins + END)
    assert not done.row("anomalies", player="mage")["flagged"]
    assert done.row("anomalies", player="monk")["flagged"]


def test_a_patch_that_changes_everyone_becomes_the_new_normal():
    rows = run(crowd() + crowd(xp=500, days=range(4, 20))).rows("anomalies", player="p0")
    assert rows[4]["flagged"]
    assert not rows[-1]["flagged"]


def test_switched_off():
    assert not run(crowd() + END, "anomalies.enabled=false").rows("anomalies")


@pytest.mark.slow
def test_restarts_change_nothing():
    events = list(Game(Scenario(players=60, days=4, bots=5)).events())
    settings = (*OTHERS_OFF, "groups.enabled=false", "anomalies.peers=5")
    whole, cut = Run(*settings).feed(events), Run(*settings)
    for start in range(0, len(events), 701):
        cut.feed(events[start : start + 701]).restart()
    assert whole.rows("anomalies", flagged=True)
    assert whole.row("models", model="anomalies")["ready"]
    assert cut.tables() == whole.tables()


def test_scores_are_standard_for_normal_values_with_outliers_among_them():
    rng, model = Random(0), RobustScores(features=1)
    for number in range(3_000):
        model.learn_one({"x": 1e9 if number % 50 == 0 else rng.gauss(40, 5), number: 1.0})
    assert model.score_one({"x": 60}) == pytest.approx(4, abs=0.4)
    assert list(model.estimates) == ["x"]
