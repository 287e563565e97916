"""When a partition takes a checkpoint.

The events topic is the log, so a checkpoint only shortens a recovery. It rewrites everyone who has
played since the last one, however little. So the longer it waits, the less each event costs.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

LOOK_SECONDS = 30
LONGEST_SECONDS = 600
WORK_SECONDS = 15
"""What a takeover may have to repeat. A worker at half load does this much between two looks."""
QUIET_RECORDS = 100
"""For each input, between two looks. With fewer, waiting would save nothing."""


class Workload:
    """The CPU time that a worker has spent on records, in all its partitions."""

    def __init__(self) -> None:
        self.seconds = 0.0

    @contextmanager
    def measuring(self) -> Iterator[None]:
        began = time.thread_time()
        yield
        self.seconds += time.thread_time() - began


class Schedule:
    """With `seconds`, checkpoints are that far apart whatever they cost."""

    def __init__(
        self, seconds: float | None, workload: Workload, now: float, offsets: list[int]
    ) -> None:
        self._fixed, self._workload = seconds, workload
        self.restart(now, offsets)

    def restart(self, now: float, offsets: list[int]) -> None:
        """A checkpoint has been taken."""
        self._saved = self._looked = now
        self._position, self._work = sum(offsets), self._workload.seconds
        self._due = self._hurried = False

    def hurry(self) -> None:
        """Wait no longer than the next look."""
        self._hurried = True

    def is_due(self, now: float, offsets: list[int]) -> bool:
        if self._fixed is not None:
            return now - self._saved >= self._fixed
        if not self._due and now - self._looked >= LOOK_SECONDS:
            self._due = (
                self._hurried
                or sum(offsets) - self._position < QUIET_RECORDS * len(offsets)
                or self._workload.seconds - self._work >= WORK_SECONDS
                or now - self._saved >= LONGEST_SECONDS
            )
            self._looked, self._position = now, sum(offsets)
        return self._due
