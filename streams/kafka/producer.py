"""Writing to Kafka in batches, and in transactions that are bounded in time."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import groupby
from typing import Any, TypeAlias

from aiokafka import AIOKafkaProducer, TopicPartition, errors
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.record.default_records import DefaultRecordBatch

from schemas import metrics
from streams.kafka.records import Message
from streams.kafka.topics import Topics

STEP_SECONDS = 15
STOP_SECONDS = 1
BATCH_BYTES = 512 * 1024

KAFKA_FAULTS = (errors.KafkaError, TimeoutError)

Outgoing: TypeAlias = Message | BatchBuilder
"""A message, or many that are packed already."""
Messages = Mapping[TopicPartition, Sequence[Outgoing]]


@asynccontextmanager
async def bounded() -> AsyncIterator[Callable[[], None]]:
    """Raise TimeoutError after STEP_SECONDS of waiting. The function given starts them again.

    Time in which another partition's work held the event loop counts as one second at most.
    """
    waited = 0

    def renew() -> None:
        nonlocal waited
        waited = 0

    async def count() -> None:
        nonlocal waited
        while waited < STEP_SECONDS:
            await asyncio.sleep(1)
            waited += 1
        timeout.reschedule(asyncio.get_running_loop().time())

    async with asyncio.timeout(None) as timeout:
        counting = asyncio.create_task(count())
        try:
            yield renew
        finally:
            counting.cancel()


def new_producer(topics: Topics, **options: Any) -> AIOKafkaProducer:
    return AIOKafkaProducer(
        **topics.cluster.options(),
        acks="all",
        max_batch_size=BATCH_BYTES,
        retry_backoff_ms=10,
        **options,
    )


async def stop_producer(producer: AIOKafkaProducer) -> None:
    """Unbounded, this would wait for as long as the broker is down."""
    with suppress(*KAFKA_FAULTS):
        await asyncio.wait_for(producer.stop(), STOP_SECONDS)
    await producer.client.close()


async def end_other_tasks() -> None:
    """Closing a loop cancels each task once and waits, but aiokafka's can miss a cancellation."""
    while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=0.1)


def ignore_kafka_faults(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A producer's fault is raised once. asyncio would log it again for each send that it ends."""
    if not isinstance(context.get("exception"), errors.KafkaError):
        loop.default_exception_handler(context)


def batches(
    new_batch: Callable[[], BatchBuilder], messages: Iterable[Outgoing]
) -> Iterator[BatchBuilder]:
    """Pack the messages for `send_batch`, which costs far less than a `send` for each."""
    for kind, run in groupby(messages, type):
        if kind is BatchBuilder:
            yield from run
            continue
        batch = new_batch()
        for key, value, headers in run:
            # An empty batch takes a message of any size.
            while batch.append(timestamp=None, key=key, value=value, headers=[*headers]) is None:
                yield batch
                batch = new_batch()
        yield batch


class Transactions:
    """One writer's transactional producer. After a fault it is only fit to be closed."""

    def __init__(self, topics: Topics, writer: str) -> None:
        self._group = topics.prefix
        self._producer = new_producer(
            topics, transactional_id=f"{topics.prefix}.{writer}", transaction_timeout_ms=120_000
        )

    async def fence(self) -> None:
        """End the former owner's open transaction, and refuse it any other."""
        async with bounded():
            await self._producer.start()

    def pack(self, messages: Iterable[Message]) -> list[Outgoing]:
        """Done ahead, this keeps a large commit short.

        Only checkpoints are compressed, since the game's own consumers may lack the codec.
        """
        zstd = DefaultRecordBatch.CODEC_ZSTD
        new_batch = partial(BatchBuilder, BATCH_BYTES, zstd, is_transactional=True)
        return list(batches(new_batch, messages))

    async def commit(
        self, outbox: Messages, offsets: Mapping[TopicPartition, int]
    ) -> dict[TopicPartition, int]:
        """Write all or nothing, and return the offset after the last record in each partition."""
        try:
            with metrics.TRANSACTION_SECONDS.time():
                return await self._commit(outbox, offsets)
        except (AssertionError, errors.IllegalOperation) as error:
            # How aiokafka answers once a fault has ended the transaction in the background.
            raise errors.KafkaError(f"the transaction had failed: {error}") from error

    async def _commit(
        self, outbox: Messages, offsets: Mapping[TopicPartition, int]
    ) -> dict[TopicPartition, int]:
        producer, sent = self._producer, []
        # The bound is on each step, since a checkpoint of any size must be able to finish.
        async with bounded() as renew:
            await producer.begin_transaction()
            for tp, messages in outbox.items():
                for batch in batches(producer.create_batch, messages):
                    receipt = await producer.send_batch(batch, tp.topic, partition=tp.partition)
                    sent.append((tp, batch.record_count(), receipt))
                    renew()
            if offsets:
                await producer.send_offsets_to_transaction(offsets, self._group)
            # aiokafka would commit although a send had failed.
            ends = {tp: (await receipt).offset + count for tp, count, receipt in sent}
            await producer.commit_transaction()
        return ends

    async def close(self) -> None:
        await stop_producer(self._producer)
