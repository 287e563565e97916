"""A log's records with their times: singly for use, and by columns for keeping."""

from typing import Self

import msgspec

from schemas.errors import Rejected
from schemas.event_header import EventHeader, header_of
from schemas.event_parser import parse_event, time_of
from schemas.owner import Owner, owner_in
from schemas.record_part import Part
from streams.logs.entries import Chunk

RECORD_OVERHEAD = 200
HEADER_BYTES = 300

Fault = tuple[str, str, Owner | None]


class Record(msgspec.Struct, gc=False):
    ts: int
    """Its time or, if it has none that can be read, that of the record before it."""
    log: int
    line: int
    payload: bytes
    raw: bytes | None = None
    fault: Fault | None = None
    """The cause, the detail and the owner, if the reader could make no payload of it."""
    part: Part | None = None
    header: EventHeader | None = None
    """If the payload has been parsed, and is an event."""

    def rejection(self, why: Rejected) -> Rejected:
        """The same, saying whose it is, and which of its record's events."""
        why.owner = why.owner or owner_in(self.payload or self.raw or b"")
        return why if self.part is None else self.part.blame(why)


class Columns(msgspec.Struct, array_like=True):
    """One record or more, as a list for each field, which is cheaper than an object for each."""

    times: list[int]
    logs: list[int]
    lines: list[int]
    payloads: list[bytes]
    raws: list[bytes | None]
    faults: list[Fault | None]
    parts: list[Part | None]
    headers: list[EventHeader | None]

    @classmethod
    def of(cls, records: list[Record]) -> Self:
        return cls(*map(list, zip(*map(msgspec.structs.astuple, records), strict=True)))

    @classmethod
    def timed(cls, chunk: Chunk, log: int, ts: int, *, with_headers: bool = False) -> Self:
        """The chunk's entries and then its unreadable records. `ts` is of the record before."""
        entries, unreadable = chunk.entries, chunk.unreadable
        payloads = [entry.payload for entry in entries]
        headers = [_checked_header(payload) if with_headers else None for payload in payloads]
        times = [
            ts := header.ts if header else time_of(payload) or ts
            for header, payload in zip(headers, payloads, strict=True)
        ]
        faults: list[Fault | None] = [None] * len(entries)
        columns = cls(
            times + [ts] * len(unreadable),
            [log] * (len(entries) + len(unreadable)),
            [entry.line for entry in entries],
            payloads,
            [entry.raw for entry in entries],
            faults,
            [entry.part for entry in entries],
            headers + [None] * len(unreadable),
        )
        for bad in unreadable:
            columns.lines.append(bad.line)
            columns.payloads.append(b"")
            columns.raws.append(bad.raw)
            columns.faults.append((bad.cause, bad.detail, bad.owner))
            columns.parts.append(bad.part)
        return columns

    def records(self) -> list[Record]:
        return list(map(Record, *msgspec.structs.astuple(self)))

    def record(self, place: int) -> Record:
        return Record(*[column[place] for column in msgspec.structs.astuple(self)])

    def part(self, start: int, stop: int) -> Self:
        return type(self)(*[column[start:stop] for column in msgspec.structs.astuple(self)])

    def size(self) -> int:
        """About how many bytes the records take in memory."""
        raws = sum(map(len, filter(None, self.raws)))
        overhead = RECORD_OVERHEAD + HEADER_BYTES * any(self.headers)
        return sum(map(len, self.payloads)) + raws + overhead * len(self.times)


def _checked_header(payload: bytes) -> EventHeader | None:
    try:
        return header_of(parse_event(payload))
    except Rejected:
        return None
