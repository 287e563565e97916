"""What tells one log from another, whatever it is named and however it is packed."""

from itertools import islice

import msgspec
from xxhash import xxh3_64_intdigest as digest

from schemas.errors import Rejected
from schemas.event import Event
from schemas.event_parser import parse_event
from streams.records import Columns, Record

OPENING_EVENTS = 8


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

    def add(self, columns: Columns) -> None:
        lines, payloads = columns.lines, columns.payloads
        first, last = (columns.record(lines.index(line)) for line in (min(lines), max(lines)))
        self.first = self.first or digest(first.raw or first.payload)
        if last.line >= self.last_line:
            raw = last.raw or last.payload
            self.last_line = last.line
            self.last = LastRecord(
                len(raw), digest(raw), digest(last.payload), _event(last.payload) is not None
            )
        for payload in islice(filter(None, payloads), OPENING_EVENTS - len(self.opening)):
            event = _event(payload)
            self.opening.append(0 if event is None or event.id else digest(payload))
        mapped = received = sum(map(digest, payloads))
        if any(columns.raws):
            pairs = zip(columns.raws, payloads, strict=True)
            received = sum([digest(raw or payload) for raw, payload in pairs])
        self.received = (self.received + received) % 2**64
        self.mapped = (self.mapped + mapped) % 2**64

    def without_last(self) -> tuple[int, int]:
        """`received` and `mapped`, were the last record not there."""
        return (self.received - self.last.received) % 2**64, (
            self.mapped - self.last.mapped
        ) % 2**64


def _event(payload: bytes) -> Event | None:
    try:
        return parse_event(payload)
    except Rejected:
        return None
