"""What tells one log from another, whatever it is named and however it is packed."""

from collections.abc import Iterable
from itertools import compress, islice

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
    has_links: bool = False
    """False for one that release 0.1.0 took, whose mappings made no links between ids."""

    def add(self, columns: Columns) -> None:
        lines, payloads = columns.lines, columns.payloads
        first, last = (columns.record(lines.index(line)) for line in (min(lines), max(lines)))
        self.has_links = True
        self.first = self.first or digest(first.raw or first.payload)
        has_parts = any(columns.parts)
        if last.line >= self.last_line:
            # The events of one record count together, in whichever blocks they come.
            for record in columns.records() if has_parts else [last]:
                if record.line == last.line:
                    self._note_last(record)
        for payload in islice(filter(None, payloads), OPENING_EVENTS - len(self.opening)):
            self.opening.append(opening_hash(payload))
        mapped = received = sum(map(digest, payloads))
        if any(columns.raws):
            pairs: Iterable[tuple[bytes | None, bytes]] = zip(columns.raws, payloads, strict=True)
            if has_parts:
                pairs = compress(pairs, (part is None or part.first for part in columns.parts))
            received = sum([digest(raw or payload) for raw, payload in pairs])
        self.received = (self.received + received) % 2**64
        self.mapped = (self.mapped + mapped) % 2**64

    def extend(self, later: "Content") -> None:
        """Add the part of the log that follows."""
        self.has_links |= later.has_links
        self.first = self.first or later.first
        if later.last_line > self.last_line:
            self.last_line, self.last = later.last_line, later.last
        self.opening = (self.opening + later.opening)[:OPENING_EVENTS]
        self.received = (self.received + later.received) % 2**64
        self.mapped = (self.mapped + later.mapped) % 2**64

    def _note_last(self, record: Record) -> None:
        if record.part is None or record.line > self.last_line:
            raw = record.raw or record.payload
            self.last_line, self.last = record.line, LastRecord(len(raw), digest(raw))
        self.last.mapped = (self.last.mapped + digest(record.payload)) % 2**64
        self.last.is_event |= _event(record.payload) is not None

    def without_last(self) -> tuple[int, int]:
        """`received` and `mapped`, were the last record not there."""
        return (self.received - self.last.received) % 2**64, (
            self.mapped - self.last.mapped
        ) % 2**64


def opening_hash(payload: bytes) -> int:
    event = _event(payload)
    return 0 if event is None or event.id else digest(payload)


def _event(payload: bytes) -> Event | None:
    try:
        return parse_event(payload)
    except Rejected:
        return None
