"""What a worker makes of each kind of record."""

import asyncio
import base64

import orjson
import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from schemas.time import MINUTE
from tests.driving import Run
from tests.live.checks import (
    MANY_ALERTS,
    assert_equals_the_topic_as_logged,
    count,
    event,
    messages,
    produce,
    succeed,
    write_log,
)


@pytest.mark.slow
def test_unusable_records_become_dead_letters_and_the_rest_go_on(live, tmp_path):
    live.settings.append("kafka.partitions=1")
    unusable = [b"\xff\x00 not JSON", b"", b'{"ts": 1}', b"x" * 900_000, event("guest")]
    produce(live, [event("first"), *unusable])
    produce(live, [None], key=b"a tombstone")
    produce(live, [b"{"], headers=[("playpulse", b"settings")])
    produce(live, [event("traced")], headers=[("traceparent", b"00")])
    table = tmp_path / "log.csv"
    table.write_bytes(b"ts,player\n2026-03-01T20:00:00Z,last\nyesterday,someone\n")
    succeed(live, "send", table)

    worker = live.start_worker()
    live.wait_until_saved()
    assert worker.stop() == 0

    players = live.query("SELECT player FROM events ORDER BY version")
    assert players == [(b"first",), (b"traced",), (b"last",)]
    letters = messages(live, "dead-letters")
    raws = [*unusable, b"", b"{", b"yesterday,someone"]
    assert [base64.b64decode(letter["raw_base64"]) for letter in letters] == [
        raw[: 512 * 1024] for raw in raws
    ]
    assert letters[0]["origin"] == f"{live.prefix}.events:0:1"
    assert letters[3]["truncated"]
    assert f"{table}:3" in letters[-1]["reason"]
    assert sorted(raw for (raw,) in live.query("SELECT raw FROM dead_letters")) == sorted(raws)


@pytest.mark.slow
def test_committed_events_count_however_compressed_and_whatever_the_groups_offset(live):
    live.settings.append("kafka.partitions=1")
    topics = live.topics()

    async def prepare():
        options = {"bootstrap_servers": live.broker}
        async with AIOKafkaProducer(transactional_id=live.prefix, **options) as game:
            for player, end in (
                ("aborted", game.abort_transaction),
                ("a", game.commit_transaction),
            ):
                await game.begin_transaction()
                await game.send_and_wait(topics.events, event(player))
                await end()
        async with AIOKafkaConsumer(group_id=live.prefix, **options) as meddler:
            meddler.assign([events := TopicPartition(topics.events, 0)])
            await meddler.commit({events: 4})

    asyncio.run(prepare())
    codecs = ["gzip", "lz4", "snappy", "zstd"]
    for codec in codecs:
        produce(live, [event(codec, name="n" * 500)], compression=codec)
    worker = live.start_worker()
    live.wait_for(worker.ready)
    live.wait_until_saved()
    players = live.query("SELECT player FROM events ORDER BY version")
    assert [player.decode() for (player,) in players] == ["a", *codecs]


@pytest.mark.slow
def test_history_and_a_backlog_message_nobody(live, game, tmp_path):
    lines = [line for line in game if b'"ashfall"' in line]
    live.settings += [*MANY_ALERTS, "kafka.partitions=1"]
    succeed(live, "send", write_log(tmp_path / "log.jsonl", lines))
    appended = live.read("events")[-1].timestamp

    # This expiry makes history of all alerts but the last, which expires as the log is sent.
    history = Run(*MANY_ALERTS, "alerts.expiry_minutes=1").feed(lines, received=appended)
    last = max(alert["at"] for alert in history.rows("alerts"))
    worker = live.start_worker("--set", f"alerts.expiry_minutes={(appended + 1 - last) / MINUTE}")
    live.wait_until_saved()

    statuses = dict(live.query("SELECT status, count() FROM alerts GROUP BY status"))
    assert statuses[b"expired"] > 50
    assert worker.metric("playpulse_alerts_total", outcome="expired") == statuses[b"raised"] > 0
    assert live.read("alerts") == []


@pytest.mark.slow
def test_settings_change_at_a_record_in_the_log(live):
    live.settings.append("kafka.partitions=1")
    hour_ago = orjson.loads(event("a"))["ts"] - 3600

    for player, idle_minutes in (("a", 5), ("b", 20)):
        visits = [event(player, ts=hour_ago + minute * 60) for minute in (0, 10)]
        if player == "a":
            produce(live, visits)  # Before any worker has appended its settings.
        worker = live.start_worker("--set", f"sessions.idle_minutes={idle_minutes}")
        live.wait_for(worker.ready)
        if player != "a":
            produce(live, visits)
        live.wait_until_saved()
        assert worker.stop() == 0

    sessions = dict(live.query("SELECT player, count() FROM sessions GROUP BY player"))
    assert sessions == {b"a": 2, b"b": 1}
    kinds = [dict(record.headers).get("playpulse") for record in live.read("events")]
    assert kinds.count(b"settings") == 2
    assert kinds.count(b"tick") >= 2
    assert count(live, "events") == 4
    assert_equals_the_topic_as_logged(live)
