"""The steps of the protocol, each by itself on the real broker."""

import asyncio
import time

import pytest
from aiokafka import AIOKafkaClient, TopicPartition, errors
from aiokafka.consumer.fetcher import PartitionRecords

from streams.live import seams
from streams.live.producer import Transactions
from streams.live.reader import open_reader
from streams.live.records import Message
from streams.live.saved_state import PIECE_BYTES, Mark, Pieces, SavedState
from tests.live.checks import commit


def save(topics, pieces, changes):
    state = [*pieces.cut(changes), Mark(0, 0, "", "", 1).sealed(pieces).message()]
    commit(topics, {TopicPartition(topics.state, 0): state})


def load(topics):
    async def run():
        state, found = TopicPartition(topics.state, 0), SavedState()
        async with open_reader(topics) as reader:
            async for records in reader.read(state, await reader.span(state)):
                found.read(records)
        return found.take()[1:]

    return asyncio.run(run())


def test_a_transaction_with_one_failed_send_commits_nothing(live):
    topics = live.topics()
    alerts, state = TopicPartition(topics.alerts, 0), TopicPartition(topics.state, 0)
    with pytest.raises(errors.MessageSizeTooLargeError):
        commit(topics, {alerts: [Message(None, b"x" * 2_000_000)], state: [Message(b"0:a", b"1")]})
    save(topics, Pieces(), {"b": b"2"})
    assert load(topics)[0] == {"b": b"2"}


def test_a_fenced_owner_commits_nothing_more(live):
    topics = live.topics()
    alerts = TopicPartition(topics.alerts, 0)

    async def run():
        former, rightful = Transactions(topics, 0), Transactions(topics, 0)
        await former.fence()
        await former.commit({alerts: [Message(None, b"before")]}, {})
        await rightful.fence()
        for _ in range(2):
            with pytest.raises(errors.KafkaError):
                await former.commit({alerts: [Message(None, b"zombie")]}, {})
        await rightful.commit({alerts: [Message(None, b"after")]}, {})
        await former.close()
        await rightful.close()

    asyncio.run(run())
    assert [record.value for record in live.read("alerts")] == [b"before", b"after"]


def test_a_reader_that_closes_while_fetches_fail_does_not_cancel_its_task(live, monkeypatch):
    topics = live.topics()
    save(topics, Pieces(), {"a": b"1"})

    async def run():
        state, failed = TopicPartition(topics.state, 0), asyncio.Event()

        async def refuse(*arguments, **options):
            failed.set()
            raise errors.KafkaConnectionError

        async with open_reader(topics) as reader:
            async for _ in reader.read(state, await reader.span(state)):
                pass
            monkeypatch.setattr(AIOKafkaClient, "send", refuse)
            await failed.wait()
        return "closed"

    assert asyncio.run(run()) == "closed"


def test_state_of_any_size_grows_shrinks_and_goes(live):
    topics = live.topics()
    large = bytes(range(256)) * 9_000
    small = {f"player {n}": b"%d" % n for n in range(20_000)}
    state = {"model": large, "0:model": b"another", "gone": large, "empty": b"", **small}
    state["one whole piece"] = b"w" * PIECE_BYTES
    save(topics, Pieces(), state)
    found, pieces = load(topics)
    assert found == state
    assert max(len(record.value) for record in live.read("state")) <= 512 * 1024

    # Another owner, which knows of the pieces only from its load.
    save(topics, pieces, {"model": b"m" * 600_000, "gone": None, "player 7": None})
    del state["gone"], state["player 7"]
    assert load(topics)[0] == state | {"model": b"m" * 600_000}
    newest = {record.key: record.value for record in live.read("state")}
    assert sum(value is not None for value in newest.values()) == len(state) + 2


def test_state_loads_after_compaction_has_emptied_a_marker(live, monkeypatch):
    topics = live.topics()
    config = {"cleanup.policy": "compact", "segment.ms": "1", "delete.retention.ms": "0"}
    config["min.cleanable.dirty.ratio"] = "0"
    live.configure("state", config)

    async def fence_an_open_transaction():
        # The marker that aborts it is the last that its producer wrote, so its shell is kept.
        former, fencer = Transactions(topics, 1), Transactions(topics, 1)
        await former.fence()
        with pytest.raises(errors.MessageSizeTooLargeError):
            state = [Message(b"0:a", b"old"), Message(b"0:b", b"x" * 2_000_000)]
            await former.commit({TopicPartition(topics.state, 0): state}, {})
        await fencer.fence()
        await former.close()
        await fencer.close()

    def stock_aiokafka_fails():
        save(topics, Pieces(), {"a": b"new"})
        time.sleep(0.3)
        with monkeypatch.context() as patch:
            patch.setattr(PartitionRecords, "_contains_abort_marker", seams._contains_abort_marker)
            try:
                load(topics)
            except errors.KafkaError as error:
                return "did not contain any records" in str(error)

    asyncio.run(fence_an_open_transaction())
    live.wait_for(stock_aiokafka_fails)
    assert load(topics)[0] == {"a": b"new"}
