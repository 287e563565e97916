from collections import Counter

import pytest

from playpulse.simulator import Game, Scenario
from schemas.errors import SettingsError


def without_ids(events):
    return [{name: value for name, value in event.items() if name != "id"} for event in events]


def test_bots_are_added_in_order_and_leave_the_people_as_they_were():
    game = Game(Scenario(players=40, days=4, servers=2, bots=10))
    log = without_ids(game.events())
    bots = {bot.player: bot.sort for bot in game.truth.bots}
    people = without_ids(Game(Scenario(players=40, days=4, servers=2)).events())
    assert [event for event in log if event["player"] not in bots] == people
    assert [event["ts"] for event in log] == sorted(event["ts"] for event in log)
    assert set(bots) <= {event["player"] for event in log}
    kinds = Counter(e.get("kind") for e in log if bots.get(e["player"]) == "farmer")
    assert kinds.keys() == {None, "kill"}


@pytest.mark.parametrize("bots", [-1, 41])
def test_the_number_of_bots_is_checked(bots):
    with pytest.raises(SettingsError, match="from 0 to that of players"):
        Scenario(players=40, bots=bots)
