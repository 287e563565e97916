"""Feeding a file's records to the engine."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from processors.engine import Engine
from schemas.errors import Rejected
from schemas.event_parser import check_not_ahead, parse_event
from schemas.tables.dead_letters import dead_letter
from sinks.erasure import ErasureList
from sinks.store import Rows
from streams.ordering import Record, SpooledLog
from streams.replay.summary import Summary

BATCH = 20_000


def feed(
    engine: Engine,
    records: Iterable[Record],
    logs: Sequence[SpooledLog],
    now: int,
    summary: Summary,
    erased: ErasureList | None = None,
    rejected: dict[str, int] | None = None,
) -> Iterator[Rows]:
    """Yield the rows of each batch, keeping the counts current. No message is delivered."""
    remaining, process, counts = iter(records), engine.process, engine.counts
    filtered = summary.skipped
    for first in remaining:
        for record in itertools.chain((first,), itertools.islice(remaining, BATCH - 1)):
            try:
                if record.fault is not None:
                    raise Rejected(*record.fault)
                event = parse_event(record.payload)
                if event.ts > now:
                    check_not_ahead(event.ts, now)
                if erased is not None:
                    if erased.covers(event):
                        summary.erased += 1
                        continue
                    if erased.covers_partner(event):
                        event.partner = None
                process(event, event.ts)
            except Rejected as why:
                log, raw = logs[record.log], record.raw or record.payload
                if rejected is not None:
                    rejected[log.key] = rejected.get(log.key, 0) + 1
                if erased is not None and erased.mentions(raw):
                    summary.erased += 1
                    continue
                letter = dead_letter(log.digest, f"{log.name}:{record.line}", now, why, raw)
                engine.reject(letter)
                summary.count_reject(letter)
        summary.accepted, summary.duplicates = counts.accepted, counts.duplicates
        summary.rejected, summary.late, summary.cut = counts.rejected, counts.late, counts.cut
        summary.skipped = filtered + summary.erased
        summary.read = counts.accepted + counts.duplicates + counts.rejected + summary.skipped
        engine.take_messages()
        engine.take_held_out()
        yield engine.take_rows()
