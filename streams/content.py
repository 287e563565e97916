"""What tells one log from another, whatever it is named and however it is packed."""

from operator import attrgetter

import msgspec
from xxhash import xxh3_64_intdigest as digest

from schemas.errors import Rejected
from schemas.event import Event
from schemas.event_parser import parse_event

OPENING_EVENTS = 8


class Record(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    ts: int
    """Its time or, if it has none that can be read, that of the record before it."""
    log: int
    line: int
    payload: bytes
    raw: bytes | None = None
    fault: tuple[str, str] | None = None
    """The cause and the detail, if the reader could make no payload of it."""


_by_line, _payload = attrgetter("line"), attrgetter("payload")


class LastRecord(msgspec.Struct):
    """It may have been half written when the log was read."""

    size: int = 0
    received: int = 0
    mapped: int = 0
    is_event: bool = False

    def begins(self, record: Record) -> bool:
        return digest((record.raw or record.payload)[: self.size]) == self.received


class Content(msgspec.Struct):
    """The digests are sums, so the order doesn't matter."""

    partition: dict[str, str] = {}
    """The same rows are other events under `server=eu/` than under `server=us/`."""
    first: int = 0
    """A hash of the first record, by which a log that has grown is noticed."""
    last_line: int = 0
    received: int = 0
    """A digest of the records as received, with those that the mapping left out."""
    mapped: int = 0
    """A digest of the events that the mapping made of them."""
    last: LastRecord = msgspec.field(default_factory=LastRecord)
    opening: list[int] = []
    """Hashes of the first events. A reject or an event with an id is 0, as neither counts twice."""

    def add(self, records: list[Record]) -> None:
        first, last = min(records, key=_by_line), max(records, key=_by_line)
        self.first = self.first or digest(first.raw or first.payload)
        if last.line >= self.last_line:
            raw = last.raw or last.payload
            self.last_line = last.line
            self.last = LastRecord(
                len(raw), digest(raw), digest(last.payload), _event(last) is not None
            )
        for record in records:
            if len(self.opening) == OPENING_EVENTS:
                break
            if record.payload:
                event = _event(record)
                self.opening.append(0 if event is None or event.id else digest(record.payload))
        raws = [record.raw or record.payload for record in records]
        self.received = sum(map(digest, raws), self.received) % 2**64
        self.mapped = sum(map(digest, map(_payload, records)), self.mapped) % 2**64

    def without_last(self) -> tuple[int, int]:
        """`received` and `mapped`, were the last record not there."""
        return (self.received - self.last.received) % 2**64, (
            self.mapped - self.last.mapped
        ) % 2**64


def _event(record: Record) -> Event | None:
    try:
        return parse_event(record.payload)
    except Rejected:
        return None
