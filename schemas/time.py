"""Time is an integer everywhere: milliseconds since 1970, UTC."""

from datetime import UTC, datetime, timedelta
from typing import Final

SECOND: Final = 1_000
MINUTE: Final = 60 * SECOND
HOUR: Final = 60 * MINUTE
DAY: Final = 24 * HOUR

EPOCH: Final = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND: Final = timedelta(milliseconds=1)


def to_millis(moment: datetime | int | float) -> int:
    """Read an aware datetime, or epoch seconds, ms, µs or ns told apart by size.

    >>> to_millis(1772395380), to_millis(1772395380.25), to_millis(1772395380250000000)
    (1772395380000, 1772395380250, 1772395380250)
    """
    if isinstance(moment, datetime):
        # Dividing by a timedelta takes three times as long.
        since = moment - EPOCH
        return since.days * DAY + since.seconds * SECOND + since.microseconds // 1000
    if moment < 1e11:
        return round(moment * 1000)
    if moment < 1e14:
        return int(moment)
    return int(moment // 1000 if moment < 1e17 else moment // 1_000_000)


def to_datetime(millis: int) -> datetime:
    return EPOCH + millis * MILLISECOND


def to_text(millis: int) -> str:
    """RFC 3339 in UTC.

    >>> to_text(1772395380250)
    '2026-03-01T20:03:00.250Z'
    """
    return to_datetime(millis).isoformat(timespec="milliseconds").replace("+00:00", "Z")
