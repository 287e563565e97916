"""Readers: from files and other archives to records in playpulse's own schema."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from xopen import xopen

from streams.logs.entries import Chunk, Entry, Log


class JsonLines:
    def __init__(self, path: Path) -> None:
        self.name = str(path)

    def chunks(self) -> Iterator[Chunk]:
        with xopen(self.name, "rb", threads=0) as file:
            first = 1
            while lines := file.readlines(1 << 20):
                yield Chunk([Entry(n, x.rstrip()) for n, x in enumerate(lines, first) if x.strip()])
                first += len(lines)


def open_logs(locations: Sequence[str], mapping: str | None = None) -> list[Log]:
    """The logs at these locations, read through a mapping file or a preset."""
    return [JsonLines(Path(location)) for location in locations]
