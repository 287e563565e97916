"""How far an endpoint has come in one partition of the alerts topic."""

from collections.abc import Iterable

import msgspec
from aiokafka.structs import OffsetAndMetadata

WINDOW = 256
"""The most alerts that a worker has under way for one endpoint. A broker keeps 4,096 bytes with
an offset, which is room for as many offsets."""


class Progress:
    """Alerts end in any order. A restart takes up those that had not, and repeats no other.

    >>> progress = Progress(10)
    >>> [progress.begin(offset) for offset in (10, 11, 12)]
    [True, True, True]
    >>> progress.end(11)
    >>> again = Progress.restore(progress.saved())
    >>> [again.begin(offset) for offset in (10, 11, 12, 13)]
    [True, False, True, True]
    """

    def __init__(self, unread: int, left: Iterable[int] = ()) -> None:
        self._unread = unread
        self._left = set(left)
        """By the former reader, and not read again yet."""
        self._begun: set[int] = set()

    @classmethod
    def restore(cls, saved: OffsetAndMetadata) -> "Progress":
        """An offset that Kafka's own tools have set has no note, and all from it on is to do."""
        try:
            unread, left = msgspec.json.decode(saved.metadata, type=tuple[int, list[int]])
        except msgspec.DecodeError:
            return cls(max(saved.offset, 0))
        return cls(unread, left)

    def begin(self, offset: int) -> bool:
        """Call for each record in order. False if it ended before a restart."""
        is_due = offset >= self._unread or offset in self._left
        if self._left:
            # Retention may have deleted some, and they would never come.
            self._left = {later for later in self._left if later > offset}
        if is_due:
            self._begun.add(offset)
            self._unread = max(self._unread, offset + 1)
        return is_due

    def end(self, offset: int) -> None:
        self._begun.remove(offset)

    def saved(self) -> OffsetAndMetadata:
        unended = sorted(self._begun | self._left)
        note = msgspec.json.encode((self._unread, unended)).decode()
        return OffsetAndMetadata(min(unended, default=self._unread), note)
