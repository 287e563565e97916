"""A former owner's rows can reach the store after the next owner has erased a player in them.

So each erasure is logged before it is carried out, and a worker that has lost a partition without
a checkpoint repeats those of the time since, once its own rows are stored.
"""

import asyncio
import time

import msgspec
from aiokafka import TopicPartition

from schemas.erasure import Erasure
from sinks.blocks import Blocks
from streams.live import records
from streams.live.producer import KAFKA_FAULTS, bounded, new_producer, stop_producer
from streams.live.reader import open_reader
from streams.live.row_buffer import RowBuffer
from streams.live.topics import Topics

RETRY_SECONDS = 2
FINISH_SECONDS = 3

_decode = msgspec.json.Decoder(list[Erasure]).decode


class LateRows:
    def __init__(self, topics: Topics, rows: RowBuffer) -> None:
        self._topics, self._rows = topics, rows
        self._since: dict[int, int] = {}
        self._busy = False

    def expect(self, partition: int, saved: int) -> None:
        """Rows of records from this offset on may still be on their way."""
        self._since[partition] = min(saved, self._since.get(partition, saved))

    async def run(self) -> None:
        """Until cancelled."""
        while True:
            await asyncio.sleep(0.1)
            while self._since:
                self._busy = True
                partition, saved = self._since.popitem()
                try:
                    await self._erase_again(TopicPartition(self._topics.events, partition), saved)
                except KAFKA_FAULTS:
                    self.expect(partition, saved)
                    await asyncio.sleep(RETRY_SECONDS)
            self._busy = False

    async def finish(self) -> None:
        """Give `run` a few seconds more. A stopping worker has no longer."""
        deadline = time.monotonic() + FINISH_SECONDS
        while (self._since or self._busy) and time.monotonic() < deadline:
            await asyncio.sleep(0.05)

    async def _erase_again(self, events: TopicPartition, saved: int) -> None:
        await self._rows.wait(await self._rows.put(Blocks()))
        orders = Blocks()
        async with open_reader(self._topics) as reader:
            start = max(saved, (await reader.span(events)).start)
            async for batch in reader.read(events, range(start, await self._end(events))):
                for note in records.notes(batch, records.ERASURES, self._topics.incarnation):
                    orders.add({Erasure: _decode(note)})
        await self._rows.wait(await self._rows.put(orders))

    async def _end(self, events: TopicPartition) -> int:
        """Found by appending: a reader is told of no offset past an open transaction."""
        producer = new_producer(self._topics)
        _, value, headers = records.no_erasures(self._topics.incarnation)
        try:
            async with bounded():
                await producer.start()
                receipt = await producer.send_and_wait(
                    events.topic, value, partition=events.partition, headers=headers
                )
        finally:
            await stop_producer(producer)
        return int(receipt.offset)
