"""Accounting for every record of a run: its dead letter, if it has one, and the counts."""

from collections import Counter
from collections.abc import Iterable, Sequence

from processors.runtime.stage import Stage
from schemas.errors import Rejected
from schemas.tables.dead_letters import DeadLetter, dead_letter
from sinks.erased_letters import screen
from sinks.erasure_list import ErasureList
from streams.ordering import SpooledLog
from streams.records import Record
from streams.replay.checkpoint import Unfinished
from streams.replay.summary import Summary

LIMITS = {
    f"too many {what}": f"events.max_{what}" for what in ("servers", "tasks", "kinds", "tags")
}
"""The causes of rejects that a setting mends."""


class Tally:
    def __init__(
        self,
        logs: Sequence[SpooledLog],
        run: Unfinished,
        summary: Summary,
        erased: ErasureList | None,
    ) -> None:
        self._logs, self._run, self._summary, self._erased = logs, run, summary, erased
        self._filtered = summary.skipped

    def origin(self, record: Record) -> str:
        # The engine may reject several of a record's events, each in a letter of its own.
        part = f"#{record.part.name}" if record.part and record.payload else ""
        return f"{self._logs[record.log].name}:{record.line}{part}"

    def letter(self, record: Record | None, why: Rejected, raw: bytes, part: str) -> DeadLetter:
        """With no record, it is of the time mark that ends the run."""
        run = self._run
        if record is None:
            return dead_letter(run.identity, f"end{part}", run.began, why, raw)
        source = self._logs[record.log].digest
        return dead_letter(source, self.origin(record) + part, run.began, why, raw)

    def reject(self, record: Record, why: Rejected, play: Stage) -> None:
        run, key = self._run, self._logs[record.log].key
        run.rejected[key] = run.rejected.get(key, 0) + 1
        if setting := LIMITS.get(why.cause):
            run.over_limit[setting] = run.over_limit.get(setting, 0) + 1
        letter = self.letter(record, record.rejection(why), record.raw or record.payload, "")
        if kept := letter if self._erased is None else screen(letter, self._erased):
            play.reject(kept)
            self._summary.rejected += 1
            self._summary.count_reject(kept)
        else:
            self._summary.erased += 1

    def add_up(self, partitions: Iterable[dict[str, int]], erased: int) -> None:
        """Given each partition's counts so far, and how many more records were the erased's."""
        run, summary, counts = self._run, self._summary, Counter[str]()
        for each in partitions:
            counts.update(each)
        if counts.pop("rewinds"):
            # The earlier runs' clock was wrong, and both stages have gone back by themselves.
            summary.rewound, run.log_clock, run.far_behind = True, 0, False
        for name, count in counts.items():
            setattr(summary, name, count)
        summary.erased += erased
        summary.skipped = self._filtered + summary.erased
        summary.read = summary.accepted + summary.duplicates + summary.rejected + summary.skipped
        summary.over_limit = run.over_limit
