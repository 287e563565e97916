import tracemalloc
from collections import Counter, defaultdict, deque
from datetime import UTC, datetime, timedelta
from itertools import islice

import msgspec
import pytest

from playpulse.simulator import Game, Scenario
from schemas.errors import SettingsError
from schemas.event import Event
from schemas.event_parser import parse_event
from tests.simulator.figures import seconds


def of_type(log, type):
    return [event for event in log if event.get("type") == type]


def test_events_are_valid_and_use_only_declared_fields(log):
    declared = {field.encode_name for field in msgspec.structs.fields(Event)}
    size = 0
    for event in log:
        line = msgspec.json.encode(event)
        assert parse_event(line).player == event["player"]
        assert event.keys() <= declared
        size += len(line)
    assert 240 <= size / len(log) <= 300


def test_events_are_in_order_with_unique_ids(log):
    times = [seconds(event) for event in log]
    assert times == sorted(times)
    assert len({event["id"] for event in log}) == len(log)


@pytest.mark.parametrize("hour", [0, 3, 4, 17])
def test_the_log_stays_within_its_days_from_any_start(hour):
    start = datetime(2025, 6, 1, hour, 13, 7, 250_000, tzinfo=UTC)
    game = Game(Scenario(players=100, days=1, start=start))
    times = [datetime.fromisoformat(event["ts"]) for event in game.events()]
    assert times == sorted(times)
    assert start <= times[0] < times[-1] < start + timedelta(days=1)


def test_a_game_replays_itself_and_another_seed_differs():
    game = Game(Scenario(players=40, days=4))
    first, first_truth = list(game.lines()), game.truth
    assert (list(game.lines()), game.truth) == (first, first_truth)
    assert [msgspec.json.decode(line) for line in first] == list(game.events())
    other = Game(Scenario(players=40, days=4, seed=2)).events()
    assert [event["ts"] for event in other] != [event["ts"] for event in game.events()]


def test_keeping_the_truth_does_not_change_the_log():
    scenario = Scenario(players=40, days=4)
    bare = Game(scenario, keep_truth=False)
    assert list(bare.lines()) == list(Game(scenario).lines())
    assert bare.truth.group_tasks == bare.truth.players == bare.truth.flow == []


def test_memory_does_not_grow_with_the_days():
    def peak(days):
        tracemalloc.start()
        deque(Game(Scenario(players=30, days=days), keep_truth=False).events(), maxlen=0)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(100) < 2 * peak(10)


def test_a_long_game_yields_before_it_is_played_out():
    game = Game(Scenario(players=200, days=3_650))
    assert len(list(islice(game.events(), 100))) == 100
    assert len(game.truth.group_tasks) < 1_000


def test_a_player_stays_on_one_server_and_accounts_share_characters(log):
    homes = {(event["player"], event["server"], event["account"]) for event in log}
    assert 390 <= len(homes) == len({player for player, _, _ in homes}) <= 400
    assert len({server for _, server, _ in homes}) == 2
    assert max(Counter(account for _, _, account in homes).values()) > 1


def test_every_session_opens_with_a_presence(log):
    last = defaultdict(float)
    for event in log:
        if event.get("type") in (None, "presence"):
            rested = seconds(event) - last[event["player"]] > 1800
            assert rested == ("type" in event)
            last[event["player"]] = seconds(event)


def test_evenings_and_weekends_are_busier(log):
    logins = [datetime.fromisoformat(event["ts"]) for event in of_type(log, "presence")]
    hours, days = Counter(at.hour for at in logins), Counter(at.weekday() for at in logins)
    assert hours[19] + hours[20] > 5 * (hours[4] + hours[5])
    assert days[5] + days[6] > 1.1 * (days[1] + days[2])


def test_mentors_and_apprentices_name_each_other(log):
    pairs = defaultdict(set)
    for event in log:
        if event.get("role") == "mentor":
            pairs["mentor"].add((event["player"], event["partner"], event["level"]))
            assert event["level"] > event["partner_level"]
        elif event.get("role") == "apprentice":
            pairs["apprentice"].add((event["partner"], event["player"], event["partner_level"]))
    assert pairs["mentor"] == pairs["apprentice"] != set()


def test_a_task_keeps_its_kind_challenge_and_zone(log):
    tasks = {(e["task"], e["kind"], e["challenge"], e["zone"]) for e in log if "task" in e}
    assert len(tasks) == len({task[0] for task in tasks}) <= 936


def test_the_client_reports_money_surveys_errors_and_builds(log):
    purchases = of_type(log, "purchase")
    currencies = Counter(event["currency"] for event in purchases)
    assert currencies.keys() == {"USD", "EUR", "JPY"}
    assert currencies["USD"] > len(purchases) / 2
    assert 0 < sum(event["amount"] < 0 for event in purchases) < len(purchases) / 10
    surveys = of_type(log, "survey")
    assert {e["fun"] for e in surveys} == {e["quit"] for e in surveys} == {1, 2, 3, 4}
    assert " ".join(surveys[0]["motivations"]) == "A1 A2 A3 S1 S2 S3 S4 I1 I2 I3 I4"
    assert of_type(log, "error")
    assert {event["tags"]["build"] for event in of_type(log, "presence")} == {"1.0", "1.1"}


def test_an_account_never_plays_after_it_cancels(log):
    cancelled = set()
    for event in log:
        if event.get("type") == "cancel":
            cancelled.add(event["account"])
        elif "level" in event:
            assert event["account"] not in cancelled
    assert cancelled


def test_one_player_is_a_game():
    assert {event["player"] for event in Game(Scenario(players=1, days=30)).events()} == {"c1"}


def test_a_start_needs_a_time_zone():
    with pytest.raises(SettingsError, match="no time zone"):
        Scenario(start=datetime.fromisoformat("2026-01-05"))
