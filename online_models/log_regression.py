"""Least squares of log y on log x, from running sums."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from river import base

Array = NDArray[np.float64]

COLLINEAR = 1e-10
"""An input that the earlier ones explain to within this share is left out of the fit."""
LARGEST_LOG = 100.0
NEGLIGIBLE = 1e-30
"""A divisor this small counts as 0, since a product with it may underflow or a ratio overflow."""


@njit(cache=True)
def _add(sums: Array, x: Array, y: float) -> None:
    terms = np.ones(len(sums))
    for index in range(1, len(terms)):
        value = x[index - 1] if index <= len(x) else y
        if not value > 0:
            return
        terms[index] = math.log(value)
    for row in range(len(terms)):
        for column in range(len(terms)):
            sums[row, column] += terms[row] * terms[column]


@njit(cache=True)
def _solve(sums: Array, x: Array) -> float:
    """Gaussian elimination, carrying the inputs along in place of a back substitution."""
    terms = np.zeros(len(sums))
    terms[0] = 1.0
    for index in range(len(x)):
        if not x[index] > 0:
            return math.nan
        terms[index + 1] = math.log(x[index])
    rest = sums.copy()
    for pivot in range(len(x) + 1):
        if rest[pivot, pivot] > COLLINEAR * sums[pivot, pivot]:
            for row in range(pivot + 1, len(terms)):
                factor = rest[pivot, row] / rest[pivot, pivot]
                terms[row] -= factor * terms[pivot]
                for column in range(row, len(terms)):
                    rest[row, column] -= factor * rest[pivot, column]
    return math.exp(-terms[-1]) if -terms[-1] < LARGEST_LOG else math.nan


class LogRegression(base.Regressor):
    """Gives what a batch fit on all examples would. A value of 0 or less is not learnt from.

    `learn_one` and `predict_one` read the features in the order of their names, and give None for
    an input of 0 or less, or with fewer than `examples_per_term` examples for each term.

    >>> model = LogRegression()
    >>> for last in range(1, 11):
    ...     model.learn_one({"last": last}, 3 * last**2)
    >>> round(model.predict_one({"last": 20}))
    1200
    """

    def __init__(self, examples_per_term: int = 5) -> None:
        self.examples_per_term = examples_per_term
        self.sums: Array = np.zeros((1, 1))
        """Of the products of 1, log x and log y. A change in the number of inputs resets it."""

    def learn(self, x: Array, y: float) -> None:
        if len(self.sums) != len(x) + 2:
            self.sums = np.zeros((len(x) + 2, len(x) + 2))
        _add(self.sums, x, y)

    def forecast(self, x: Array) -> float:
        """NaN where there is none."""
        if len(self.sums) != len(x) + 2 or self.sums[0, 0] < self.examples_per_term * (len(x) + 1):
            return math.nan
        return _solve(self.sums, x)

    def learn_one(self, x: dict[Any, Any], y: float) -> None:
        self.learn(by_name(x), float(y))

    def predict_one(self, x: dict[Any, Any]) -> float | None:  # type: ignore[override]
        return known(self.forecast(by_name(x)))


def by_name(x: Mapping[Any, float]) -> Array:
    return np.array([x[name] for name in sorted(x)], dtype=np.float64)


def known(value: float) -> float | None:
    """None for NaN, which stands for an unknown value in arrays."""
    return value if math.isfinite(value) else None
