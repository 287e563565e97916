"""The parts of a worker that need no server."""

import asyncio
import re
import time
from types import SimpleNamespace

import orjson
import pytest

from processors.engine import Engine
from schemas import metrics
from schemas.settings import Analysis
from schemas.settings.web import WebSettings
from schemas.tables.sessions import SessionRow
from scripts.deployment import ROOT
from scripts.servers import free_ports
from streams.live import health, producer, records
from streams.live.failures import Failures
from streams.live.inbox import CAPACITY, Batch, Inbox
from streams.live.intake import Intake
from streams.live.seams import TopicFacts
from streams.live.topics import Topics
from tests.driving import at

TOPICS = Topics((), "game", {"game.events": TopicFacts("e", 1), "game.state": TopicFacts("s", 1)})


def record(message, timestamp):
    return SimpleNamespace(offset=0, timestamp=timestamp, **message._asdict())


def test_only_a_header_makes_a_tick_and_ticks_close_sessions():
    intake = Intake(Engine(Analysis()), TOPICS, 0, Failures())

    def session_is_open_after(message, timestamp):
        intake.feed([record(message, timestamp)])
        return [row.open for row in intake.engine.take_rows().get(SessionRow, [])]

    visit = records.Message(None, orjson.dumps({"ts": at(0), "player": "a"}))
    assert session_is_open_after(visit, at(0)) == [True]
    assert session_is_open_after(records.tick()._replace(headers=()), at(31)) == []
    assert session_is_open_after(records.tick(), at(29)) == []
    assert session_is_open_after(records.tick(), at(31)) == [False]


def test_forwards_keep_their_order_and_fit_any_broker():
    sizes = [10, 200_000, 512 * 1024, 512 * 1024, *[300] * 5000]
    events = [records.Misplaced(0, n, n, b"x" * size) for n, size in enumerate(sizes)]
    values = [message.value for message in records.forwards(events, "one")]
    assert [event for value in values for event in records.decode_forward(value)] == events
    assert max(map(len, values)) < 1_000_000
    assert len(values) < 10


def test_an_inbox_asks_again_for_a_lost_batch_and_ignores_stale_ones():
    inbox = Inbox()

    def put(seek, follows, after):
        inbox.put(Batch(0, seek, follows, after, ["a record"], 99))

    inbox.open(10)
    first = inbox.seek
    put(first, 10, 20)
    put(first, 30, 40)
    second = inbox.seek
    assert second.offset == 20
    put(first, 40, 50)
    assert inbox.seek is second
    put(second, 20, 35)
    assert [batch.next for batch in asyncio.run(inbox.take(0))] == [20, 35]

    for n in range(CAPACITY):
        assert not inbox.full
        put(second, 35 + n, 36 + n)
    assert inbox.full


def test_a_step_times_out_by_its_own_waiting_and_not_by_others_work(monkeypatch):
    monkeypatch.setattr(producer, "STEP_SECONDS", 2)

    async def step(blocked, waiting):
        async with producer.bounded():
            await asyncio.sleep(0)
            time.sleep(blocked)
            await asyncio.sleep(waiting)

    asyncio.run(step(blocked=2.1, waiting=0.01))
    with pytest.raises(TimeoutError):
        asyncio.run(step(blocked=0, waiting=60))


def test_workers_on_one_machine_take_the_next_port_on_loopback(monkeypatch):
    monkeypatch.setattr(health, "DEFAULT_PORTS", ports := free_ports(2))
    with health._listen(WebSettings()) as first, health._listen(WebSettings()) as second:
        addresses = [server.socket.getsockname() for server in (first, second)]
    assert addresses == [("127.0.0.1", port) for port in ports]


def test_the_docs_and_the_alerting_rules_name_the_declared_metrics():
    declared = {
        family.name + "_total" * (family.type == "counter")
        for family in metrics.REGISTRY.collect()
        if family.name.startswith("playpulse_")
    }

    def named_in(path):
        return set(re.findall(r"\bplaypulse_\w+", (ROOT / path).read_text()))

    assert named_in("docs/operations.md") == declared
    assert set() < named_in("deploy/prometheus/rules.yml") <= declared
