"""Time is an integer everywhere: milliseconds since 1970, UTC."""

from datetime import UTC, datetime, timedelta

SECOND = 1_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)


def to_millis(moment: datetime | int | float) -> int:
    """Read an aware datetime, or epoch seconds, ms, µs or ns told apart by size.

    >>> to_millis(1772395380), to_millis(1772395380.25), to_millis(1772395380250000000)
    (1772395380000, 1772395380250, 1772395380250)
    """
    if isinstance(moment, datetime):
        return (moment - EPOCH) // MILLISECOND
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
