"""Ticks: the passing of time, written to the log so that a recovery sees it as the run did."""

import asyncio
import logging
from collections.abc import Callable

from streams.live.producer import KAFKA_FAULTS, bounded, new_producer, stop_producer
from streams.live.records import tick
from streams.live.topics import Topics

log = logging.getLogger(__name__)


async def append_ticks(topics: Topics, seconds: float, partitions: Callable[[], list[int]]) -> None:
    """Until cancelled. A lost or repeated tick does no harm, so they need no transaction."""
    producer, (_, value, headers) = new_producer(topics), tick()
    try:
        await producer.start()
        while True:
            await asyncio.sleep(seconds)
            sends = [
                producer.send_and_wait(topics.events, value, partition=partition, headers=headers)
                for partition in partitions()
            ]
            try:
                async with bounded():
                    await asyncio.gather(*sends)
            except KAFKA_FAULTS as fault:
                log.warning("Kafka took no tick: %r", fault)
    finally:
        await stop_producer(producer)
