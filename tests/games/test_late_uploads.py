"""Clients that upload in batches, against the same game in order."""

import orjson
import pytest

from tests.driving import Run, at
from tests.games.logs import LEAN, MINUTE, event, simulated
from tests.live.checks import succeed, write_log

MMO = {"players": 200, "days": 5}
CASUAL = {"game": "casual", "players": 600, "days": 6}


def assert_close_to_the_sorted_log(scenario, groups, scores, seconds):
    events, truth = simulated(**scenario, late_minutes=0)
    ordered = Run(*LEAN, "groups.enabled=false").feed(events)
    true = {(task.task, task.end, tuple(sorted(task.members))) for task in truth.group_tasks}
    whole = true & {(task, end, tuple(sorted(members))) for task, end, members in groups}
    assert len(whole) >= 0.95 * len(true)
    assert scores == pytest.approx(len(ordered.rows("churn_scores", trigger="session_end")), 0.05)
    assert seconds == pytest.approx(sum(row["seconds"] for row in ordered.rows("sessions")), 0.01)


@pytest.mark.parametrize("scenario", [MMO, CASUAL], ids=["mmo", "casual"])
@pytest.mark.slow
def test_in_a_replay(scenario):
    run = Run(*LEAN).feed(simulated(**scenario, late_minutes=60)[0])
    assert_close_to_the_sorted_log(
        scenario,
        [(row["task"], row["end"], row["members"]) for row in run.rows("group_tasks")],
        len(run.rows("churn_scores", trigger="session_end")),
        sum(row["seconds"] for row in run.rows("sessions")),
    )


@pytest.mark.slow
def test_on_kafka(live, tmp_path):
    events = simulated(**MMO, late_minutes=60)[0]
    log = write_log(tmp_path / "late.jsonl", list(map(orjson.dumps, events)))
    worker = live.start_worker()
    live.wait_for(worker.ready)
    succeed(live, "send", log, "--as-logged")
    live.wait_until_saved()
    assert worker.stop() == 0
    groups = live.query("SELECT task, toUnixTimestamp64Milli(end), members FROM group_tasks")
    assert_close_to_the_sorted_log(
        MMO,
        [(task.decode(), end, map(bytes.decode, members)) for task, end, members in groups],
        live.query("SELECT count() FROM churn_scores WHERE trigger = 'session_end'")[0][0],
        live.query("SELECT sum(seconds) FROM sessions")[0][0],
    )


def uploads(late_devices):
    """At minute 100, some of 60 devices send what they did 40 minutes before."""
    punctual = [event(100, f"p{number}") for number in range(60 - late_devices)]
    return punctual + [event(60, f"late{number}") for number in range(late_devices)]


def hold(run):
    return run.row("clocks", server="main")["hold_seconds"] / 60


def test_a_few_late_devices_delay_nobody():
    run = Run().feed([*uploads(4), event(131, "next")])
    assert hold(run) == 0
    assert run.row("churn_scores", player="p0")["at"] == at(130)


def test_many_hold_the_timers_back_and_an_alerts_expiry_with_them():
    rule = "rules.setback.trigger=failure_streak", "rules.setback.failures=1"
    run = Run(*rule).feed([*uploads(20), event(169, "next")])
    assert (hold(run), run.rows("churn_scores", player="p0")) == (40, [])
    run.feed([event(171, "next", outcome="failure")])
    assert run.row("churn_scores", player="p0")["at"] == at(130)
    alert = run.row("alerts", rule="setback")
    assert (alert["at"], alert["expires"], alert["status"]) == (at(171), at(271), "raised")
    assert hold(Run("events.max_hold_hours=0").feed(uploads(20))) == 0


def test_the_hold_ends_once_the_feed_is_punctual_again():
    run = Run().feed(uploads(20))
    run.feed(event(minute, f"p{minute % 30}") for minute in range(101, 600))
    assert hold(run) == 0


def test_a_backlog_that_comes_in_order_is_not_held():
    run = Run().feed([event(0, f"p{number}") for number in range(30)], received=at())
    run.engine.tick(at(45))
    run.feed([event(minute, f"p{minute}") for minute in range(1, 30)], received=at(45))
    assert hold(run) == 0


def test_one_who_is_back_before_a_held_score_is_scored_but_gets_no_alert():
    eager = "rules.high_churn_risk.min_risk=0", "rules.high_churn_risk.cooldown_days=0.001"
    events = simulated(**CASUAL, late_minutes=60)[0]
    run = Run(*LEAN, *eager, "alerts.max_per_person=1000").feed(events)
    early = {
        (row["player"], row["ts"] + 30 * MINUTE)
        for row in run.rows("summaries", kind="closed")
        if '"due"' in row["body"]
    }
    scored = {(row["player"], row["at"]) for row in run.rows("churn_scores") if row["risk"]}
    alerted = {(row["player"], row["at"]) for row in run.rows("alerts", audience="player")}
    assert early & scored
    assert scored - early == alerted
