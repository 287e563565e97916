"""The chance that a player stays away, from a daily hazard and a direct model."""

import math

import numpy as np
from numba import njit

from online_models.newton import Vector, dot, newton_step, sigmoid

TRAITS = 13
CAPS = (1.0, 2.0, 4.0, 7.0, 14.0)
SIZE = 2 + len(CAPS) + 2 * TRAITS


@njit(cache=True)
def expand(traits: Vector, absent: float) -> Vector:
    x = np.empty(SIZE)
    x[0], x[1] = 1.0, math.log1p(absent)
    for index, cap in enumerate(CAPS):
        x[2 + index] = min(absent, cap) / cap
    x[-2 * TRAITS : -TRAITS] = traits
    x[-TRAITS:] = traits * x[1] / 2
    return x


@njit(cache=True)
def hazard_logit(weights: Vector, traits: Vector, absent: float, days: int, oldest: float) -> float:
    stays_away = 1.0
    for day in range(days):
        stays_away *= sigmoid(dot(weights, expand(traits, min(absent + day, oldest))))
    stays_away = min(max(stays_away, 1e-9), 1 - 1e-9)
    return math.log(stays_away / (1 - stays_away))


class ChurnModel:
    def __init__(self) -> None:
        self.weights = np.zeros((2, SIZE))
        self.covariance = np.stack([np.eye(SIZE) * 0.1, np.eye(SIZE) * 0.02])
        self.covariance[:, 0, 0] = 4.0
        self.examples = [[0, 0], [0, 0]]
        self.oldest = 0.0

    def learn(self, direct: bool, traits: Vector, absent: float, stayed_away: bool) -> None:
        part = int(direct)
        newton_step(self.weights[part], self.covariance[part], expand(traits, absent), stayed_away)
        self.examples[part][stayed_away] += 1
        self.oldest = max(self.oldest, absent)

    def risk(self, traits: Vector, absent: float, horizon: int) -> float | None:
        if min(self.examples[0]) < 50:
            return None
        logit = hazard_logit(self.weights[0], traits, absent, horizon, self.oldest)
        if min(self.examples[1]) >= 200:
            logit = (logit + dot(self.weights[1], expand(traits, absent))) / 2
        return sigmoid(logit)

    def pass_day(self) -> None:
        for part, growth in enumerate((1e-4, 1e-5)):
            self.covariance[part] += np.eye(SIZE) * growth
            self.covariance[part, 0, 0] += 0.01
