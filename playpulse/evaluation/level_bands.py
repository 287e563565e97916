"""Bands of levels for the by-level tables, which one absurd level can't stretch."""

from bisect import bisect_right
from itertools import accumulate, count
from typing import NamedTuple

from sinks.store import Store

MOST_BANDS = 20
SURE_SHARE = 0.99
"""The bands cover this share of players, and any others up to twice their highest level."""


class LevelBands(NamedTuple):
    """Bands of one width from level 0, and a last one for all that lies beyond them.

    >>> [LevelBands(5).label(low) for low in (10, 100)], LevelBands(1).label(7)
    (['10-14', '100+'], '7')
    """

    width: int

    @property
    def lowest(self) -> str:
        """SQL for the lowest level of the band that `level` is in."""
        beyond = MOST_BANDS * self.width
        return f"if(level >= {beyond}, {beyond}, intDiv(level, {self.width}) * {self.width})"

    def label(self, low: int) -> str:
        if low == MOST_BANDS * self.width:
            return f"{low}+"
        return f"{low}-{low + self.width - 1}" if self.width > 1 else str(low)


def level_bands(store: Store, table: str) -> LevelBands:
    """The narrowest round bands that cover the levels of a table's players."""
    tops = store.query(
        f"""
        SELECT highest, count() FROM (
            SELECT max(level) AS highest FROM {table}
            WHERE level IS NOT NULL GROUP BY server, player
        ) GROUP BY highest ORDER BY highest
        """
    ).rows
    if not tops:
        return LevelBands(1)
    players = list(accumulate(number for _, number in tops))
    sure = tops[bisect_right(players, SURE_SHARE * (players[-1] - 1))][0]
    highest = max(top for top, _ in tops if top <= 2 * sure)
    widths = (step * 10**power for power in count() for step in (1, 2, 5))
    return LevelBands(next(width for width in widths if highest < MOST_BANDS * width))
