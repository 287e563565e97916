"""Putting the records of several logs in time order, stably and in bounded memory."""

import os
import tempfile
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import attrgetter
from typing import Self

import msgspec

from schemas.errors import PlaypulseError
from streams.content import Content
from streams.logs.entries import Log
from streams.logs.mapped import MappedLog
from streams.logs.partitions import partition_of
from streams.mappings.load import is_preset
from streams.records import Columns, Record

SORT_BYTES = 24 << 20
BLOCK_BYTES = 128 << 10
SPILL_RECORDS = 256
MERGE_WIDTH = 64
SERVERS_COUNTED = 10_000


Place = tuple[int, int, int]
"""A block's file descriptor, offset and size."""
Run = list[Place]
"""The places of blocks whose records are in order."""

_by_time = attrgetter("ts")
_decode_block = msgspec.msgpack.Decoder(Columns).decode


@dataclass
class SpooledLog:
    name: str
    records: int = 0
    skipped: int = 0
    content: Content = field(default_factory=Content)
    runs: list[Run] = field(default_factory=list)
    by_preset: bool = False
    aside: Run = field(default_factory=list)
    """Records that are part of its content, but are not to be used."""
    servers: Counter[str] = field(default_factory=Counter)
    """How many events each has, if the spool has headers. Of very many, only the busiest."""

    def extend(self, later: "SpooledLog") -> None:
        """Add the part of the log that follows."""
        self.records += later.records
        self.skipped += later.skipped
        self.content.extend(later.content)
        self.runs += later.runs
        self.aside += later.aside
        self.servers += later.servers

    def count_servers(self, columns: Columns) -> None:
        self.servers.update([header.server for header in columns.headers if header])
        if len(self.servers) > 2 * SERVERS_COUNTED:
            self.servers = Counter(dict(self.servers.most_common(SERVERS_COUNTED)))

    @property
    def size(self) -> int:
        """The bytes of its records."""
        return sum(size for run in self.runs for _, _, size in run)

    @property
    def digest(self) -> str:
        return f"{self.content.received:016x}"

    @property
    def key(self) -> str:
        """Tells it from the other logs of a run, also when the run is resumed."""
        return f"{self.digest}{self.content.mapped:016x}"


class Spool:
    """Holds logs in a temporary file. A log that can't be read fails before any record is used."""

    def __init__(self, *, as_logged: bool = False, with_headers: bool = False) -> None:
        self.logs: list[SpooledLog] = []
        self.as_logged, self.with_headers = as_logged, with_headers
        self._file = tempfile.TemporaryFile(prefix="playpulse-")  # noqa: SIM115

    def add(self, log: Log, progress: Callable[[float | None], None] | None = None) -> SpooledLog:
        self.logs.append(self.write(log, len(self.logs), progress))
        return self.logs[-1]

    def write(
        self, log: Log, number: int, progress: Callable[[float | None], None] | None = None
    ) -> SpooledLog:
        """Any spool can read the result while this one is open, also in a forked process."""
        spooled = SpooledLog(log.name, content=Content(partition_of(log.name)))
        spooled.by_preset = isinstance(log, MappedLog) and is_preset(log.mapping)
        held: list[Record] = []
        size = last = newest = 0

        def keep(ordered: Columns) -> None:
            nonlocal newest
            # A log that is in order already stays one run, and needs no merging.
            if not spooled.runs or (ordered.times[0] < newest and not self.as_logged):
                spooled.runs.append([])
            spooled.runs[-1] += self._write([ordered])
            newest = ordered.times[-1]

        def spill() -> None:
            nonlocal size
            held.sort(key=_by_time)
            # A few at a time stay in the processor's cache while they are turned into columns.
            for start in range(0, len(held), SPILL_RECORDS):
                keep(Columns.of(held[start : start + SPILL_RECORDS]))
            held.clear()
            size = 0

        for chunk in log.chunks():
            spooled.skipped += chunk.skipped
            columns = Columns.timed(chunk, number, last, with_headers=self.with_headers)
            spooled.count_servers(columns)
            if filtered := [Record(0, 0, entry.line, b"", entry.raw) for entry in chunk.filtered]:
                spooled.content.add(Columns.of(columns.records() + filtered))
                spooled.aside += self._write([Columns.of(filtered)])
            elif columns.times:
                spooled.content.add(columns)
            if times := columns.times:
                spooled.records += len(times)
                last = times[-1]
                if self.as_logged or (not held and times[0] >= newest and times == sorted(times)):
                    keep(columns)
                else:
                    held += columns.records()
                    size += columns.size()
            if size >= SORT_BYTES:
                spill()
            if progress is not None:
                progress(chunk.progress)
        spill()
        return spooled

    def records(self, logs: Iterable[SpooledLog] | None = None) -> Iterator[Record]:
        """The records of these logs, or of all. Equal times keep the order of logs and lines."""
        runs = [run for log in (self.logs if logs is None else logs) for run in log.runs]
        if self.as_logged:
            return chain.from_iterable(self._blocks(chain(*runs)))
        while len(runs) > MERGE_WIDTH:
            groups = [runs[at : at + MERGE_WIDTH] for at in range(0, len(runs), MERGE_WIDTH)]
            runs = [self._write(map(Columns.of, self._merge(group))) for group in groups]
        return chain.from_iterable(self._merge(runs))

    def content_until(self, log: SpooledLog, line: int) -> Content:
        """What the log's content was when it ended at this line."""
        content = Content()
        for block in self._blocks(chain(log.aside, *log.runs)):
            if early := [record for record in block if record.line <= line]:
                content.add(Columns.of(early))
        return content

    def record_at(self, log: SpooledLog, line: int) -> Record | None:
        records = chain.from_iterable(self._blocks(chain(log.aside, *log.runs)))
        return next((record for record in records if record.line == line), None)

    def after(self, log: SpooledLog, line: int) -> SpooledLog:
        """The log without its records up to this line."""
        runs = []
        for run in log.runs:
            later = ([r for r in block if r.line > line] for block in self._blocks(run))
            runs.append(self._write(map(Columns.of, filter(None, later))))
        return replace(log, runs=runs, records=sum(map(len, self._blocks(chain(*runs)))))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # After a failed write, closing tries it again, and would hide the first error.
        with suppress(OSError):
            self._file.close()

    def _merge(self, runs: list[Run]) -> Iterator[list[Record]]:
        """Each step takes the block that ends first, and what goes before its end in the others."""
        heads = [(block, run) for run in map(self._blocks, runs) if (block := next(run, None))]
        while len(heads) > 1:
            end, first = min((block[-1].ts, place) for place, (block, _) in enumerate(heads))
            taken: list[Record] = []
            for place, (block, _) in enumerate(heads):
                # A later run's records of that very time wait, as this run may have more of them.
                if block[0].ts < (bound := end + (place <= first)):
                    count = bisect_left(block, bound, key=_by_time)
                    taken += block[:count]
                    del block[:count]
            yield sorted(taken, key=_by_time)
            block, run = heads[first]
            block += next(run, ())
            if not block:
                del heads[first]
        for block, run in heads:
            yield block
            yield from run

    def _write(self, parts: Iterable[Columns]) -> Run:
        run = []
        try:
            for columns in parts:
                count = len(columns.times)
                step = count // (columns.size() // BLOCK_BYTES + 1) + 1
                for start in range(0, count, step):
                    block = msgspec.msgpack.encode(columns.part(start, start + step))
                    run.append((self._file.fileno(), self._file.tell(), self._file.write(block)))
            self._file.flush()
        except OSError as error:
            raise PlaypulseError(
                f"cannot sort in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with room for the unpacked logs"
            ) from None
        return run

    def _blocks(self, places: Iterable[Place]) -> Iterator[list[Record]]:
        for file, at, size in places:
            yield _decode_block(os.pread(file, size, at)).records()
