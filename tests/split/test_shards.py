"""What each shard of a world does, and what they do together."""

import json
from collections import Counter

import pytest

from playpulse.simulator import Game, Scenario
from schemas.event_parser import parse_event
from schemas.shard import Shard
from streams.event_queue import Queue
from tests.driving import Run, at
from tests.rules.ruling import fail, rule
from tests.split.shards import PLAIN, Shards, home, living_in, run_of, split_topics


def unversioned(tables):
    return {
        name: [{k: v for k, v in row.items() if k not in ("version", "shard")} for row in rows]
        for name, rows in tables.items()
    }


def test_senders_key_by_player_as_the_java_client_does():
    # From the tests of Kafka's own Utils.murmur2.
    hashes = {21: -973932308, "foobar": -790332482, "abc": 479470107}
    queue = Queue(split_topics(1000))
    for player in hashes:
        payload = json.dumps({"ts": at(), "player": player}).encode()
        queue.add(parse_event(payload), payload)
    assert {message.key: partition for partition, (message,) in queue.take().items()} == {
        str(player).encode(): (hashed & 0x7FFFFFFF) % 1000 for player, hashed in hashes.items()
    }


def test_a_shards_results_do_not_depend_on_its_number():
    """The last shard's versions are beyond what a float can tell apart."""
    lines = b"".join(Game(Scenario(players=40, days=5, seed=4)).lines()).splitlines()
    settings = ("churn.horizon_days=2", "sabaf.enabled=false")
    first, last = (run_of(Shard(number, 10_000), *settings) for number in (0, 9_999))
    for run in (first, last):
        run.feed(lines[:2000]).restart().feed(lines[2000:])
    assert last.engine.play.shard == Shard(9_999, 10_000)
    assert {row["shard"] for row in last.rows("models") if row["server"]} == {9_999}
    assert first.rows("forecasts")
    assert unversioned(last.tables()) == unversioned(first.tables())


@pytest.mark.slow
def test_player_alerts_are_those_of_the_whole_world():
    game = [
        fields | {"account": None} for fields in Game(Scenario(players=40, days=4, seed=4)).events()
    ]
    settings = [*PLAIN, *rule(failures=2, cooldown_days=0.5, holdout=0.3)]
    settings.append("alerts.expiry_minutes=1e7")
    whole, split = Run(*settings).feed(game), Shards(4, *settings).feed(game, partition=1)

    def alerts(run):
        return sorted((a["id"], a["player"], a["at"], a["arm"]) for a in run.rows("alerts"))

    assert len(alerts(whole)) > 10
    assert alerts(split) == alerts(whole)
    assert whole.rows("group_tasks")
    assert not split.rows("group_tasks")


@pytest.mark.parametrize("budget", [2, 10])
def test_a_daily_budget_holds_across_shards(budget):
    split = Shards(4, *PLAIN, *rule(daily_budget=budget, cooldown_days=0))
    split.feed(fail(f"p{n}-{day}", n, day) for day in range(4) for n in range(60))
    alerts = split.rows("alerts")
    assert Counter(alert["player"][-1] for alert in alerts) == dict.fromkeys("0123", budget)
    assert len({home(alert["player"], 4) for alert in alerts}) == 4


def test_an_account_has_one_arm_and_one_cooldown_in_all_shards():
    split = Shards(2, *PLAIN, *rule(holdout=0.5))
    split.feed(fail(f"p{n}", m, account=f"a{n % 20}") for m in range(2) for n in range(100))
    alerts = split.rows("alerts")
    assert sorted(alert["player"] for alert in alerts) == sorted(f"p{n}" for n in range(20))
    arms = {(alert["account"], alert["arm"]) for alert in alerts}
    assert len(arms) == 20
    assert {arm for _, arm in arms} == {"treated", "held_out"}


@pytest.mark.parametrize("alt_shard", [0, 1])
def test_a_persons_characters_are_joined_in_any_shards_but_mentoring_sees_no_partner(alt_shard):
    main, alt = living_in(0, 2)[0], living_in(alt_shard, 2)[1]
    events = [{"ts": at(), "player": alt, "account": "a", "class": "monk"}]
    mentors = {"role": "mentor", "partner": alt}
    events.append({"ts": at(1), "player": main, "account": "a"} | mentors)
    events.append({"ts": at(59), "player": living_in(1, 2)[2]})  # It moves the other shard's clock.
    events.append({"ts": at(60), "player": main})
    settings = [*PLAIN, "churn.enabled=true"]
    for run, joined in ((Run(*settings), 1), (Shards(2, *settings), 0)):
        run.feed(events)
        assert list(run.rows("players", player=main)[0]["active_elsewhere"]) == [alt]
        assert run.rows("mentoring")[0]["partner_classes"] == joined


def test_two_shards_that_see_one_outage_both_keep_their_alert():
    split, players = Shards(2, *PLAIN), [living_in(number, 2)[0] for number in range(2)]
    hours = [*range(72), 90]
    split.feed({"ts": at(hours=hour), "player": name} for hour in hours for name in players)
    first, second = sorted(split.rows("alerts", rule="outage"), key=lambda alert: alert["details"])
    assert first["at"] == second["at"]
    assert first["id"] != second["id"]
    assert [json.loads(alert["details"]) for alert in (first, second)] == [
        {"shard": 0},
        {"shard": 1},
    ]


@pytest.mark.parametrize("arrives_in", range(4))
def test_an_erasure_reaches_every_shard_once_wherever_it_arrives(arrives_in):
    gone = "forget-me"
    friends = [living_in(number, 4)[0] for number in range(3)]
    split = Shards(4, *PLAIN).feed([{"ts": at(), "player": gone}])
    split.feed({"ts": at(), "player": name, "role": "mentor", "partner": gone} for name in friends)

    def shards_that_name_them():
        return sum(gone in str(run.saved) for run in split.restart().runs)

    order = {"ts": at(1), "player": gone, "type": "erase"}
    split.feed([order | {"ts": at(60)}], arrives_in, received=at(1))
    assert [letter["cause"] for letter in split.rows("dead_letters")] == ["in the future"]
    assert shards_that_name_them() >= 3
    split.feed([order], arrives_in)
    assert shards_that_name_them() == 0
    assert [len(run.erasures) for run in split.runs] == [1] * 4
    assert len(split.rows("events", type="erase")) == 1
