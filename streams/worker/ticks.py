"""Ticks: the passing of time, written to the log so that a recovery sees it as the run did."""

import asyncio
import logging
import time
from collections.abc import Callable

from streams.kafka.producer import KAFKA_FAULTS, bounded, new_producer, stop_producer
from streams.kafka.records import tick
from streams.kafka.topics import Topics

log = logging.getLogger(__name__)

QUICK_SECONDS = 0.4
"""Each tick costs its partition a transaction."""


async def append_ticks(
    topics: Topics, seconds: float, own: Callable[[], list[int]], wanted: Callable[[], bool]
) -> None:
    """Until cancelled. A lost or repeated tick does no harm, so they need no transaction.

    The worker's own partitions get one every so many seconds. While the people stage holds a
    summary back to hear from the other partitions, all get one several times a second.
    """
    producer, (_, value, headers) = new_producer(topics), tick()
    due = time.monotonic() + seconds
    try:
        await producer.start()
        while True:
            await asyncio.sleep(min(QUICK_SECONDS, max(due - time.monotonic(), 0)))
            partitions = set(range(topics.partitions)) if wanted() else set()
            if time.monotonic() >= due:
                due = time.monotonic() + seconds
                partitions.update(own())
            sends = [
                producer.send_and_wait(topics.events, value, partition=partition, headers=headers)
                for partition in partitions
            ]
            try:
                if sends:
                    async with bounded():
                        await asyncio.gather(*sends)
            except KAFKA_FAULTS as fault:
                log.warning("Kafka took no tick: %r", fault)
    finally:
        await stop_producer(producer)
