"""A range of event time, to which reading can be limited."""

from datetime import UTC, datetime
from typing import NamedTuple

from schemas.errors import SettingsError
from schemas.event_parser import time_of
from schemas.time import to_millis
from streams.logs.entries import Chunk


class Period(NamedTuple):
    """From `since`, up to but not including `until`. So two that meet share no event."""

    since: int | None = None
    until: int | None = None

    def holds(self, ts: int | None) -> bool:
        """True for a record with no readable time, which must not vanish."""
        return ts is None or (
            (self.since is None or self.since <= ts) and (self.until is None or ts < self.until)
        )

    def part_of(self, chunk: Chunk) -> Chunk:
        entries = [entry for entry in chunk.entries if self.holds(time_of(entry.payload))]
        unreadable = [record for record in chunk.unreadable if self.holds(record.ts)]
        outside = len(chunk.entries) + len(chunk.unreadable) - len(entries) - len(unreadable)
        return Chunk(entries, unreadable, chunk.skipped + outside, chunk.progress, chunk.filtered)


ALWAYS = Period()


def parse_period(since: str | None, until: str | None) -> Period:
    """
    >>> parse_period("2026-03-01", "2026-03-01T08:00:01+08:00")
    Period(since=1772323200000, until=1772323201000)
    """
    period = Period(_moment("--since", since), _moment("--until", until))
    if period.since is not None and not period.holds(period.since):
        raise SettingsError(f"--since {since} must be before --until {until}")
    return period


def _moment(option: str, text: str | None) -> int | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise SettingsError(
            f"{option} takes a time such as 2026-03-01 or 2026-03-01T20:00:00Z, not {text!r}"
        ) from None
    return to_millis(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
