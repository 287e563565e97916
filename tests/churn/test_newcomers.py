"""First sessions, ranks by stage, fading regulars, and reasons that stay true."""

import random

import pytest
from sklearn.metrics import roc_auc_score

from schemas.settings.load import load_settings
from schemas.time import DAY
from tests.churn.logs import among_others, crowd, heartbeat, in_order, login, play
from tests.driving import at
from tests.rules.ruling import rule


def arrivals(sign, players=900, days=30):
    """One sign in a first session says whether they come back."""
    chance, events = random.Random(1), []
    for number in range(players):
        day, good = chance.uniform(0, days), chance.random() < 0.5
        own = {"player": f"p{number}", "ts": at(days=day), "xp": 10}
        signs = {
            "score": {"xp": chance.lognormvariate(7 if good else 5, 0.5)},
            "tag": {"tags": {"source": "friend" if good else "ads"}},
            "event": {"event": "tutorial_done"} if good else {},
        }
        events.append(own | signs.get(sign, {}))
        if chance.random() < (0.8 if good else 0.1):
            events.append(own | {"ts": at(days=day + chance.uniform(0.1, 2))})
    return in_order([event for event in events if event["ts"] < at(days=days)])


@pytest.mark.parametrize(
    ("sign", "reason"),
    [
        ("score", "low for a newcomer"),
        ("tag", "came with source ads"),
        ("event", "no tutorial_done"),
    ],
)
def test_a_first_session_is_ranked_by_its_play_its_tags_and_its_events(sign, reason):
    run = play(arrivals(sign))
    churned = {(row["player"], row["at"]): row["churned"] for row in run.rows("churn_outcomes")}
    rows = run.rows("churn_scores", stage="first_session", trigger="session_end")
    rows = [row for row in rows if at(days=15) < row["at"] < at(days=26)]
    truth = [churned[row["player"], row["at"]] for row in rows]
    # The sign itself has 0.85.
    assert roc_auc_score(truth, [row["risk"] for row in rows]) > 0.8
    riskiest = sorted(rows, key=lambda row: row["risk"])[-len(rows) // 4 :]
    assert all(reason in " ".join(row["reasons"]) for row in riskiest)


def test_a_model_with_nothing_to_go_by_is_not_served():
    chance = random.Random(1)
    events = [
        login(f"p{number}", day)
        for number in range(60)
        for day in range(20)
        if chance.random() < 0.5
    ]
    run = play([event | {"ts": event["ts"] + chance.randrange(1000)} for event in events])
    assert run.row("models", model="churn")["serving"] == "baseline"
    assert {row["model"] for row in run.rows("churn_scores") if row["risk"]} == {"baseline"}


@pytest.mark.slow
def test_top_share_takes_the_riskiest_of_each_stage():
    events = [event | {"created": event["ts"]} for event in arrivals("score", 1500)]
    regulars = [e | {"player": "r" + e["player"], "created": at(days=-90)} for e in crowd(30, 60)]
    run = play(
        events + regulars,
        *rule("top", "churn_risk", top_share=0.2, cooldown_days=0),
        "alerts.max_per_person=1000",
    )
    alerted = {(row["player"], row["at"]) for row in run.rows("alerts", rule="top")}
    scores = [row for row in run.rows("churn_scores") if row["at"] > at(days=12)]
    for stage in ("first_session", "first_week", "regular"):
        ranked = [row for row in scores if row["stage"] == stage]
        if stage != "regular":
            later = [row for row in ranked if row["trigger"] == "absence"]
            assert not any((row["player"], row["at"]) in alerted for row in later)
            ranked = [row for row in ranked if row["trigger"] == "session_end"]
        chosen = [row["risk"] for row in ranked if (row["player"], row["at"]) in alerted]
        assert 0.12 < len(chosen) / len(ranked) < 0.28, stage
        if stage != "first_week":
            assert min(chosen) > sorted(row["risk"] for row in ranked)[len(ranked) // 2]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, (None, 0.02, 0.05)),
        ({"action": "gift", "holdout": 0}, (None, 0.02, 0)),
        ({"min_risk": 0.5}, (0.5, None, 0)),
        ({"holdout": 0.3}, (None, None, 0.3)),
        ({"holdout": 0.3, "top_share": 0.1}, (None, 0.1, 0.3)),
    ],
)
def test_a_threshold_or_an_experiment_of_ones_own_keeps_its_keys(keys, expected):
    given = [f"rules.high_churn_risk.{key}={value}" for key, value in keys.items()]
    found = load_settings(assignments=given).rules["high_churn_risk"]
    assert (found.min_risk, found.top_share, found.holdout) == expected


def test_fading_is_for_a_regular_who_still_plays_but_far_less():
    def player(name, minutes):
        return [login(name, day + 0.1, length) for day, length in enumerate(minutes) if length]

    events = [
        *player("fades", [60] * 28 + [10, 0, 10, 0, 10, 0, 10]),
        *player("steady", [60] * 35),
        *player("gone", [60] * 28),
        *player("seldom", [300, 0, 0, 0, 0, 0, 0] * 4 + [5]),
        *player("new", [0] * 20 + [60] * 7 + [5] * 8),
    ]
    run = play([*events, *heartbeat(0, 36)], *rule("fade", "fading"))
    alert = run.row("alerts", rule="fade")
    assert (alert["player"], (alert["at"] - at()) // DAY) == ("fades", 34)
    assert alert["reasons"] == ["played 40 min in the last 7 days, usually 420"]


def test_reasons_stay_true_of_one_who_is_back_and_of_one_who_is_long_gone():
    run = among_others([login("a", 2), login("a", 17.5), login("b", 10)], days=20)
    assert "away for 2 days" in run.row("people", player="a")["reasons"]
    assert run.row("people", player="b")["reasons"] == ("away for over 3 days",)
    back = run.feed([login("a", 20.1, minutes=1)]).row("people", player="a")
    assert back["online"]
    assert back["reasons"] == ("has played since this score, after 2 days away",)
    assert run.row("players", player="a")["reasons"] == back["reasons"]


def test_an_event_outside_play_ends_the_reason_that_it_is_lacking():
    run = play(arrivals("event", 500, 16))
    lacking = "no tutorial_done so far"
    people = [row for row in run.rows("people") if lacking in row["reasons"]]
    player = max(people, key=lambda row: row["last_seen"])["player"]
    run.feed([{"player": player, "ts": at(days=16), "type": "other", "event": "tutorial_done"}])
    assert "has had tutorial_done since this score" in run.row("people", player=player)["reasons"]
    run.feed(heartbeat(16, 18))
    newest = run.rows("churn_scores", player=player)[-1]
    assert newest["at"] > at(days=16)
    assert lacking not in newest["reasons"]
