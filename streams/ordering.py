"""Putting the records of several logs in time order, stably and in bounded memory."""

import heapq
import itertools
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Self

import msgspec

from schemas.errors import PlaypulseError
from schemas.event_parser import time_of
from streams.content import Content
from streams.content import Record as Record
from streams.logs.entries import Chunk, Log
from streams.logs.partitions import partition_of

SORT_BYTES = 24 << 20
BLOCK_BYTES = 128 << 10
RECORD_OVERHEAD = 200
MERGE_WIDTH = 64


Run = list[tuple[int, int]]
"""The offsets and sizes of blocks whose records are in order."""

_by_time = attrgetter("ts")
_decode_block = msgspec.msgpack.Decoder(list[Record]).decode


@dataclass
class SpooledLog:
    name: str
    records: int = 0
    skipped: int = 0
    content: Content = field(default_factory=Content)
    runs: list[Run] = field(default_factory=list)
    aside: Run = field(default_factory=list)
    """Records that are part of its content, but are not to be used."""

    @property
    def digest(self) -> str:
        return f"{self.content.received:016x}"

    @property
    def key(self) -> str:
        """Tells it from the other logs of a run, also when the run is resumed."""
        return f"{self.digest}{self.content.mapped:016x}"


def to_records(chunk: Chunk, log: int, ts: int = 0) -> list[Record]:
    records = [
        Record(ts := time_of(entry.payload) or ts, log, entry.line, entry.payload, entry.raw)
        for entry in chunk.entries
    ]
    if chunk.unreadable:
        records += [
            Record(ts, log, bad.line, b"", bad.raw, (bad.cause, bad.detail))
            for bad in chunk.unreadable
        ]
    return records


class Spool:
    """Holds logs in a temporary file. A log that can't be read fails before any record is used."""

    def __init__(self, *, as_logged: bool = False) -> None:
        self.logs: list[SpooledLog] = []
        self.as_logged = as_logged
        self._file = tempfile.TemporaryFile(prefix="playpulse-")  # noqa: SIM115

    def add(self, log: Log, progress: Callable[[float | None], None] | None = None) -> SpooledLog:
        spooled = SpooledLog(log.name, content=Content(partition_of(log.name)))
        held: list[Record] = []
        size = last = newest = 0

        def spill() -> None:
            nonlocal size, newest
            if not self.as_logged:
                held.sort(key=_by_time)
            # A log that is in order already stays one run, and needs no merging.
            if not spooled.runs or (held[0].ts < newest and not self.as_logged):
                spooled.runs.append([])
            spooled.runs[-1] += self._write(held, size // len(held))
            newest, size = held[-1].ts, 0
            held.clear()

        for chunk in log.chunks():
            spooled.skipped += chunk.skipped
            records = to_records(chunk, len(self.logs), last)
            filtered = [Record(0, 0, entry.line, b"", entry.raw) for entry in chunk.filtered]
            if records or filtered:
                spooled.content.add(records + filtered)
            if filtered:
                spooled.aside += self._write(filtered, 1024)
            if records:
                spooled.records += len(records)
                last = records[-1].ts
                held += records
                size += sum([len(r.payload) + len(r.raw or b"") + RECORD_OVERHEAD for r in records])
            if size >= SORT_BYTES:
                spill()
            if progress is not None:
                progress(chunk.progress)
        if held:
            spill()
        self.logs.append(spooled)
        return spooled

    def records(self, logs: Iterable[SpooledLog] | None = None) -> Iterator[Record]:
        """The records of these logs, or of all. Equal times keep the order of logs and lines."""
        runs = [run for log in (self.logs if logs is None else logs) for run in log.runs]
        if self.as_logged:
            return itertools.chain.from_iterable(map(self._read, runs))
        while len(runs) > MERGE_WIDTH:
            groups = [runs[at : at + MERGE_WIDTH] for at in range(0, len(runs), MERGE_WIDTH)]
            runs = [self._write(self._merge(group), 1024) for group in groups]
        return self._merge(runs)

    def content_until(self, log: SpooledLog, line: int) -> Content:
        """What the log's content was when it ended at this line."""
        content = Content()
        for block in self._blocks(itertools.chain(log.aside, *log.runs)):
            if early := [record for record in block if record.line <= line]:
                content.add(early)
        return content

    def record_at(self, log: SpooledLog, line: int) -> Record | None:
        records = self._read([*log.aside, *itertools.chain(*log.runs)])
        return next((record for record in records if record.line == line), None)

    def after(self, log: SpooledLog, line: int) -> SpooledLog:
        """The log without its records up to this line."""
        runs = [
            self._write((r for r in self._read(run) if r.line > line), 1024) for run in log.runs
        ]
        records = sum(len(block) for run in runs for block in self._blocks(run))
        return replace(log, runs=runs, records=records)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def _merge(self, runs: list[Run]) -> Iterator[Record]:
        if len(runs) == 1:
            return self._read(runs[0])
        return heapq.merge(*map(self._read, runs), key=_by_time)

    def _write(self, records: Iterable[Record], record_bytes: int) -> Run:
        run, remaining = [], iter(records)
        try:
            while block := list(itertools.islice(remaining, BLOCK_BYTES // record_bytes + 1)):
                run.append((self._file.tell(), self._file.write(msgspec.msgpack.encode(block))))
            self._file.flush()
        except OSError as error:
            raise PlaypulseError(
                f"cannot sort in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with room for the unpacked logs"
            ) from None
        return run

    def _read(self, run: Run) -> Iterator[Record]:
        return itertools.chain.from_iterable(self._blocks(run))

    def _blocks(self, places: Iterable[tuple[int, int]]) -> Iterator[list[Record]]:
        return (_decode_block(os.pread(self._file.fileno(), size, at)) for at, size in places)
