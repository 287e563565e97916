"""A source read through a mapping."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Self

from schemas.errors import Rejected
from schemas.mapping import Mapping
from schemas.owner import readable_fields
from streams.logs.archive import Archive
from streams.logs.entries import Chunk, Entry, Log, unreadable
from streams.logs.period import ALWAYS, Period
from streams.logs.portions import WHOLE, Portion, batches_past, past
from streams.logs.source import Batch, Source
from streams.mappings.mapper import Mapper
from streams.mappings.paths import Values

Whole = Callable[[], Iterator[Batch]]
"""Reads all that a source is a part of, by which its mapping is checked and its dates settled."""


class MappedLog:
    """It is opened only when it is read, since a run may name thousands of files."""

    def __init__(
        self,
        name: str,
        open_source: Callable[[], Source],
        mapping: Mapping,
        period: Period = ALWAYS,
        whole: Whole | None = None,
        archive: Archive | None = None,
    ) -> None:
        self.name = name
        self.open_source = open_source
        self.mapping = mapping
        self._period = period
        self._whole = whole
        self._portion = WHOLE
        self.archive = archive
        """Its file, if it has one."""

    def portion(self, number: int, of: int) -> Self:
        """Of a file. All its portions, end to end, have just the chunks that the log has."""
        log = copy(self)
        log._portion = Portion(number / of, (number + 1) / of)
        return log

    def chunks(self) -> Iterator[Chunk]:
        chunks = chunks_of(self.open_source(), self.mapping, self._whole, self._portion.start)
        if self._period != ALWAYS:
            chunks = map(self._period.part_of, chunks)
        return chunks if self._portion == WHOLE else self._portion.cut(chunks)


def chunks_of(
    source: Source, mapping: Mapping, whole: Whole | None = None, start: float = 0.0
) -> Iterator[Chunk]:
    """Those that end past the share `start` of the source."""
    # A source that is a log itself already holds JSON, which needs no second decoding.
    if isinstance(source, Log) and mapping == Mapping():
        return past(start, source.chunks())

    def records() -> Iterator[tuple[int, Values]]:
        batches = (whole or source.batches)()
        return ((r.line, r.values) for batch in batches for r in batch.records)

    commas_likely = getattr(source, "commas_likely", False)
    mapper = Mapper(mapping, source.name, source.columns, records, commas_likely)
    return (_mapped(batch, mapper) for batch in batches_past(start, source))


def _mapped(batch: Batch, mapper: Mapper) -> Chunk:
    chunk = Chunk([], batch.unreadable, batch.skipped, batch.progress)
    for damaged in batch.unreadable:
        damaged.owner = mapper.owner_of(damaged.cells or readable_fields(damaged.raw))
    for record in batch.records:
        if not (events := mapper.events(record.values)):
            chunk.skipped += 1
            chunk.filtered.append(Entry(record.line, b"", record.raw))
        for made, part in events:
            if isinstance(made, Rejected):
                bad = unreadable(
                    record.line, record.raw, made, made.owner.ts if made.owner else None
                )
                bad.part = part
                chunk.unreadable.append(bad)
            else:
                chunk.entries.append(Entry(record.line, made, record.raw, part))
    return chunk
