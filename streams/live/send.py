"""Publishing logs to the events topic, each world's events in order on its own partition."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from aiokafka import AIOKafkaProducer

from schemas.errors import PlaypulseError, Rejected
from schemas.event import Event
from schemas.event_parser import parse_event
from streams.live.producer import (
    KAFKA_FAULTS,
    batches,
    bounded,
    ignore_kafka_faults,
    new_producer,
    stop_producer,
)
from streams.live.records import Message, partition_of, unreadable
from streams.live.topics import Topics
from streams.ordering import Record, Spool

ROUND_RECORDS = 4_000
LONGEST_PAUSE_SECONDS = 60
PATIENCE_SECONDS = 60
"""Long enough for a broker to restart, since a send that gives up can't be resumed."""


@dataclass
class Sent:
    events: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    """Records sent to become dead letters, by cause."""
    examples: dict[str, str] = field(default_factory=dict)


def require_an_event(spool: Spool) -> None:
    """A wrong mapping must not fill the topic with dead letters."""
    example = None
    for record in spool.records():
        try:
            _event_of(record)
            return
        except Rejected as why:
            example = example or f"{_origin(spool, record)}: {why}"
    if example:
        raise PlaypulseError(
            f"every record was rejected, so none was sent; for example {example}. "
            "Is a --mapping missing?"
        )


async def send(
    spool: Spool, topics: Topics, speed: float | None, report: Callable[[float], None]
) -> Sent:
    """Return once Kafka has acknowledged every record."""
    asyncio.get_running_loop().set_exception_handler(ignore_kafka_faults)
    publisher = _Publisher(new_producer(topics, enable_idempotence=True), topics.events)
    sent, pace = Sent(), _Pace(speed) if speed else None
    total, partitions = sum(log.records for log in spool.logs), topics.partitions
    try:
        async with bounded():
            await publisher.producer.start()
        for number, record in enumerate(spool.records(), 1):
            try:
                event = _event_of(record)
            except Rejected as why:
                origin = _origin(spool, record)
                sent.rejected[why.cause] += 1
                sent.examples.setdefault(why.cause, f"{origin}: {why}")
                message = unreadable(record.raw or record.payload, origin, why)
                publisher.queued[0].append(message)
            else:
                if pace and (due := pace.due(event.ts)) > time.monotonic():
                    await publisher.flush()
                    report(number / total)
                    await asyncio.sleep(due - time.monotonic())
                message = Message(event.server.encode(), record.payload)
                publisher.queued[partition_of(event.server, partitions)].append(message)
                sent.events += 1
            if number % ROUND_RECORDS == 0:
                await publisher.flush()
                report(number / total)
        await publisher.flush()
    except KAFKA_FAULTS as fault:
        raise PlaypulseError(
            f"Kafka stopped taking records ({fault!r}) after at least {publisher.acknowledged:,} "
            f"of {total:,}. If they are sent again, events without an `id` will count twice"
        ) from None
    finally:
        await stop_producer(publisher.producer)
    return sent


class _Publisher:
    def __init__(self, producer: AIOKafkaProducer, topic: str) -> None:
        self.producer = producer
        self.queued: defaultdict[int, list[Message]] = defaultdict(list)
        self.acknowledged = 0
        self._topic = topic

    async def flush(self) -> None:
        receipts: list[Any] = []
        async with asyncio.timeout(PATIENCE_SECONDS):
            for partition, messages in self.queued.items():
                for batch in batches(self.producer, messages):
                    receipt = await self.producer.send_batch(
                        batch, self._topic, partition=partition
                    )
                    receipts.append(receipt)
            await asyncio.gather(*receipts)
        self.acknowledged += sum(map(len, self.queued.values()))
        self.queued.clear()


class _Pace:
    """When each event is due. Long pauses are cut, so that one wrong date can't halt the rest."""

    def __init__(self, speed: float) -> None:
        self._speed = speed
        self._newest: int | None = None
        self._due = time.monotonic()

    def due(self, ts: int) -> float:
        if self._newest is not None and ts > self._newest:
            self._due += min((ts - self._newest) / 1000 / self._speed, LONGEST_PAUSE_SECONDS)
        self._newest = max(ts, self._newest or ts)
        return self._due


def _event_of(record: Record) -> Event:
    if record.fault is not None:
        raise Rejected(*record.fault)
    return parse_event(record.payload)


def _origin(spool: Spool, record: Record) -> str:
    return f"{spool.logs[record.log].name}:{record.line}"
