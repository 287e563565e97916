import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.settings.load import load_settings
from schemas.time import DAY, MINUTE
from tests.churn.logs import among_others, crowd, heartbeat, in_order, login, outcomes, play
from tests.driving import Run, at


def test_a_player_is_scored_at_session_end_and_then_daily_for_a_horizon():
    run = among_others([login("a", 8)])
    rows = run.rows("churn_scores", player="a")
    assert [row["at"] for row in rows] == [at(30, days=8 + day) for day in range(4)]
    assert [row["trigger"] for row in rows] == ["session_end", "absence", "absence", "absence"]
    assert {row["horizon_days"] for row in rows} == {3}
    player = run.row("players", player="a")
    assert (player["risk"], player["risk_at"]) == (rows[-1]["risk"], rows[-1]["at"])
    assert outcomes(run, "a") == [True] * 4


def test_risk_is_null_and_says_why_until_there_are_examples():
    run = play([login("a", 0), login("b", 0.5)])
    row = run.row("churn_scores", player="a")
    assert row["risk"] is None
    assert "too few outcomes" in row["reasons"][0]


@pytest.mark.parametrize(("slack", "first"), [(-1, False), (0, False), (1, True)])
def test_the_window_ends_exactly_a_horizon_after_the_score(slack, first):
    back = {"player": "a", "type": "presence", "ts": at(30, days=11) + slack}
    assert outcomes(among_others([login("a", 8), back]), "a")[:3] == [first, False, False]


def test_a_return_waits_for_its_horizon_like_churn():
    events = [login("a", 8), login("a", 8.5)]
    assert outcomes(among_others(events, days=11), "a") == []
    assert outcomes(among_others(events, days=12), "a") == [False, True]


def test_it_ranks_players_before_any_horizon_has_passed():
    run = play(crowd(6, players=200), horizon=30)
    risks = {row["player"]: row["risk"] for row in run.rows("players")}
    keen, casual = (sorted(r for p, r in risks.items() if int(p[1:]) % 2 == odd) for odd in (0, 1))
    assert casual[len(casual) // 2] > keen[len(keen) * 3 // 4]
    assert run.rows("churn_outcomes") == []


@settings(max_examples=8)
@given(st.integers(50, 450))
@pytest.mark.slow
def test_cutting_a_log_leaves_every_earlier_score_unchanged(cut):
    events = in_order(crowd(20))
    whole = play(events).rows("churn_scores")
    assert any(row["risk"] is not None for row in whole)
    earlier = [row for row in whole if row["at"] < events[:cut][-1]["ts"]]
    assert play(events[:cut]).rows("churn_scores") == earlier


def test_restarts_change_nothing():
    cancel = {"player": "p3", "type": "cancel", "ts": at(days=9)}
    events = in_order([*crowd(20), cancel])
    for event in events:
        event |= {"account": event["player"][:2], "counts": {"deaths": event["ts"] % 5}}
    run = play([])
    for first in range(0, len(events), 37):
        run.feed(events[first : first + 37]).restart()
    assert run.tables() == play(events).tables()


def test_a_changed_horizon_applies_to_new_scores_only():
    events = in_order([*crowd(30), *heartbeat(0, 30), login("a", 8), login("a", 13)])
    run = play([event for event in events if event["ts"] < at(days=9.5)], horizon=7)
    changed = load_settings(assignments=["churn.horizon_days=2", "churn.min_examples=10"])
    run.engine.configure(changed.analysis())
    run.restart().feed(event for event in events if event["ts"] >= at(days=9.5))
    horizons = [row["horizon_days"] for row in run.rows("churn_scores", player="a")]
    assert horizons == [7, 7, 2, 2, 2, 2]
    assert outcomes(run, "a") == [False, False, True, True, True, True]


def test_returns_while_it_is_turned_off_do_not_become_churn():
    run = among_others([login("a", 8)], days=9)
    on = run.engine.settings
    run.engine.configure(load_settings(assignments=["churn.enabled=false"]).analysis())
    run.feed(in_order([*heartbeat(9, 11), login("a", 10)]))
    assert run.row("players", player="a")["risk"] is None
    run.engine.configure(on)
    assert outcomes(run.feed(heartbeat(11, 16)), "a") == []


def model_bytes(records):
    return sum(len(value or b"") for name, value in records.items() if '"churn/model"' in name)


def test_a_checkpoint_holds_the_newest_examples_and_not_the_whole_model():
    run = among_others([], days=10).restart()
    written = [model_bytes(run.feed([beat]).engine.take_changes()) for beat in heartbeat(10, 12)]
    assert sorted(map(bool, written)) == [False] * 10 + [True] * 2


def test_state_is_small_and_is_freed_once_a_player_is_long_gone():
    twice_daily = [login("a", step / 2, account="x") for step in range(90)]
    run = among_others(twice_daily, days=45, horizon=30)
    state = f'people/["","churn","{run.row("people", account="x")["person"]}"]'
    assert len(run.restart().saved[state]) < 1500
    size = model_bytes(run.saved)

    run.feed(heartbeat(45, 140)).restart()
    assert state not in run.saved
    assert model_bytes(run.saved) < size + 500

    run.feed([login("a", 140.5), login("pulse", 140.6)])
    assert run.rows("churn_scores", player="a")[-1]["days_played"] == 1


def test_the_model_reports_its_weights_daily():
    row = among_others([]).row("models", model="churn")
    assert row["ready"]
    assert at(days=20) - row["at"] < DAY + 300 * MINUTE
    assert row["parameters"]["regularity_21"] != 0


def test_any_number_of_counts_of_any_size_is_taken():
    events = in_order(crowd(12))
    for number, event in enumerate(events):
        event["counts"] = {f"c{number % 50}": (-1) ** number * 1e18, "absent": 0}
    run = Run("churn.min_examples=10").feed(events)
    assert all(0 < row["risk"] < 1 for row in run.rows("churn_scores") if row["at"] > at(days=5))
    weights = run.row("models", model="churn")["parameters"]
    assert len([name for name in weights if "counts." in name and "*" not in name]) == 8
