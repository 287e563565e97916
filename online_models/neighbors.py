"""The three nearest-neighbour forecasts, over a pool of a level's newest finishers."""

import math
from typing import Any

import numpy as np
from numba import njit
from river import base

from online_models.log_regression import NEGLIGIBLE, Array, by_name, known

CONSTANT = 1e-18
"""A variance under this share of the squared mean is only rounding."""


@njit(cache=True)
def _relevance(pool: Array) -> Array:
    """For each variable, its absolute correlation with the last column, over its variance."""
    count, width = pool.shape
    mean, squares, products = np.zeros(width), np.zeros(width), np.zeros(width)
    for row in range(count):
        for column in range(width):
            mean[column] += pool[row, column]
    for column in range(width):
        mean[column] /= count
    for row in range(count):
        outcome = pool[row, -1] - mean[-1]
        for column in range(width):
            deviation = pool[row, column] - mean[column]
            squares[column] += deviation * deviation
            products[column] += deviation * outcome
    relevance = np.zeros(width)
    if squares[-1] > CONSTANT * count * mean[-1] ** 2 + NEGLIGIBLE:
        for column in range(width):
            if squares[column] > CONSTANT * count * mean[column] ** 2 + NEGLIGIBLE:
                correlation = products[column] / math.sqrt(squares[column] * squares[-1])
                relevance[column] = abs(correlation) * count / squares[column]
    return relevance


@njit(cache=True)
def _average_nearest(pool: Array, squared: Array, k: int, by_distance: bool) -> float:
    nearest, outcomes = np.full(k, np.inf), np.zeros(k)
    for row in range(len(pool)):
        if squared[row] < nearest[-1]:
            place = k - 1
            while place > 0 and squared[row] < nearest[place - 1]:
                nearest[place], outcomes[place] = nearest[place - 1], outcomes[place - 1]
                place -= 1
            nearest[place], outcomes[place] = squared[row], pool[row, -1]
    plain = weighted = total = 0.0
    for place in range(k):
        distance = math.sqrt(nearest[place])
        plain += outcomes[place]
        weighted += distance * outcomes[place]
        total += distance
    if by_distance and total > 0 and k > 1:
        return (plain - weighted / total) / (k - 1)
    return plain / k


@njit(cache=True)
def _forecast(pool: Array, x: Array, weights: Array, k: int) -> tuple[float, float, float]:
    levels = len(weights)
    variables = len(x) // levels
    scales = _relevance(pool)
    for column in range(len(x)):
        scales[column] *= weights[column // variables]
    squared = np.zeros((3, len(pool)))
    for row in range(len(pool)):
        plain = weighted = wide = 0.0
        for level in range(levels):
            difference = pool[row, level * variables] - x[level * variables]
            plain += difference * difference
            weighted += weights[level] * difference * difference
        for column in range(len(x)):
            wide += scales[column] * (pool[row, column] - x[column]) ** 2
        squared[0, row], squared[1, row], squared[2, row] = plain, weighted, wide
    return (
        _average_nearest(pool, squared[0], k, False),
        _average_nearest(pool, squared[1], k, True),
        _average_nearest(pool, squared[2], k, True),
    )


@njit(cache=True)
def _push_front(pool: Array, x: Array, y: float) -> None:
    """In place, dropping the last row."""
    for row in range(len(pool) - 1, 0, -1):
        older, newer = pool[row], pool[row - 1]
        for column in range(len(older)):
            older[column] = newer[column]
    for column in range(len(x)):
        pool[0, column] = x[column]
    pool[0, -1] = y


class Neighbors(base.Regressor):
    """Keeps the newest `size` examples. Of two that are equally near, the newer counts.

    `learn_one` and `predict_one` read the features, in the order of their names, as the index at
    evenly weighted levels, and give `neighbor_weight1`.

    >>> model = Neighbors(k=3)
    >>> for last, outcome in [(1, 10), (2, 20), (3, 30), (9, 90)]:
    ...     model.learn_one({"last": last}, outcome)
    >>> round(model.predict_one({"last": 0}), 3)
    18.333
    """

    def __init__(self, k: int = 6, size: int = 200) -> None:
        self.k = k
        self.size = size
        self.pool: Array = np.zeros((0, 0))
        """A row for each example, the newest first: x, then y. Another width of x resets it."""
        self.owners = b""
        """Eight bytes for each row, which say whose it is."""

    def learn(self, x: Array, y: float, owner: bytes = bytes(8)) -> None:
        kept = min(len(self.pool), self.size - 1) if self.pool.shape[1] == len(x) + 1 else 0
        if self.pool.shape != (kept + 1, len(x) + 1):
            pool = np.empty((kept + 1, len(x) + 1))
            if kept:
                pool[:kept] = self.pool[:kept]
            self.pool = pool
        _push_front(self.pool, x, y)
        self.owners = owner + self.owners[: 8 * kept]

    def forget(self, owner: bytes) -> None:
        owners = np.frombuffer(self.owners, np.uint64)
        others = owners != np.frombuffer(owner, np.uint64)
        self.pool, self.owners = self.pool[others], owners[others].tobytes()

    def forecast(self, x: Array, weights: Array) -> tuple[float, float, float]:
        """`neighbor`, `neighbor_weight1` and `neighbor_weight2`; NaN with fewer than k examples.

        `x` holds, for each of the weights' levels, the index and then any further variables.
        """
        if len(self.pool) < self.k or self.pool.shape[1] != len(x) + 1:
            return math.nan, math.nan, math.nan
        return _forecast(self.pool, x, weights, self.k)

    def learn_one(self, x: dict[Any, Any], y: float) -> None:
        self.learn(by_name(x), y)

    def predict_one(self, x: dict[Any, Any]) -> float | None:  # type: ignore[override]
        return known(self.forecast(by_name(x), np.ones(len(x)))[1]) if x else None
