"""The Composition, Familiarity and All regressions for one outcome of a group task."""

from collections.abc import Mapping
from math import inf, log1p, nan
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray
from river import base

INPUTS = ("size", "level_diversity", "class_diversity", "familiarity1", "familiarity2")
METHODS = {"composition": slice(0, 3), "familiarity": slice(3, 5), "all": slice(0, 5)}

Features = tuple[float, float, float, float, float]
Predictions = tuple[float | None, float | None, float | None, float | None]

_EXAMPLE = Struct("<6d")
_SMALLEST_BATCH, _LARGEST_BATCH = 16, 512
_RIDGE = 1e-3
_CLIP_DEVIATIONS = 5
_TRUST_DECAY = 0.98


def to_features(
    size: int,
    level_diversity: float | None = None,
    class_diversity: float | None = None,
    familiarity1: float | None = None,
    familiarity2: float | None = None,
) -> Features:
    """The unbounded inputs go in as logs, so that one huge group can't tilt the fit."""
    return (
        log1p(size),
        nan if level_diversity is None else log1p(level_diversity),
        nan if class_diversity is None else class_diversity,
        nan if familiarity1 is None else familiarity1,
        nan if familiarity2 is None else log1p(familiarity2),
    )


def predict_from(parameters: Mapping[str, float], features: Features) -> float:
    """What a regression would predict, from its `parameters` in the `models` table."""
    value = parameters["mean"]
    for name, feature in zip(INPUTS, features, strict=True):
        if name in parameters and feature == feature:
            value += parameters[name] * (feature - parameters[f"{name}_centre"])
    return min(max(value, parameters["lowest"]), parameters["highest"])


class GroupRegression(base.Regressor):
    """Three least-squares fits around the running mean, solved from one matrix of moments.

    Examples enter the matrix in batches that depend only on their number. A missing input stands
    at its mean. Each fit is scaled by how much of it has held on examples that it had not seen, so
    without a signal it gives the running mean. A freak outcome is clipped, for the mean and the
    fits alike. `predict_one` gives the fit on all inputs.

    >>> model = GroupRegression()
    >>> for number in range(2_000):
    ...     familiar = number % 5 / 4
    ...     model.learn_one({"size": 4, "familiarity1": familiar}, 50 + 40 * familiar)
    >>> round(model.predict_one({"size": 4, "familiarity1": 0.75}))
    80
    """

    def __init__(self, min_examples: int = 50) -> None:
        self.min_examples = min_examples
        self.examples = 0
        self._total = self._lowest = self._highest = 0.0
        self._floor, self._ceiling = -inf, inf
        self._batch: list[bytes] = []
        self._batch_size = _SMALLEST_BATCH
        # The sums of products of a constant, the inputs and the outcome.
        self._moments = np.zeros((7, 7))
        self._seen = np.zeros((2, 5))
        self._slopes = np.zeros((5, 3))
        self._evidence = np.zeros((3, 3))
        self._centres = [0.0] * 5
        self._weights = [0.0] * 10

    def learn_one(self, x: dict[Any, Any], y: float) -> None:
        self.learn(_from_dict(x), y)

    def predict_one(self, x: dict[Any, Any]) -> Any:
        return self.predict(_from_dict(x))[-1]

    def learn(self, features: Features, outcome: float) -> None:
        if not self.examples:
            self._lowest = self._highest = outcome
        elif outcome < self._lowest:
            self._lowest = outcome
        elif outcome > self._highest:
            self._highest = outcome
        if not self._floor <= outcome <= self._ceiling:
            outcome = min(max(outcome, self._floor), self._ceiling)
        self.examples += 1
        self._total += outcome
        self._batch.append(_EXAMPLE.pack(*features, outcome))
        if len(self._batch) >= self._batch_size:
            self._refit()

    def predict(self, features: Features) -> Predictions:
        """The running mean and then each of METHODS, within the range of the outcomes seen."""
        if self.examples < self.min_examples:
            return None, None, None, None
        # Written out, since this runs twice for every group task. Only NaN differs from itself.
        a, b, c, d, e = features
        centre_a, centre_b, centre_c, centre_d, centre_e = self._centres
        a -= centre_a
        b = b - centre_b if b == b else 0.0
        c = c - centre_c if c == c else 0.0
        d = d - centre_d if d == d else 0.0
        e = e - centre_e if e == e else 0.0
        w0, w1, w2, w3, w4, w5, w6, w7, w8, w9 = self._weights
        mean, low, high = self._total / self.examples, self._lowest, self._highest
        x = mean + w0 * a + w1 * b + w2 * c
        y = mean + w3 * d + w4 * e
        z = mean + w5 * a + w6 * b + w7 * c + w8 * d + w9 * e
        return (
            mean,
            low if x < low else high if x > high else x,
            low if y < low else high if y > high else y,
            low if z < low else high if z > high else z,
        )

    def parameters(self) -> dict[str, dict[str, float]]:
        """For each of METHODS, what `predict_from` needs."""
        weights = iter(self._weights)
        mean = self._total / max(self.examples, 1)
        found = {}
        for method, used in METHODS.items():
            found[method] = {"mean": mean, "lowest": self._lowest, "highest": self._highest}
            for name, centre in zip(INPUTS[used], self._centres[used], strict=True):
                found[method] |= {name: next(weights), f"{name}_centre": centre}
        return found

    def _refit(self) -> None:
        batch = np.frombuffer(b"".join(self._batch), "<f8").reshape(-1, 6)
        self._batch = []
        self._batch_size = min(max(self.examples // 16, _SMALLEST_BATCH), _LARGEST_BATCH)
        known = ~np.isnan(batch[:, :5])
        self._seen += known.sum(axis=0), np.where(known, batch[:, :5], 0).sum(axis=0)
        centres = self._seen[1] / np.maximum(self._seen[0], 1)
        inputs, outcomes = np.where(known, batch[:, :5], centres), batch[:, 5]
        if self.examples == len(batch):
            # The first batch had no limits, so it is held against its own median.
            middle = np.median(outcomes)
            outcomes = np.clip(outcomes, *_limits(middle, np.median(abs(outcomes - middle))))

        rows = np.column_stack([np.ones(len(batch)), inputs, outcomes])
        self._moments += rows.T @ rows
        means = self._moments[0, 1:] / self._moments[0, 0]
        trust = self._trust((inputs - centres) @ self._slopes, outcomes - means[5])

        covariance = self._moments[1:, 1:] / self._moments[0, 0] - np.outer(means, means)
        self._total = float(self._moments[0, 6])
        self._floor, self._ceiling = _limits(means[5], max(covariance[5, 5], 0) ** 0.5)
        # The floor gives no weight to an input that never varies.
        ridge = np.diag(_RIDGE * np.diag(covariance) + 1e-6)
        self._centres, self._weights = centres.tolist(), []
        for method, used in enumerate(METHODS.values()):
            slopes = np.linalg.solve((covariance + ridge)[used, used], covariance[used, 5])
            self._slopes[used, method] = slopes
            self._weights += (slopes * trust[method]).tolist()

    def _trust(self, claimed: NDArray[Any], actual: NDArray[Any]) -> NDArray[Any]:
        """The share of each fit's departures from the mean that came true, less its error."""
        agreement = claimed * actual[:, None]
        self._evidence *= _TRUST_DECAY
        self._evidence += np.sum([agreement, agreement**2, claimed**2], axis=1)
        agreed, noise, scale = self._evidence
        trust: NDArray[Any] = np.clip((agreed - np.sqrt(noise)) / (scale + 1e-300), 0, 1)
        return trust


def _limits(centre: float, deviation: float) -> tuple[float, float]:
    # A rare outcome, such as a death, must get in even if all before it were alike.
    reach = max(_CLIP_DEVIATIONS * deviation, abs(centre), 1)
    return float(centre - reach), float(centre + reach)


def _from_dict(x: dict[Any, Any]) -> Features:
    return to_features(x.get("size", 1), *(x.get(name) for name in INPUTS[1:]))
