"""The steps of the protocol, each by itself on the real broker."""

import asyncio
import time

import pytest
from aiokafka import AIOKafkaClient, TopicPartition, errors
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.structs import BrokerMetadata
from msgspec.structs import replace

from schemas.settings import Analysis
from scripts.servers import free_ports
from streams.kafka import aiokafka_patches
from streams.kafka.log import KafkaLog
from streams.kafka.producer import Transactions, new_producer
from streams.kafka.reader import open_reader
from streams.kafka.records import Message
from streams.partition.pieces import PIECE_BYTES, Pieces
from streams.partition.recovery import Recovery
from streams.partition.task import Task
from tests.live.checks import commit, load, save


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
        former, rightful = Transactions(topics, "0"), Transactions(topics, "0")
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


def test_a_new_owner_waits_until_every_earlier_commit_can_be_read(live):
    topics = live.topics()
    state, recovery = TopicPartition(topics.state, 0), Recovery(KafkaLog(topics), Analysis())

    async def run():
        former, owner = Transactions(topics, "0"), Transactions(topics, "0")
        async with new_producer(topics, transactional_id=f"{live.prefix}.stranger") as stranger:
            await former.fence()
            held = await recovery.recover(Task.play(topics, 0), former, None, lambda: None)
            await stranger.begin_transaction()
            await stranger.send_and_wait(topics.state, b"open", b"stray", 0)
            held.marker = replace(held.marker, sent=7)
            await held.commit(former, {}, {})
            await owner.fence()
            async with open_reader(topics) as reader:
                # The fence alone leaves the commit hidden.
                assert (await reader.span(state)).stop < held.state_end
            loading = asyncio.create_task(
                recovery.recover(Task.play(topics, 0), owner, None, lambda: None)
            )
            assert not (await asyncio.wait([loading], timeout=1))[0]
            await stranger.abort_transaction()
            assert (await loading).marker.sent == 7
        await asyncio.gather(former.close(), owner.close())

    asyncio.run(run())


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


@pytest.mark.slow
def test_state_loads_after_compaction_has_emptied_a_marker(live, monkeypatch):
    topics = live.topics()
    config = {"cleanup.policy": "compact", "segment.ms": "1", "delete.retention.ms": "0"}
    config["min.cleanable.dirty.ratio"] = "0"
    live.configure("state", config)

    async def fence_an_open_transaction():
        # The marker that aborts it is the last that its producer wrote, so its shell is kept.
        former, fencer = Transactions(topics, "1"), Transactions(topics, "1")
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
            stock = aiokafka_patches._contains_abort_marker
            patch.setattr(PartitionRecords, "_contains_abort_marker", stock)
            try:
                load(topics)
            except errors.KafkaError as error:
                return "did not contain any records" in str(error)

    asyncio.run(fence_an_open_transaction())
    live.wait_for(stock_aiokafka_fails)
    assert load(topics)[0] == {"a": b"new"}


def test_a_client_whose_known_brokers_are_all_gone_asks_those_that_it_was_given(live):
    """After a restart of the whole cluster, a client may have heard of only the first one back."""
    topics = live.topics()

    async def run():
        async with new_producer(topics) as producer:
            gone = BrokerMetadata(7, "127.0.0.1", free_ports(1)[0], None)
            producer.client.cluster._brokers = {7: gone}
            sending = producer.send_and_wait(topics.alerts, b"sent", partition=0)
            await asyncio.wait_for(sending, 15)

    asyncio.run(run())
    assert [record.value for record in live.read("alerts")] == [b"sent"]
