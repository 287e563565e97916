"""Logistic regression by online Newton steps, with a full covariance."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

Vector = NDArray[np.float64]

LEAST_CURVATURE = 0.003
"""Keeps one surprise about a near-certain example from throwing the weights far."""


@njit(cache=True)
def sigmoid(logit: float) -> float:
    return 1.0 / (1.0 + math.exp(-max(logit, -30.0)))


@njit(cache=True)
def dot(left: Vector, right: Vector) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@njit(cache=True)
def newton_step(weights: Vector, covariance: Vector, x: Vector, label: bool) -> float:
    """Learn one example in place, and return what was predicted for it."""
    size = len(x)
    predicted = sigmoid(dot(weights, x))
    direction = np.zeros(size)
    for row in range(size):
        if x[row] != 0.0:
            for column in range(size):
                direction[column] += covariance[row, column] * x[row]
    curvature = max(predicted * (1.0 - predicted), LEAST_CURVATURE)
    gain = 1.0 / (1.0 + curvature * dot(x, direction))
    for row in range(size):
        weights[row] += gain * (label - predicted) * direction[row]
    direction *= math.sqrt(curvature * gain)
    for row in range(size):
        if direction[row] != 0.0:
            for column in range(size):
                covariance[row, column] -= direction[row] * direction[column]
    return predicted
