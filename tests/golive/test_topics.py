"""A topic as a log, and as a lasting source."""

import json

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import NewPartitions, RecordsToDelete

from schemas.summaries import CharacterErasure
from schemas.time import to_text
from sinks.store import open_store
from streams.kafka import records
from streams.logs.topic import TopicReader, parse_address
from tests.erasure.listing import refuse
from tests.golive.studio import START, ended, play
from tests.live.checks import administer

QUICK_REVIEWS = "import streams.bridge.follow as f; f.REVIEW_SECONDS = 0.3"


def at(second):
    return to_text((START + second) * 1000)


@pytest.mark.slow
def test_partitions_are_merged_by_time_within_the_range(live):
    live.create_topic()
    for partition in range(2):
        live.produce([play(f"p{n}", n) for n in range(partition, 8, 2)], partition=partition)
    live.produce([b"[%b, %b]" % (play("p8", 8), play("p9", 9)), None, b"\xff\x00"], partition=2)

    summary = live.do("send", live.url, "--since", at(2), "--until", at(9))
    assert summary.startswith("12 read: 7 sent")
    assert f"{live.url}:2:2: not JSON" in summary
    assert live.players() == [f"p{n}" for n in range(2, 9)]
    assert live.rejects() == [b"\xff\x00"]


@pytest.mark.slow
def test_a_deployments_own_records_are_skipped_but_its_erasures_come_along(live):
    live.create_topic(partitions=1)
    live.produce([play("gone")], headers=[*records.numbered(7)])
    order = records.erase_character(CharacterErasure("main", "gone", (START + 5) * 1000))
    for _, value, headers in (records.time_mark(START * 1000, 8), records.tick(), order):
        live.produce([value], headers=[*headers])
    assert live.do("send", live.url).startswith("4 read: 2 sent")
    assert [(each["player"], each.get("type")) for each in live.events()] == [
        ("gone", None),
        ("gone", "erase"),
    ]


def test_since_seeks_by_the_records_timestamps(live):
    live.create_topic(partitions=1)
    for day in (0, 1):
        live.produce([play(f"day{day}", day * 86400)], timestamp_ms=(START + day * 86400) * 1000)
    assert live.do("send", live.url, "--since", at(86400)).startswith("1 read: 1 sent")
    assert live.do("send", live.url, "--since", at(3 * 86400)).startswith("0 read")


@pytest.mark.slow
def test_a_replay_of_a_grown_topic_reads_only_the_new_records(live):
    live.settings += ["churn.enabled=false"]
    live.create_topic()
    # Only the other partition settles that the day comes first.
    live.produce([b"03/04/2026 10:00,ann"], partition=0)
    live.produce([b'13/04/2026 10:00,"b,o"'], partition=1)
    source = f"{live.url}?columns=ts,player"
    assert "2 accepted" in live.do("replay", source)
    live.produce([b"14/04/2026 10:00,cy"], partition=1)
    assert "1 accepted" in live.do("replay", source)
    assert live.query("SELECT player, toString(toDate(ts)) FROM events ORDER BY ts") == [
        (b"ann", b"2026-04-03"),
        (b"b,o", b"2026-04-13"),
        (b"cy", b"2026-04-14"),
    ]


@pytest.mark.slow
def test_what_cannot_be_read_or_followed_is_refused(live):
    assert "no such topic" in live.do("send", live.url, status=1)
    own = f"kafka://{live.broker}/{live.prefix}.events"
    for message, *arguments in [
        ("to itself", own),
        ("to itself", own, "--follow"),
        ("kafka://HOST:PORT/TOPIC", "kafka://plays"),
        ("takes one topic", "log.jsonl", "--follow"),
        ("cannot go with --until", live.url, "--follow", "--until", at(0)),
        ("must be before", live.url, "--since", at(0), "--until", at(0)),
        ("takes a time such as", live.url, "--since", "03/04/2026"),
    ]:
        assert message in live.do("send", *arguments, status=2)

    live.create_topic()
    live.produce([json.dumps({"uid": "a", "time": START}).encode()] * 30)
    assert "Is a --mapping missing?" in live.do("send", live.url, "--follow", status=1)
    assert live.read("events") == []


@pytest.mark.slow
def test_a_bridge_outlasts_changes_and_yields_to_another(live):
    def arrives(player, **options):
        live.produce([play(player)], **options)
        live.wait_for(lambda: player in live.players())

    live.create_topic(partitions=1)
    first = live.start("send", live.url, "--follow", "--since", at(0), fault=QUICK_REVIEWS)
    arrives("a")
    administer(live, lambda admin: admin.create_partitions({live.topic: NewPartitions(2)}))
    live.wait_for(lambda: partitions(live) == 2)
    arrives("b", partition=1)

    second = live.start("send", live.url, "--follow")
    assert "Following" in second.stderr.readline()
    live.produce([play("history", -1)], partition=0)
    arrives("c", partition=0)
    assert "another bridge has taken over" in ended(first, status=1)
    second.terminate()
    assert "2 read: 1 sent" in ended(second)

    live.produce([play("lost"), play("d")], partition=1)
    gone = {TopicPartition(live.topic, 1): RecordsToDelete(end_of(live, 1) - 1)}
    administer(live, lambda admin: admin.delete_records(gone))
    assert "Kafka has deleted records" in live.do("send", live.url, "--follow", status=1)
    live.start("send", live.url, "--follow", "--accept-loss")
    live.wait_for(lambda: "d" in live.players())
    assert live.players() == ["a", "b", "c", "d"]


def partitions(live):
    (topic,) = administer(live, lambda admin: admin.describe_topics([live.topic]))
    return len(topic["partitions"])


def end_of(live, partition):
    with TopicReader(parse_address(live.url)) as reader:
        return reader.ends()[partition]


@pytest.mark.slow
@pytest.mark.parametrize("follow", [False, True])
def test_an_erased_players_earlier_records_are_skipped(live, follow):
    with open_store(live.store) as store:
        refuse(store, "player", [("gone", "main", (START + 5) * 1000)])
    live.create_topic(partitions=1)
    mentored = play("ann", 2, role="mentor", partner="gone")
    live.produce([play("gone", 1), play("gone", 1, level="x"), mentored, play("gone", 9)])
    if follow:
        bridge = live.start("send", live.url, "--follow")
        live.wait_for(live.events)
        bridge.terminate()
    summary = ended(bridge) if follow else live.do("send", live.url)
    assert "0 sent as dead letters, 2 skipped" in summary
    assert [(event["player"], event["ts"], event.get("partner")) for event in live.events()] == [
        ("ann", START + 2, None),
        ("gone", START + 9, None),
    ]
