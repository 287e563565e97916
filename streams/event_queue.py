"""Events on their way to the events topic, those of each key in order on its partition."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec
from aiokafka import AIOKafkaProducer

from processors.time_marks import LogClock, time_mark
from schemas.errors import Rejected
from schemas.event import Event
from schemas.tables.dead_letters import dead_letter
from schemas.wall_clock import now_millis
from sinks.erased_letters import screen
from sinks.erasure_list import ErasureList
from streams.kafka import records
from streams.kafka.producer import (
    batches,
)
from streams.kafka.records import Message, partition_of, unreadable
from streams.kafka.topics import Topics

NUMBERS_A_MILLISECOND = 1_000_000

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
            if mentions := self._erased.mentions(event):
                payload = msgspec.json.encode(_fields(payload) | dict.fromkeys(mentions))
        key = self._key_of(event)
        message = Message(key.encode(), payload, self._before(event))
        self._waiting[partition_of(key, self._partitions)].append(message)
        self.sent.events += 1
        return True

    def reject(self, raw: bytes, origin: str, why: Rejected) -> bool:
        """A worker will make it a dead letter. False if it was left out."""
        if self._erased is not None:
            kept = screen(dead_letter("", origin, now_millis(), why, raw), self._erased)
            if kept is None:
                self.sent.skipped += 1
                return False
            raw, why.owner = kept.raw, kept.owner()
        self._waiting[0].append(unreadable(raw, origin, why))
        self.sent.count_reject(origin, why)
        return True

    def take(self) -> dict[int, list[Message]]:
        """The waiting messages, by partition."""
        waiting, self._waiting = self._waiting, defaultdict(list)
        return waiting

    def _before(self, event: Event) -> records.Headers:
        """Queue what must go before an event, and return the event's headers."""
        return ()


class NumberedQueue(Queue):
    """For a log. Its numbers and time marks make the workers give what a replay of it would."""

    def __init__(self, topics: Topics, erased: ErasureList | None, began: int) -> None:
        super().__init__(topics, erased)
        # So that those of a later log are higher.
        self._number = began * NUMBERS_A_MILLISECOND
        self._clock = LogClock()

    def take(self) -> dict[int, list[Message]]:
        """A last mark tells each partition that it has all of this chunk."""
        self._mark(0)
        return super().take()

    def _before(self, event: Event) -> records.Headers:
        if moment := time_mark(self._clock, event):
            self._mark(moment)
        self._number += 1
        return records.numbered(self._number)

    def _mark(self, moment: int) -> None:
        self._number += 1
        mark = records.time_mark(moment, self._number)
        for partition in range(self._partitions):
            self._waiting[partition].append(mark)


async def publish(
    producer: AIOKafkaProducer, topic: str, messages: Mapping[int, list[Message]]
) -> None:
    """Return once Kafka has acknowledged them all."""
    receipts = [
        await producer.send_batch(batch, topic, partition=partition)
        for partition, waiting in messages.items()
        for batch in batches(producer.create_batch, waiting)
    ]
    await asyncio.gather(*receipts)
