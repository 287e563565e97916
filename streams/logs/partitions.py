"""Hive's partitions: columns that are kept in the names of folders, such as `server=eu/`."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from urllib.parse import unquote

from streams.logs.portions import batches_past
from streams.logs.source import Batch, Source
from streams.mappings.paths import matching

_NULL = "__HIVE_DEFAULT_PARTITION__"


def partition_of(file: str) -> dict[str, str]:
    """
    >>> partition_of("logs/server=eu%2F1/day=2026-03-01/a=b.csv")
    {'server': 'eu/1', 'day': '2026-03-01'}
    """
    pairs = (folder.partition("=") for folder in PurePath(file).parent.parts)
    return {
        unquote(key): "" if value == _NULL else unquote(value)
        for key, mark, value in pairs
        if key and mark
    }


class Partitioned:
    """A file with its partition's columns. One that the file has itself comes first."""

    def __init__(self, source: Source, partition: dict[str, str]) -> None:
        self.name, self.form = source.name, source.form
        self.commas_likely = getattr(source, "commas_likely", False)
        self._source = source
        own = source.columns
        self._added = {k: value for k, value in partition.items() if not matching(k, own or ())}
        self.columns: Sequence[str] | None = None if own is None else [*own, *self._added]

    def batches(self) -> Iterator[Batch]:
        return self.batches_past(0.0)

    def batches_past(self, share: float) -> Iterator[Batch]:
        for batch in batches_past(share, self._source):
            for record in batch.records:
                record.values = self._added | record.values
            yield batch
