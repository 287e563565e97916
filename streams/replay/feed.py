"""Feeding a file's records to the engine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice

from processors.engine import FRESH_FOR, Engine
from schemas.errors import PlaypulseError, Rejected
from schemas.event_parser import check_not_ahead, parse_event
from schemas.tables.dead_letters import dead_letter
from sinks.blocks import Rows
from sinks.erasure import ErasureList
from streams.live.failures import CAUSE, Failure, failure_of
from streams.ordering import SpooledLog
from streams.records import Record
from streams.replay.checkpoint import Unfinished
from streams.replay.summary import Summary

BATCH = 20_000


class EngineFailed(PlaypulseError):
    """The engine holds part of a record's effect, so nothing more may be taken from it."""

    def __init__(self, where: str, failure: Failure, *, by_record: bool) -> None:
        self.what = f"the engine failed {where} ({failure.reason}), which is a fault in playpulse"
        self.failure = failure if by_record else None
        super().__init__(f"{self.what}. Switch off the analysis that failed, or mend the log")


def feed(
    engine: Engine,
    records: Iterable[Record],
    logs: Sequence[SpooledLog],
    now: int,
    summary: Summary,
    erased: ErasureList | None = None,
    run: Unfinished | None = None,
    finished: Callable[[Rows], None] | None = None,
) -> Iterator[Rows]:
    """Yield the rows of each batch, keeping the counts and the run current.

    `records` begin at the run's position. No message is delivered. If there is a `finished`, it
    gets most rows ahead of their batch, a few at a time.
    """
    run = run or Unfinished("", [], now)
    remaining, process, counts = enumerate(records, run.position), engine.process, engine.counts
    filtered, failed = summary.skipped, {failure.offset for failure in run.failures}

    def origin(record: Record) -> str:
        return f"{logs[record.log].name}:{record.line}"

    @contextmanager
    def writing_rows(first: Record, last: Record, position: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            where = f"to write its rows for {origin(first)} to {origin(last)}"
            raise EngineFailed(where, failure_of(error, position, 0), by_record=False) from error

    for first in remaining:
        for position, record in chain((first,), islice(remaining, BATCH - 1)):
            if finished is not None and not position % FRESH_FOR:
                with writing_rows(first[1], record, position):
                    finished(engine.take_finished_rows())
            try:
                if record.fault is not None:
                    raise Rejected(*record.fault)
                if failed and position in failed:
                    _leave_out(engine, [each for each in run.failures if each.offset == position])
                event = parse_event(record.payload)
                ts = event.ts
                if ts > now:
                    check_not_ahead(ts, now)
                if erased is not None:
                    if erased.covers(event):
                        summary.erased += 1
                        continue
                    if erased.covers_partner(event):
                        event.partner = None
                process(event, ts)
            except Rejected as why:
                log, raw = logs[record.log], record.raw or record.payload
                run.rejected[log.key] = run.rejected.get(log.key, 0) + 1
                if erased is not None and erased.mentions(raw):
                    summary.erased += 1
                    continue
                letter = dead_letter(log.digest, origin(record), now, why, raw)
                engine.reject(letter)
                summary.count_reject(letter)
            except Exception as error:
                failure = failure_of(error, position, 0)
                raise EngineFailed(f"on {origin(record)}", failure, by_record=True) from error
        run.position = position + 1
        summary.accepted, summary.duplicates = counts.accepted, counts.duplicates
        summary.rejected, summary.late, summary.cut = counts.rejected, counts.late, counts.cut
        summary.skipped = filtered + summary.erased
        summary.read = counts.accepted + counts.duplicates + counts.rejected + summary.skipped
        engine.take_messages()
        engine.take_held_out()
        with writing_rows(first[1], record, position):
            rows = engine.take_rows()
        yield rows


def _leave_out(engine: Engine, failures: list[Failure]) -> None:
    """Reject the record or, if only timers that it passes have failed, drop those."""
    for failure in failures:
        if failure.timer is None:
            raise Rejected(CAUSE, failure.reason)
    engine.skip_timers([failure.timer for failure in failures if failure.timer])
