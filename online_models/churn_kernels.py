"""The arithmetic of the return hazard, compiled.

The weights are those of `AGE_TERMS`, then three for each trait: one that always applies, one that
fades out over the first day away, and one that turns over the first week.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Traits = NDArray[np.float32]

CAPS = (1.0, 2.0, 4.0, 7.0, 14.0)
AGE_TERMS = ("bias", "log_absence", *(f"absence_to_{cap:.0f}" for cap in CAPS), "sin", "cos")
PHASES = ("", "*first_day", "*first_week")
FIRST_TRAIT = len(AGE_TERMS)
LEAST_CURVATURE = 0.003
"""Keeps one surprise about a near-certain example from throwing the weights far."""


@njit(cache=True)
def _sigmoid(logit: float) -> float:
    return 1.0 / (1.0 + math.exp(-max(logit, -30.0)))


@njit(cache=True)
def _phases(absent: float) -> tuple[float, float, float]:
    return 1.0, min(absent, 1.0) - 1.0, min(absent, 7.0) / 7.0 - 0.5


@njit(cache=True)
def _week(day: float) -> tuple[float, float]:
    angle = day % 7.0 * (2.0 * math.pi / 7.0)
    return math.sin(angle) / 2.0, math.cos(angle) / 2.0


@njit(cache=True)
def _terms(traits: Traits, absent: float, day: float) -> Vector:
    x = np.empty(FIRST_TRAIT + len(PHASES) * len(traits))
    x[0], x[1] = 1.0, math.log1p(absent)
    for index, cap in enumerate(CAPS):
        x[2 + index] = min(absent, cap) / cap
    x[FIRST_TRAIT - 2], x[FIRST_TRAIT - 1] = _week(day)
    for trait in range(len(traits)):
        for phase, scale in enumerate(_phases(absent)):
            x[FIRST_TRAIT + len(PHASES) * trait + phase] = traits[trait] * scale
    return x


@njit(cache=True)
def learn(
    weights: Vector,
    covariance: Vector,
    reference: Vector,
    traits: Traits,
    absent: float,
    day: float,
    stayed_away: bool,
) -> float:
    """One online Newton step, in place. Returns what the `reference` weights expected."""
    x = _terms(traits, absent, day)
    size = len(x)
    direction = np.zeros(size)
    logit = reference_logit = spread = 0.0
    # Plain loops, not BLAS, whose sums differ in order from one processor to the next.
    for row in range(size):
        value = x[row]
        if value != 0.0:
            logit += weights[row] * value
            reference_logit += reference[row] * value
            for column in range(size):
                direction[column] += covariance[row, column] * value
    for row in range(size):
        spread += x[row] * direction[row]
    predicted = _sigmoid(logit)
    curvature = max(predicted * (1.0 - predicted), LEAST_CURVATURE)
    gain = 1.0 / (1.0 + curvature * spread)
    root = math.sqrt(curvature * gain)
    for row in range(size):
        weights[row] += gain * (stayed_away - predicted) * direction[row]
        direction[row] *= root
    for row in range(size):
        value = direction[row]
        if value != 0.0:
            for column in range(size):
                covariance[row, column] -= value * direction[column]
    return _sigmoid(reference_logit)


@njit(cache=True)
def approach(mean: Vector, traits: Traits, rate: float) -> None:
    for trait in range(len(traits)):
        mean[trait] += rate * (traits[trait] - mean[trait])


@njit(cache=True)
def _logit(weights: Vector, by_phase: Vector, absent: float) -> float:
    logit: float = weights[0] + weights[1] * math.log1p(absent)
    for index, cap in enumerate(CAPS):
        logit += weights[2 + index] * min(absent, cap) / cap
    for phase, scale in enumerate(_phases(absent)):
        logit += by_phase[phase] * scale
    return logit


@njit(cache=True)
def assess(
    weights: Vector,
    typical: Vector,
    traits: Traits,
    absent: float,
    day: float,
    horizon: int,
    oldest: float,
    topics: NDArray[np.int64],
    pushes: Vector,
) -> float:
    """The chance of staying away on each of `horizon` days. Ages past `oldest` count as that.

    Fills `pushes` with how far each topic raises the daily log-odds of staying away: the first
    is the absence so far, and the others are the traits' distances from `typical`. Days weigh as
    they do in the derivative of the risk.
    """
    by_trait = weights[FIRST_TRAIT:].reshape(len(traits), len(PHASES))
    by_phase, exposure = np.zeros(len(PHASES)), np.zeros(len(PHASES))
    for trait in range(len(traits)):
        for phase in range(len(PHASES)):
            by_phase[phase] += by_trait[trait, phase] * traits[trait]
    pushes[:] = 0.0
    risk = 1.0
    for ahead in range(horizon):
        age = min(absent + ahead, oldest)
        logit = _logit(weights, by_phase, age)
        sine, cosine = _week(day + ahead)
        away = _sigmoid(logit + weights[FIRST_TRAIT - 2] * sine + weights[FIRST_TRAIT - 1] * cosine)
        risk *= away
        returns = 1.0 - away + 1e-12
        pushes[0] += returns * (logit - _logit(weights, by_phase, min(float(ahead), oldest)))
        for phase, scale in enumerate(_phases(age)):
            exposure[phase] += returns * scale
    for trait in range(len(traits)):
        distance = traits[trait] - typical[trait]
        for phase in range(len(PHASES)):
            pushes[topics[trait]] += by_trait[trait, phase] * exposure[phase] * distance
    pushes /= exposure[0]
    return risk
