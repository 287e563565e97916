"""What all fits share: their place in the store, and names that last from one to the next."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any, TypeVar

import msgspec
from scipy.optimize import linear_sum_assignment

from playpulse.reports.game import moment
from playpulse.segments.arrays import Array
from schemas.errors import PlaypulseError
from schemas.table import TABLES
from schemas.tables.segments import FORMAT, FitRow
from schemas.wall_clock import now_millis
from sinks.ddl import data_table
from sinks.store import Store

F = TypeVar("F", bound=FitRow)


class TooLittleData(PlaypulseError):
    """The store can't support this fit yet."""


def newest_fit(store: Store, kind: type[F], **key: str) -> list[F]:
    """The rows of the newest fit with these values, such as `method="sivm"`, if there is one."""
    table = TABLES[kind]
    rows = store.query(
        f"""
        SELECT * EXCEPT fitted, toUnixTimestamp64Milli(fitted) AS millis FROM {table.name}
        WHERE {_matching(key)} AND format = {FORMAT}
        QUALIFY fitted = max(fitted) OVER () ORDER BY {", ".join(table.key)}
        """,
        key,
    ).dicts()
    return msgspec.convert([row | {"fitted": row["millis"]} for row in rows], list[kind])  # type: ignore[valid-type]


def save_fit(store: Store, rows: Sequence[FitRow], **key: str) -> None:
    """Replace the fit with these values. One insert, so a reader sees all of a fit or none."""
    kind = type(rows[0])
    store.insert({kind: rows})
    params: dict[str, Any] = key | {"fitted": rows[0].fitted}
    older = f"{_matching(key)} AND fitted < {moment('fitted')}"
    store.execute(f"DELETE FROM {data_table(TABLES[kind])} WHERE {older}", params)


def fitting_time(previous: Sequence[FitRow]) -> int:
    """Now or, if another machine's clock was ahead, just after the previous fit."""
    return max([now_millis(), *(row.fitted + 1 for row in previous)])


def inherit_names(distances: Array, previous: Sequence[str]) -> list[str]:
    """Pairs new ones (rows) with previous ones (columns) at the least total distance.

    >>> import numpy as np
    >>> inherit_names(np.array([[9, 1], [5, 5], [2, 7]]), ["A", "C"])
    ['C', 'B', 'A']
    """
    heirs = dict(zip(*linear_sum_assignment(distances), strict=True))
    unused = (letter for letter in ascii_uppercase if letter not in previous)
    return [previous[heirs[new]] if new in heirs else next(unused) for new in range(len(distances))]


def _matching(key: dict[str, str]) -> str:
    return " AND ".join(f"{column} = %({column})s" for column in key) or "true"
