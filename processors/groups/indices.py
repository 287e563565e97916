"""The indices that describe a line-up, whether it has played or is only proposed."""

from collections import Counter
from collections.abc import Iterable, Sequence

from xxhash import xxh3_64_hexdigest

RECENT_DAYS = 30
"""Familiarity 2 counts the task's own day and the 29 before."""


def party_id(members: Iterable[str]) -> str:
    """The `party` of exactly these players, in any order."""
    return xxh3_64_hexdigest("\x1f".join(sorted(members)).encode())


def level_diversity(levels: Sequence[float | None]) -> float | None:
    """The mean absolute difference over all pairs whose levels are known.

    >>> round(level_diversity([10, 12, 14, 20]), 3), level_diversity([10, None])
    (5.333, None)
    """
    known = sorted([level for level in levels if level is not None])
    count = len(known)
    if count < 2:
        return None
    # Each level is added once for every lower one, and subtracted once for every higher one.
    gaps = sum([level * (2 * rank - count + 1) for rank, level in enumerate(known)])
    return gaps / pair_count(count)


def class_diversity(classes: Sequence[str | None]) -> float | None:
    """One less the sum of the squared shares of the classes that are known.

    >>> class_diversity(["fury", "fury", "monk", "wizard"]), class_diversity([None, None])
    (0.625, None)
    """
    known = [name for name in classes if name is not None]
    if not known:
        return None
    return 1 - sum([count * count for count in Counter(known).values()]) / len(known) ** 2


def familiarity(size: int, acquainted: int, shared: int) -> tuple[float, float]:
    """Both indices, from the pairs who have met and the sum of all pairs' recent tasks.

    >>> [round(index, 3) for index in familiarity(size=4, acquainted=2, shared=48)]
    [0.333, 2.667]
    """
    pairs = pair_count(size)
    return acquainted / pairs, shared * acquainted / (pairs * pairs)


def pair_count(size: int) -> int:
    return size * (size - 1) // 2
