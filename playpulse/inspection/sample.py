"""The columns of a log's first records."""

from collections import Counter, defaultdict
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from schemas.event_parser import YEAR_2000, YEAR_2200
from schemas.mapping import Rule
from streams.logs.source import Source
from streams.mappings.cells import Cells, as_text, blanks
from streams.mappings.numbers import Numbers
from streams.mappings.paths import leaves
from streams.mappings.times import Times

SAMPLE_RECORDS = 10_000
_SAMPLE_BYTES = 8 << 20
_MOST_PATHS = 500


class Column(NamedTuple):
    path: str
    sort: str
    """`time`, `number`, `text` or `empty`."""
    filled: float
    values: Counter[str]
    date: str | None = None
    """For times of day, the column that has their dates."""


def sample_columns(source: Source) -> list[Column]:
    found: dict[str, list[Any]] = defaultdict(list, {name: [] for name in source.columns or ()})
    records = size = 0
    blank = blanks("server")
    for batch in source.batches():
        for record in batch.records:
            size += len(record.raw)
            for path, value in leaves(record.values):
                known = path in found or len(found) < _MOST_PATHS
                if known and value is not None and (text := _shown(value)) not in blank:
                    found[path].append(value if isinstance(value, date) else text)
        records += len(batch.records)
        if records >= SAMPLE_RECORDS or size > _SAMPLE_BYTES:
            break
    parents = {path.partition(".")[0] for path in found if "." in path}
    return [
        Column(path, _sort(values), len(values) / max(records, 1), Counter(map(str, values)))
        for path, values in found.items()
        if path and (values or path not in parents)
    ]


def _shown(value: Any) -> str:
    try:
        return as_text(value).strip()[:200]
    except (ValueError, RecursionError):
        return "?"


def _sort(values: list[Any]) -> str:
    tried = [v for v in values[:: len(values) // 50 + 1] if v not in blanks("xp")]
    if not tried:
        return "text" if values else "empty"
    for sort, fits in (("time", _is_time), ("number", _is_number)):
        if sum(map(fits, tried)) >= 0.9 * len(tried):
            return sort
    return "text"


# Only the sort of a value is asked here, so any spelling that fits will do.
_SPELLINGS = [
    Cells(Numbers("", decimal, False, lambda: iter(())), Times("", order, lambda: iter(())), "UTC")
    for decimal, order in ((".", "mdy"), (",", "dmy"))
]


def _is_time(value: Any) -> bool:
    for cells in _SPELLINGS:
        with suppress(ValueError, ArithmeticError):
            if YEAR_2000 <= cells.reader("ts", Rule())(value) < YEAR_2200:
                return True
    return False


def _is_number(value: Any) -> bool:
    for cells in _SPELLINGS:
        with suppress(ValueError, ArithmeticError):
            cells.number(value)
            return value.lower() not in ("true", "false")
    return False
