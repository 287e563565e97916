import random
import re
from collections import defaultdict

import pytest

from schemas.time import DAY
from tests.churn.logs import among_others, crowd, login, play
from tests.driving import at


def test_a_fading_player_is_compared_with_their_own_past():
    days = [*range(28), 35, 41]
    run = among_others([login("a", day + 0.05) for day in days], days=43, horizon=7)
    reasons = run.rows("churn_scores", player="a", trigger="session_end")[-1]["reasons"]
    assert "played 2 of the last 14 days, usually 14" in reasons


def test_every_stated_figure_is_true_of_the_log():
    events = crowd(40)
    played, ends = defaultdict(set), defaultdict(list)
    for event in events:
        ends[event["player"]].append(event["ts"])
        played[event["player"]] |= {(event["ts"], (event["ts"] - ago) // DAY) for ago in (0, 24e5)}
    checked = defaultdict(int)
    for row in play(events, horizon=7).rows("churn_scores"):
        now = row["at"]
        assert 1 <= len(row["reasons"]) <= 3
        for reason in row["reasons"]:
            if found := re.match(r"played (\d+) of the last 14 days", reason):
                days = {day for end, day in played[row["player"]] if end < now}
                assert int(found[1]) == sum(day > now // DAY - 14 for day in days)
                checked["played"] += 1
            elif found := re.match(r"away for (\d+) day", reason):
                last = max(end for end in ends[row["player"]] if end < now)
                assert int(found[1]) == (now - last) // DAY
                checked["away"] += 1
    assert min(checked["played"], checked["away"]) > 50


@pytest.mark.slow
def test_a_count_is_a_reason_only_if_it_foretells_leaving():
    chance, events = random.Random(1), []
    for number in range(600):
        day = chance.uniform(0, 25)
        while day < 30:
            crashed = chance.random() < 0.15
            counts = {"crashes": 3 * crashed, "emotes": chance.choice([0, 3])}
            events.append(login(f"p{number}", day, counts=counts))
            day += 99 if crashed else chance.uniform(0.5, 1.2)
    rows = play(events).rows("churn_scores", trigger="session_end")
    flagged = [row["reasons"][0] for row in rows if row["at"] > at(days=10) and row["risk"] > 0.5]
    assert len(flagged) > 200
    assert flagged.count("crashes: 3 in their last session, high for this game") > 0.95 * len(
        flagged
    )
    assert sum("emotes" in reason for reason in flagged) == 0


def test_a_cancel_is_remembered_when_they_play_out_their_subscription():
    events = []
    for number in range(120):
        first = number // 4
        events += [login(f"s{number}", first + day + 0.3) for day in range(7 if number % 2 else 20)]
        if number % 2:
            events.append({"player": f"s{number}", "type": "cancel", "ts": at(days=first + 4.5)})
    run = among_others([event for event in events if event["ts"] < at(days=36)], days=36)
    stays, leaves = (
        run.rows("churn_scores", player=name, trigger="session_end")[5] for name in ("s116", "s117")
    )
    assert leaves["reasons"][0] == "cancelled their subscription, but has played since"
    assert 3 * stays["risk"] < leaves["risk"] < 1
