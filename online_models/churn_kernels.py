"""The arithmetic of the return hazard, compiled.

The weights are those of `AGE_TERMS`, then three for each feature: one that always applies, one that
fades out over the first day away, and one that turns over the first week.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from online_models.newton import Features, Vector

CAPS = (1.0, 2.0, 4.0, 7.0, 14.0)
AGE_TERMS = ("bias", "log_absence", *(f"absence_to_{cap:.0f}" for cap in CAPS), "sin", "cos")
PHASES = ("", "*first_day", "*first_week")
FIRST_FEATURE = len(AGE_TERMS)


@njit(cache=True)
def _sigmoid(logit: float) -> float:
    return 1.0 / (1.0 + math.exp(-max(logit, -30.0)))


@njit(cache=True)
def _phases(absent: float) -> tuple[float, float, float]:
    return 1.0, min(absent, 1.0) - 1.0, min(absent, 7.0) / 7.0 - 0.5


@njit(cache=True)
def _week(day: float, weekly: bool) -> tuple[float, float]:
    if not weekly:
        return 0.0, 0.0
    angle = day % 7.0 * (2.0 * math.pi / 7.0)
    return math.sin(angle) / 2.0, math.cos(angle) / 2.0


@njit(cache=True)
def terms(features: Features, absent: float, day: float, weekly: bool) -> Vector:
    x = np.empty(FIRST_FEATURE + len(PHASES) * len(features))
    x[0], x[1] = 1.0, math.log1p(absent)
    for index, cap in enumerate(CAPS):
        x[2 + index] = min(absent, cap) / cap
    x[FIRST_FEATURE - 2], x[FIRST_FEATURE - 1] = _week(day, weekly)
    for feature in range(len(features)):
        for phase, scale in enumerate(_phases(absent)):
            x[FIRST_FEATURE + len(PHASES) * feature + phase] = features[feature] * scale
    return x


@njit(cache=True)
def approach(mean: Vector, features: Features, rate: float) -> None:
    for feature in range(len(features)):
        mean[feature] += rate * (features[feature] - mean[feature])


@njit(cache=True)
def approach_sparse(mean: Vector, pairs: Features, rate: float) -> None:
    mean *= 1.0 - rate
    for at in range(0, len(pairs), 2):
        mean[int(pairs[at])] += rate * pairs[at + 1]


@njit(cache=True)
def _logit(weights: Vector, by_phase: Vector, absent: float) -> float:
    logit: float = weights[0] + weights[1] * math.log1p(absent)
    for index, cap in enumerate(CAPS):
        logit += weights[2 + index] * min(absent, cap) / cap
    for phase, scale in enumerate(_phases(absent)):
        logit += by_phase[phase] * scale
    return logit


@njit(cache=True)
def predict(
    weights: Vector,
    typical: Vector,
    features: Features,
    offset: float,
    absent: float,
    day: float,
    weekly: bool,
    horizon: int,
    oldest: float,
    topics: NDArray[np.int64],
    pushes: Vector,
) -> float:
    """The chance of staying away on each of `horizon` days. Ages past `oldest` count as that.

    Fills `pushes` with how far each topic raises the daily log-odds of staying away: the first
    is the absence so far, and the others are the features' distances from `typical`. Days weigh as
    they do in the derivative of the risk.
    """
    by_feature = weights[FIRST_FEATURE:].reshape(len(features), len(PHASES))
    by_phase, exposure = np.zeros(len(PHASES)), np.zeros(len(PHASES))
    for feature in range(len(features)):
        for phase in range(len(PHASES)):
            by_phase[phase] += by_feature[feature, phase] * features[feature]
    by_phase[0] += offset
    pushes[:] = 0.0
    risk = 1.0
    for ahead in range(horizon):
        age = min(absent + ahead, oldest)
        logit = _logit(weights, by_phase, age)
        sine, cosine = _week(day + ahead, weekly)
        away = _sigmoid(
            logit + weights[FIRST_FEATURE - 2] * sine + weights[FIRST_FEATURE - 1] * cosine
        )
        risk *= away
        returns = 1.0 - away + 1e-12
        pushes[0] += returns * (logit - _logit(weights, by_phase, min(float(ahead), oldest)))
        for phase, scale in enumerate(_phases(age)):
            exposure[phase] += returns * scale
    for feature in range(len(features)):
        distance = features[feature] - typical[feature]
        for phase in range(len(PHASES)):
            pushes[topics[feature]] += by_feature[feature, phase] * exposure[phase] * distance
    pushes /= exposure[0]
    return risk


@njit(cache=True)
def sparse_pushes(
    weights: Vector, typical: Vector, share: float, pairs: Features, least: float
) -> Vector:
    """A row for each sparse feature that raises the log-odds by `least` or more.

    It holds the place, the value, its distance from `typical / share`, and that push.
    """
    values = np.zeros(len(weights))
    for at in range(0, len(pairs), 2):
        if pairs[at] < len(weights):
            values[int(pairs[at])] = pairs[at + 1]
    rows, count = np.empty((len(weights), 4)), 0
    for place in range(len(weights)):
        distance = values[place] - typical[place] / share
        push = distance * weights[place]
        if push >= least:
            rows[count, 0], rows[count, 1] = place, values[place]
            rows[count, 2], rows[count, 3] = distance, push
            count += 1
    return rows[:count]
