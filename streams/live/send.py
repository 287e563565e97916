"""Publishing logs to the events topic, the events of each key in order on its partition."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import msgspec
from aiokafka import AIOKafkaProducer

from schemas.errors import PlaypulseError, Rejected
from schemas.event import Event
from schemas.event_parser import check_not_ahead, parse_event
from schemas.wall_clock import now_millis
from sinks.erasure import ErasureList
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
from streams.ordering import Spool
from streams.records import Record

ROUND_RECORDS = 4_000
LONGEST_PAUSE_SECONDS = 60
PATIENCE_SECONDS = 60
"""Long enough for a broker to restart, since a send that gives up can't be resumed."""

_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


@dataclass
class Sent:
    events: int = 0
    skipped: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    """By cause."""
    examples: dict[str, str] = field(default_factory=dict)

    def count_reject(self, origin: str, why: Rejected) -> None:
        self.rejected[why.cause] += 1
        self.examples.setdefault(why.cause, f"{origin}: {why}")

    def add(self, more: "Sent") -> None:
        self.events += more.events
        self.skipped += more.skipped
        self.rejected += more.rejected
        self.examples = more.examples | self.examples

    def summary(self, topics: Topics, rejects: str = "sent as dead letters") -> str:
        rejected = self.rejected.total()
        return (
            f"{self.events + rejected + self.skipped:,} read: {self.events:,} sent to "
            f"{topics.events}, {rejected:,} {rejects}, {self.skipped:,} skipped"
        )

    def causes(self) -> str:
        return "".join(
            f"\n\n{count:,} rejected: {cause}\n  {self.examples[cause]}"
            for cause, count in self.rejected.most_common()
        )


class Queue:
    """Messages that wait to go to the events topic, and a count of all that were added.

    Whatever would bring an erased player back is left out, and counted as skipped.
    """

    def __init__(self, topics: Topics, erased: ErasureList | None = None) -> None:
        self._erased = erased or None
        self.sent = Sent()
        self._key_of, self._partitions = topics.key_of, topics.partitions
        self._waiting: defaultdict[int, list[Message]] = defaultdict(list)

    def add(self, event: Event, payload: bytes) -> bool:
        """False if the event was left out."""
        if self._erased is not None:
            if self._erased.covers(event):
                self.sent.skipped += 1
                return False
            if self._erased.covers_partner(event):
                payload = msgspec.json.encode(_fields(payload) | {"partner": None})
        key = self._key_of(event)
        self._waiting[partition_of(key, self._partitions)].append(Message(key.encode(), payload))
        self.sent.events += 1
        return True

    def reject(self, raw: bytes, origin: str, why: Rejected) -> bool:
        """A worker will make it a dead letter. False if it was left out."""
        if self._erased is not None and self._erased.mentions(raw):
            self.sent.skipped += 1
            return False
        self._waiting[0].append(unreadable(raw, origin, why))
        self.sent.count_reject(origin, why)
        return True

    def take(self) -> dict[int, list[Message]]:
        """The waiting messages, by partition."""
        waiting, self._waiting = self._waiting, defaultdict(list)
        return waiting


async def publish(
    producer: AIOKafkaProducer, topic: str, messages: Mapping[int, list[Message]]
) -> None:
    """Return once Kafka has acknowledged them all."""
    receipts = [
        await producer.send_batch(batch, topic, partition=partition)
        for partition, waiting in messages.items()
        for batch in batches(producer, waiting)
    ]
    await asyncio.gather(*receipts)


def nothing_usable(example: str) -> PlaypulseError:
    return PlaypulseError(
        f"every record was rejected, so none was sent; for example {example}. "
        "Is a --mapping missing?"
    )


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
        raise nothing_usable(example)


async def send(
    spool: Spool,
    topics: Topics,
    speed: float | None,
    report: Callable[[float], None],
    erased: ErasureList | None = None,
) -> Sent:
    """Return once Kafka has acknowledged every record."""
    asyncio.get_running_loop().set_exception_handler(ignore_kafka_faults)
    producer, queue = new_producer(topics, enable_idempotence=True), Queue(topics, erased)
    pace = _Pace(speed) if speed else None
    total, acknowledged = sum(log.records for log in spool.logs), 0

    async def flush(records: int) -> None:
        nonlocal acknowledged
        async with asyncio.timeout(PATIENCE_SECONDS):
            await publish(producer, topics.events, queue.take())
        acknowledged = records
        report(records / (total or 1))

    try:
        async with bounded():
            await producer.start()
        for before, record in enumerate(spool.records()):
            if before % ROUND_RECORDS == 0:
                await flush(before)
            try:
                event = _event_of(record)
                if pace and (due := pace.due(event.ts)) > time.monotonic():
                    await flush(before)
                    await asyncio.sleep(due - time.monotonic())
                # A worker would find this too, but its dead letter would hold the mapped bytes.
                check_not_ahead(event.ts, now_millis())
                queue.add(event, record.payload)
            except Rejected as why:
                queue.reject(record.raw or record.payload, _origin(spool, record), why)
        await flush(total)
    except KAFKA_FAULTS as fault:
        raise PlaypulseError(
            f"Kafka stopped taking records ({fault!r}) after at least {acknowledged:,} "
            f"of {total:,}. If they are sent again, events without an `id` will count twice"
        ) from None
    finally:
        await stop_producer(producer)
    queue.sent.skipped += sum(log.skipped for log in spool.logs)
    return queue.sent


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
