"""A source read through a mapping."""

from collections.abc import Callable, Iterator

from schemas.errors import Rejected
from schemas.mapping import Mapping
from streams.logs.entries import Chunk, Entry, Log, Unreadable
from streams.logs.source import Batch, Source
from streams.mappings.mapper import Mapper
from streams.mappings.paths import Values


class MappedLog:
    """It is opened only when it is read, since a run may name thousands of files."""

    def __init__(self, name: str, open_source: Callable[[], Source], mapping: Mapping) -> None:
        self.name = name
        self.open_source = open_source
        self.mapping = mapping

    def chunks(self) -> Iterator[Chunk]:
        return chunks_of(self.open_source(), self.mapping)


def chunks_of(source: Source, mapping: Mapping) -> Iterator[Chunk]:
    # A source that is a log itself already holds JSON, which needs no second decoding.
    if isinstance(source, Log) and mapping == Mapping():
        return source.chunks()

    def records() -> Iterator[tuple[int, Values]]:
        return ((r.line, r.values) for batch in source.batches() for r in batch.records)

    commas_likely = getattr(source, "delimiter", None) == ";"
    mapper = Mapper(mapping, source.name, source.columns, records, commas_likely)
    return (_mapped(batch, mapper) for batch in source.batches())


def _mapped(batch: Batch, mapper: Mapper) -> Chunk:
    chunk = Chunk([], batch.unreadable, batch.skipped, batch.progress)
    for record in batch.records:
        try:
            payload = mapper.payload(record.values)
        except Rejected as error:
            detail = str(error).removeprefix(f"{error.cause}: ")
            chunk.unreadable.append(Unreadable(record.line, record.raw, error.cause, detail))
            continue
        if payload is None:
            chunk.skipped += 1
        else:
            chunk.entries.append(Entry(record.line, payload, record.raw))
    return chunk
