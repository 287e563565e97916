"""The parts of a worker that need no server."""

import asyncio
import re
import time
from types import SimpleNamespace

import orjson
import pytest

from processors.play.stage import PlayStage
from schemas import metrics
from schemas.settings import Analysis
from schemas.settings.web import WebSettings
from schemas.summaries import CharacterErasure, Envelope, EraseOrder
from schemas.tables.dead_letters import DeadLetter
from schemas.tables.sessions import SessionRow
from scripts.deployment import ROOT
from scripts.servers import free_ports
from streams.kafka import producer, records
from streams.kafka.assignor import Assignor
from streams.kafka.inbox import CAPACITY, Batch, Inbox
from streams.partition.failures import Failures
from streams.partition.play_intake import PlayIntake
from streams.worker import health
from tests.driving import at
from tests.live.memory_log import topics_of


def record(message, timestamp):
    return SimpleNamespace(offset=0, timestamp=timestamp, **message._asdict())


def test_only_a_header_makes_a_tick_and_ticks_close_sessions():
    intake = PlayIntake(PlayStage(Analysis()), topics_of(1), 0, Failures())

    def session_is_open_after(message, timestamp):
        intake.feed([record(message, timestamp)])
        return [row.open for row in intake.stage.take_rows().get(SessionRow, [])]

    visit = records.Message(None, orjson.dumps({"ts": at(0), "player": "a"}))
    assert session_is_open_after(visit, at(0)) == [True]
    assert session_is_open_after(records.tick()._replace(headers=()), at(31)) == []
    assert session_is_open_after(records.tick(), at(29)) == []
    assert session_is_open_after(records.tick(), at(31)) == [False]


@pytest.mark.parametrize(
    "control",
    [
        records.time_mark(at(60), 7),
        records.erase_order(EraseOrder(at(0), accounts=["ann"]), topics_of(1).incarnation),
        records.erase_character(CharacterErasure("main", "a", at(0))),
    ],
)
def test_only_a_header_makes_a_mark_or_an_order(control):
    intake = PlayIntake(PlayStage(Analysis()), topics_of(1), 0, Failures())
    intake.feed([record(control._replace(headers=()), at(60))])
    assert [type(each) for each in intake.stage.take_messages()] == [DeadLetter]
    intake.feed([record(control, at(60))])
    assert [type(each) for each in intake.stage.take_messages()] == [Envelope]


def test_the_people_stage_stays_with_its_worker_which_gets_the_fewest_partitions():
    cluster = SimpleNamespace(partitions_for_topic=lambda topic: {0, 1, 2, 3})
    workers = {name: Assignor("events", "summaries") for name in "abc"}

    def rebalance(names):
        members = {name: workers[name].metadata(["events", "summaries"]) for name in names}
        assigned = workers[names[0]].assign(cluster, members)
        for name in names:
            workers[name].on_assignment(assigned[name])
        return {name: dict(assigned[name].assignment) for name in names}

    every = [0, 1, 2, 3]
    assert rebalance("a") == {"a": {"events": every, "summaries": every}}
    assert rebalance("abc") == {
        "a": {"events": [2], "summaries": every},
        "b": {"events": [0, 3]},
        "c": {"events": [1]},
    }
    assert rebalance("bc") == {"b": {"events": [0, 2]}, "c": {"events": [1, 3], "summaries": every}}


def test_forwards_keep_their_order_and_fit_any_broker():
    sizes = [10, 200_000, 512 * 1024, 512 * 1024, *[300] * 5000]
    events = [records.Source(0, n, n, b"x" * size) for n, size in enumerate(sizes)]
    values = [message.value for message in records.forwards(events, "one")]
    assert [event for value in values for event in records.decode_forward(value)] == events
    assert max(map(len, values)) < 1_000_000
    assert len(values) < 10


def test_an_inbox_asks_again_for_a_lost_batch_and_ignores_stale_ones():
    inbox = Inbox(lambda: None)

    def put(seek, follows, after):
        inbox.put(seek, Batch(follows, after, ["a record"], 99))

    inbox.open(10)
    first = inbox.seek
    put(first, 10, 20)
    put(first, 30, 40)
    second = inbox.seek
    assert second.offset == 20
    put(first, 40, 50)
    assert inbox.seek is second
    put(second, 20, 35)
    assert [batch.next for batch in iter(inbox.pop, None)] == [20, 35]

    for n in range(CAPACITY):
        assert not inbox.full
        put(second, 35 + n, 36 + n)
    assert inbox.full


@pytest.mark.slow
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

    assert named_in("docs/running/operations.md") == declared
    assert set() < named_in("deploy/prometheus/rules.yml") <= declared
