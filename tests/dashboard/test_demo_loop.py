"""The demo's closed loop, on a hand-set clock."""

from collections import Counter
from datetime import UTC, datetime

import pytest

from playpulse.demo.playing import Playing
from playpulse.rules.draft import parse_rule
from playpulse.rules.editing import Editing
from playpulse.simulator import Game, Scenario
from playpulse.simulator.gifts import Gifts
from schemas.settings import Settings
from schemas.settings.load import load_settings
from schemas.time import DAY, HOUR, to_millis, to_text
from tests.delivery.streaks import STREAK

START = datetime(2026, 1, 5, tzinfo=UTC)


@pytest.mark.slow
def test_it_plays_on_and_obeys_an_edit(store):
    store.claim("the demo")
    scenario, edited = Scenario(20, 3, start=START), to_millis(START) + DAY + 12 * HOUR
    playing = Playing(scenario, load_settings(assignments=STREAK).analysis(), store)
    assert list(playing.catch_up(edited))[-1] == 1
    assert store.query("SELECT toUnixTimestamp64Milli(max(ts)) FROM events").rows[0][0] <= edited

    rule = parse_rule("hello", {"trigger": "session_start"})
    Editing(store, Settings(), "ana").save("hello", rule, 0)
    for hours in (6, 12):
        list(playing.catch_up(edited + hours * HOUR))
    greeted = store.query("SELECT player FROM alerts WHERE rule = 'hello' ORDER BY player").rows
    since = f"toUnixTimestamp64Milli(start) > {edited}"
    began = store.query(f"SELECT DISTINCT player FROM sessions WHERE {since}").rows
    assert greeted
    assert {player for (player,) in greeted} <= {player for (player,) in began}
    until = to_text(edited + 12 * HOUR)
    due = sum(event["ts"] <= until for event in Game(scenario).events())
    assert store.query("SELECT count() FROM events").rows[0][0] == due


def test_gifts_bring_back_some_who_left_and_on_no_console():
    gifts, given, seen_after = Gifts(1), {}, set()
    game = Game(Scenario(players=150, days=9, start=START), gifts=gifts)
    platforms, turn = {}, to_text(to_millis(START) + 5 * DAY)
    for event in game.events():
        platforms.setdefault(event["player"], event.get("tags", {}).get("platform"))
        if event["ts"] > turn and not given:
            before = to_millis(START) + 4 * DAY
            given = {p.player: p for p in game.truth.players if p.left and p.left < before}
            for player in given.values():
                gifts.give(player.server, player.player, {"gems": 50})
        elif event["player"] in given and event.get("type") == "presence":
            seen_after.add(event["player"])
    assert "console" in {platforms[player] for player in given}
    assert {platforms[player] for player in seen_after} in ({"windows"}, {"windows", "mac"})


@pytest.mark.parametrize("offset", [0, -7 * 60, 13 * 60])
def test_the_local_evening_is_busiest_and_the_night_quietest(offset):
    events = Game(Scenario(players=100, days=7, utc_offset_minutes=offset)).events()
    quarters = Counter((int(event["ts"][11:13]) + offset // 60) % 24 // 6 for event in events)
    assert [quarter for quarter, _ in quarters.most_common()][::3] == [3, 0]
