"""Reading one partition's committed records, outside any consumer group."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, TopicPartition

from streams.live.producer import bounded
from streams.live.records import Record
from streams.live.topics import Topics


class Reader:
    def __init__(self, consumer: AIOKafkaConsumer) -> None:
        self._consumer = consumer

    async def span(self, tp: TopicPartition) -> range:
        """The offsets that the partition holds, up to its first open transaction."""
        async with bounded():
            first = await self._consumer.beginning_offsets([tp])
            end = await self._consumer.end_offsets([tp])
        return range(first[tp], end[tp])

    async def read(self, tp: TopicPartition, offsets: range) -> AsyncGenerator[list[Record], None]:
        if not offsets:
            return
        consumer = self._consumer
        consumer.assign([tp])
        consumer.seek(tp, position := offsets.start)
        # Markers and compaction leave gaps, so no record need have the last offset.
        while position < offsets.stop:
            async with bounded():
                records: list[Record] = []
                while not records and await consumer.position(tp) == position:
                    records = (await consumer.getmany(tp, timeout_ms=50)).get(tp, [])
                position = await consumer.position(tp)
            yield [record for record in records if record.offset < offsets.stop]


@asynccontextmanager
async def open_reader(topics: Topics) -> AsyncIterator[Reader]:
    consumer = AIOKafkaConsumer(
        bootstrap_servers=list(topics.brokers),
        client_id="playpulse",
        isolation_level="read_committed",
        auto_offset_reset="none",
        enable_auto_commit=False,
        fetch_max_wait_ms=50,
        max_partition_fetch_bytes=8 << 20,
    )
    try:
        async with bounded():
            await consumer.start()
        yield Reader(consumer)
    finally:
        await consumer.stop()
