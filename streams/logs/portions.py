"""Cutting a file into portions that several processes read, each on its own.

Every reader passes over the same chunks, and knows how far into the file each one ends. So they
agree on the cuts without a word, and one skips what comes before its portion without decoding it.
"""

from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import NamedTuple, Protocol, TypeVar, runtime_checkable

from schemas.event_parser import time_of
from streams.logs.entries import Chunk
from streams.logs.source import Batch, Source
from streams.logs.text import Lines

T = TypeVar("T", Chunk, Batch, Lines)


class Portion(NamedTuple):
    """From one share of a file to another."""

    start: float = 0.0
    stop: float = 1.0

    def cut(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """Given the chunks past `start`.

        A record with no time is sorted by the one before it. So each cut is put off until a chunk
        begins with a time.
        """
        begun = not self.start
        for chunk in chunks:
            is_past = (chunk.progress or 0) > self.stop
            may_begin = bool(chunk.entries and time_of(chunk.entries[0].payload))
            if is_past and (may_begin or not begun):
                return
            if begun := begun or may_begin:
                yield chunk


WHOLE = Portion()


@runtime_checkable
class Skipping(Protocol):
    """A source that can pass over records more quickly than it reads them."""

    def batches_past(self, share: float) -> Iterator[Batch]: ...


def past(share: float, pieces: Iterator[T]) -> Iterator[T]:
    return dropwhile(lambda each: (each.progress or 0) <= share, pieces) if share else pieces


def batches_past(share: float, source: Source) -> Iterator[Batch]:
    if isinstance(source, Skipping):
        return source.batches_past(share)
    return past(share, source.batches())
