"""What a host needs of either stage: its rows, its messages and the changes to its state."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Final

import msgspec
from cramjam import DecompressionError

from processors.runtime import checkpoint
from processors.runtime.checkpoint import Changes
from processors.runtime.output import Message, Output
from processors.runtime.state import Declared, State
from processors.runtime.timers import Firing
from schemas.errors import PlaypulseError
from schemas.settings import Analysis
from schemas.table import Row
from schemas.tables.alerts import Alert
from schemas.tables.dead_letters import DeadLetter

FRESH_FOR: Final = 200
"""The rows of about this many records are still in the CPU's cache, and cheap to encode."""
ALWAYS_LOADED = 5_000
"""While no more players than this are loaded, nothing is unloaded. They take about 100 MB."""


class Stage:
    """It has no I/O. Its results depend on the records and their order alone."""

    def __init__(self, settings: Analysis, declared: Sequence[Declared[Any]], state: State) -> None:
        self.settings = settings
        self.output = Output()
        self.counts = self.output.counts
        self.state = state
        """Its own, which belongs to no server."""
        self.converted: list[tuple[str, bytes | None]] = []
        self._declared = declared
        self._saved_settings: Analysis | None = None

    def flush(self) -> None:
        """Emit the provisional rows of all that changed since the last flush."""
        raise NotImplementedError

    def flush_some(self, most: int) -> int:
        """Do up to so many players' share of the next flush. Returns how many it had no use for."""
        raise NotImplementedError

    def skip_timers(self, firings: Collection[Firing]) -> None:
        """Until the next call, drop these as they fall due. One with no key is put off an hour."""
        raise NotImplementedError

    def changes_of_servers(self) -> list[Changes]:
        return []

    def reject(self, letter: DeadLetter) -> None:
        self.counts.rejected += 1
        self.output.rows_of(DeadLetter).append(letter)
        self.output.messages.append(letter)

    def take_messages(self) -> list[Message]:
        messages, self.output.messages = self.output.messages, []
        return messages

    def take_held_out(self) -> list[Alert]:
        """The alerts that would be among the messages, had their people not been held out."""
        alerts, self.output.held_out = self.output.held_out, []
        return alerts

    def take_finished_rows(self) -> dict[type[Row], list[Row]]:
        """The rows since the last call, but none for what is still open."""
        return self.output.take_rows()

    def take_rows(self) -> dict[type[Row], list[Row]]:
        """All rows since the last call, the provisional ones included."""
        self.flush()
        return self.take_finished_rows()

    def take_changes(self) -> dict[str, bytes | None]:
        """The state records that changed since the last call; None removes one.

        The rows that `take_rows` gives at this point must be stored before these are.
        """
        return dict(self.stream_changes())

    def stream_changes(self) -> Changes:
        """The same, serialized bit by bit. Records processed meanwhile don't show in it.

        It must be run to its end before changes are taken again.
        """
        self.flush()
        first, self.converted = self.converted, []
        if self._saved_settings is not self.settings:
            self._saved_settings = self.settings
            first += checkpoint.header(self.settings, self._declared)
        parts = checkpoint.take_changes("", self.state) + self.changes_of_servers()
        return itertools.chain(first, *parts)


@contextmanager
def restoring() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, msgspec.DecodeError, DecompressionError) as error:
        raise PlaypulseError(
            f"the checkpoint is damaged ({error!r:.200}): restore a backup, or start again "
            "from the events with --replace"
        ) from error
