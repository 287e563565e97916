"""Times that a log keeps in two columns: a date, and a time of day."""

import re
from collections.abc import Sequence

from playpulse.inspection.sample import Column
from streams.mappings.paths import loosely

_CLOCK = re.compile(r"([01]?[0-9]|2[0-3])([:.][0-5][0-9]){1,2}([.,][0-9]+)? ?([ap]m|z|utc)?", re.I)
_CLOCK_NAME = re.compile(r"(event|local|utc)?(time|timestamp|timeofday)|(start|end|login|logout).*")


def with_dates_joined(columns: Sequence[Column]) -> list[Column]:
    """Each time of day takes in its date: `End Date` for `End Time`, or else plain `Date`."""
    dates = {loosely(column.path): column.path for column in columns if _is_date(column)}
    joined = []
    for column in columns:
        name = loosely(column.path)
        names = [name.replace("time", "date"), name + "date"]
        if _CLOCK_NAME.fullmatch(name):
            names += ["date", "day", "eventdate"]
        date = next((dates[name] for name in names if name in dates), None)
        clocks = sum(count for text, count in column.values.items() if _CLOCK.fullmatch(text))
        dated = date and clocks > 0.9 * column.values.total()
        joined.append(column._replace(sort="time", date=date) if dated else column)
    taken = {column.date for column in joined}
    return [column for column in joined if column.path not in taken]


def _is_date(column: Column) -> bool:
    return column.sort == "time" and not any(":" in text for text in column.values)
