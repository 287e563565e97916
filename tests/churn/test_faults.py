import pytest

from schemas.time import DAY
from tests.churn.logs import among_others, crowd, heartbeat, in_order, login, outcomes, play
from tests.driving import at

EVERY_RISK = ("rules.high_churn_risk.min_risk=0", "rules.high_churn_risk.cooldown_days=0")


def operator_alerts(run):
    return run.rows("alerts", audience="operator", player=None)


def test_a_phones_upload_of_yesterdays_play_cancels_the_label():
    run = among_others([login("a", 8)], days=11)
    run.feed([login("a", 9.6), login("a", 9.8)], received=at(days=11)).feed(heartbeat(11, 20))
    # Scored on days 8, 9 and 10. The third came after the play, whenever that was reported.
    assert outcomes(run, "a")[:3] == [False, False, True]


def test_play_after_a_misdated_session_cancels_the_label():
    run = among_others([login("a", 8)], days=9)
    run.feed([login("a", 15), login("a", 8.9)], received=at(days=15)).feed(heartbeat(9, 17))
    assert outcomes(run, "a")[0] is False


def test_late_activity_counts_on_its_day():
    run = among_others([login("a", 8), login("a", 10.7)], days=11)
    run.feed([login("a", 9.3)]).feed(heartbeat(11, 13))
    assert run.engine.counts.adjusted["late"] == 1
    assert [row["days_played"] for row in run.rows("churn_scores", player="a")[3:5]] == [2, 3]


@pytest.mark.parametrize("kind", ["purchase", "offer", "other", "survey", "snapshot"])
def test_a_gift_or_a_renewal_is_no_return(kind):
    gift = {"player": "a", "type": kind, "ts": at(days=9.5), "amount": 5}
    run = among_others([login("a", 8), gift])
    assert len(run.rows("events", player="a")) == 2
    assert outcomes(run, "a") == [True] * 4


def test_a_cancel_is_churn_at_once_until_they_play_again():
    cancel = {"player": "a", "type": "cancel", "ts": at(days=8.5)}
    run = among_others([login("a", 8), cancel, login("a", 10)])
    before, at_once, next_day, back = run.rows("churn_scores", player="a")[:4]
    assert (at_once["at"], at_once["trigger"], at_once["risk"]) == (at(days=8.5), "cancel", 1)
    assert (next_day["risk"], next_day["reasons"]) == (1, ("cancelled their subscription",))
    assert back["risk"] < 1
    known = {row["at"]: row["churned"] for row in run.rows("churn_outcomes", player="a")}
    assert known[before["at"]]
    assert not known.keys() & {at_once["at"], next_day["at"]}


def test_a_cancel_from_a_stranger_or_before_newer_play_changes_nothing():
    run = among_others([login("a", 8)], days=9)
    run.feed({"player": name, "type": "cancel", "ts": at(days=7)} for name in ("a", "stranger"))
    assert all(row["risk"] != 1 for row in run.feed(heartbeat(9, 12)).rows("churn_scores"))


def test_nobody_playing_at_night_is_no_outage():
    run = play([*crowd(20, hours=5), login("a", 8.1)])
    assert operator_alerts(run) == []
    assert outcomes(run, "a") == [True] * 4


def test_one_snapshot_a_day_is_no_outage():
    def total(number, day):
        return min(day, 8) if number == 0 else day // (1 + number % 3)

    run = play(
        {"player": f"p{n}", "type": "snapshot", "ts": at(days=day), "xp_total": total(n, day)}
        for day in range(20)
        for n in range(30)
    )
    assert operator_alerts(run) == []
    assert run.rows("churn_scores", player="p0")[-1]["at"] == at(30, days=11)
    assert outcomes(run, "p0")[-5:] == [False, True, True, True, True]


def test_a_feed_that_stops_for_a_day_gives_one_alert_and_no_labels():
    events = in_order([*crowd(20), *heartbeat(0, 20)])
    before = [event for event in events if event["ts"] < at(days=10)]
    after = [event for event in events if event["ts"] > at(days=11.2)]
    stop, resume = before[-1]["ts"], after[0]["ts"]
    run = play(before + after, *EVERY_RISK, "alerts.expiry_minutes=1e6", horizon=2)

    (alert,) = operator_alerts(run)
    assert alert["rule"] == "outage"
    told = [row["at"] for row in run.rows("alerts", audience="player")]
    assert min(told) < stop and max(told) > resume
    assert not [moment for moment in told if alert["at"] <= moment < resume]
    assert not [row for row in run.rows("churn_scores") if alert["at"] <= row["at"] < resume]
    labelled = [row["at"] for row in run.rows("churn_outcomes")]
    assert min(labelled) < stop - 2 * DAY and max(labelled) > resume
    assert max(min(t + 2 * DAY, resume) - max(t, stop) for t in labelled) <= 0.4 * DAY


def test_the_model_learns_nothing_from_a_long_silence():
    run = among_others([], days=10)
    model = run.churn_model()
    run.engine.tick(at(days=11.1))
    examples = sum(model.outcomes)
    run.engine.tick(at(days=14))
    assert sum(model.outcomes) == examples > 0


def test_play_on_another_character_of_the_account_is_not_churn():
    def run_with(account):
        alt = [login("alt", day + 0.3, account=account, name="Alt") for day in range(9, 20)]
        return among_others([login("a", 8, account="x"), *alt], *EVERY_RISK)

    together, apart = run_with("x"), run_with("y")
    assert outcomes(together, "a") == [False] * 2
    assert not any(outcomes(together, "alt"))
    assert outcomes(apart, "a") == [True] * 4
    joined, alone = (run.row("players", player="a") for run in (together, apart))
    assert joined["active_elsewhere"] == ("alt",)
    assert joined["risk"] == together.row("players", player="alt")["risk"] < alone["risk"]
    assert max(row["at"] for row in together.rows("alerts", player="a")) < at(days=9.3)


def test_a_placeholder_account_joins_nobody():
    events = [login("a", 8, account="0"), login("b", 9, account="0")]
    assert outcomes(among_others(events), "a") == [True] * 4


@pytest.mark.parametrize(("keenness", "alerts"), [(1.0, 0), (0.6, 1)])
@pytest.mark.slow
def test_a_lasting_change_of_habits_alerts_the_operators_once(keenness, alerts):
    events = crowd(45, players=200, keenness=lambda day: keenness if day >= 30 else 1)
    found = play(events).rows("alerts", rule="churn_drift")
    assert len(found) == alerts
    assert all(at(days=30) < row["at"] < at(days=36) for row in found)


def test_a_least_risk_alerts_once_on_a_likely_leaver_who_is_still_in_reach():
    run = among_others([], "rules.high_churn_risk.min_risk=0.5", days=40, horizon=2)
    alerts = run.rows("alerts", rule="high_churn_risk", status="raised")
    scores = {(row["player"], row["at"]): row for row in run.rows("churn_scores")}
    assert alerts
    for alert in alerts:
        score = scores[alert["player"], alert["at"]]
        assert alert["risk"] == score["risk"] >= 0.5
        assert alert["reasons"] == list(score["reasons"])
        others = [o["at"] for o in alerts if o["player"] == alert["player"] and o is not alert]
        assert all(abs(moment - alert["at"]) >= 14 * DAY for moment in others)
