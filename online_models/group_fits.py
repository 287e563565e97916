"""The arithmetic of the group regressions, apart from River so that it can be compiled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf, log1p, nan
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

INPUTS: Final[tuple[str, ...]] = (
    "size",
    "level_diversity",
    "class_diversity",
    "familiarity1",
    "familiarity2",
)
METHODS: Final = {"composition": slice(0, 3), "familiarity": slice(3, 5), "all": slice(0, 5)}

Features = tuple[float, float, float, float, float]
Predictions = tuple[float | None, float | None, float | None, float | None]

_SMALLEST_BATCH: Final = 16
_LARGEST_BATCH: Final = 512
_RIDGE: Final = 1e-3
_CLIP_DEVIATIONS: Final = 5
_TRUST_DECAY: Final = 0.98


def to_features(
    size: float,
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


@dataclass(slots=True, eq=False)
class GroupFits:
    min_examples: int
    examples: int = 0
    total: float = 0.0
    lowest: float = 0.0
    highest: float = 0.0
    floor: float = -inf
    ceiling: float = inf
    batch: list[float] = field(default_factory=list)
    batch_size: int = _SMALLEST_BATCH
    moments: NDArray[Any] = field(default_factory=lambda: np.zeros((7, 7)))
    """The sums of products of a constant, the inputs and the outcome."""
    seen: NDArray[Any] = field(default_factory=lambda: np.zeros((2, 5)))
    slopes: NDArray[Any] = field(default_factory=lambda: np.zeros((5, 3)))
    evidence: NDArray[Any] = field(default_factory=lambda: np.zeros((3, 3)))
    centres: list[float] = field(default_factory=lambda: [0.0] * 5)
    weights: list[float] = field(default_factory=lambda: [0.0] * 10)

    def learn(self, features: Features, outcome: float) -> None:
        if not self.examples:
            self.lowest = self.highest = outcome
        elif outcome < self.lowest:
            self.lowest = outcome
        elif outcome > self.highest:
            self.highest = outcome
        if not self.floor <= outcome <= self.ceiling:
            outcome = min(max(outcome, self.floor), self.ceiling)
        self.examples += 1
        self.total += outcome
        a, b, c, d, e = features
        batch = self.batch
        batch += [a, b, c, d, e, outcome]
        if len(batch) >= 6 * self.batch_size:
            self._refit()

    def predict(self, features: Features) -> Predictions:
        """The running mean and then each of METHODS, within the range of the outcomes seen."""
        if self.examples < self.min_examples:
            return None, None, None, None
        # Written out, since this runs twice for every group task. Only NaN differs from itself.
        a, b, c, d, e = features
        centre_a, centre_b, centre_c, centre_d, centre_e = self.centres
        a -= centre_a
        b = b - centre_b if b == b else 0.0
        c = c - centre_c if c == c else 0.0
        d = d - centre_d if d == d else 0.0
        e = e - centre_e if e == e else 0.0
        w0, w1, w2, w3, w4, w5, w6, w7, w8, w9 = self.weights
        mean, low, high = self.total / self.examples, self.lowest, self.highest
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
        weights = iter(self.weights)
        mean = self.total / max(self.examples, 1)
        found = {}
        for method, used in METHODS.items():
            found[method] = {"mean": mean, "lowest": self.lowest, "highest": self.highest}
            for name, centre in zip(INPUTS[used], self.centres[used], strict=True):
                found[method] |= {name: next(weights), f"{name}_centre": centre}
        return found

    def _refit(self) -> None:
        batch = np.array(self.batch).reshape(-1, 6)
        self.batch = []
        self.batch_size = min(max(self.examples // 16, _SMALLEST_BATCH), _LARGEST_BATCH)
        known = ~np.isnan(batch[:, :5])
        self.seen += known.sum(axis=0), np.where(known, batch[:, :5], 0).sum(axis=0)
        centres = self.seen[1] / np.maximum(self.seen[0], 1)
        inputs, outcomes = np.where(known, batch[:, :5], centres), batch[:, 5]
        if self.examples == len(batch):
            # The first batch had no limits, so it is held against its own median.
            middle = np.median(outcomes)
            outcomes = np.clip(outcomes, *_limits(middle, np.median(abs(outcomes - middle))))

        rows = np.column_stack([np.ones(len(batch)), inputs, outcomes])
        self.moments += rows.T @ rows
        means = self.moments[0, 1:] / self.moments[0, 0]
        trust = self._trust((inputs - centres) @ self.slopes, outcomes - means[5])

        covariance = self.moments[1:, 1:] / self.moments[0, 0] - np.outer(means, means)
        self.total = float(self.moments[0, 6])
        self.floor, self.ceiling = _limits(means[5], max(covariance[5, 5], 0) ** 0.5)
        # The floor gives no weight to an input that never varies.
        ridge = np.diag(_RIDGE * np.diag(covariance) + 1e-6)
        self.centres, self.weights = centres.tolist(), []
        for method, used in enumerate(METHODS.values()):
            slopes = np.linalg.solve((covariance + ridge)[used, used], covariance[used, 5])
            self.slopes[used, method] = slopes
            self.weights += (slopes * trust[method]).tolist()

    def _trust(self, claimed: NDArray[Any], actual: NDArray[Any]) -> NDArray[Any]:
        """The share of each fit's departures from the mean that came true, less its error."""
        agreement = claimed * actual[:, None]
        self.evidence *= _TRUST_DECAY
        self.evidence += np.sum([agreement, agreement**2, claimed**2], axis=1)
        agreed, noise, scale = self.evidence
        trust: NDArray[Any] = np.clip((agreed - np.sqrt(noise)) / (scale + 1e-300), 0, 1)
        return trust


def _limits(centre: float, deviation: float) -> tuple[float, float]:
    # A rare outcome, such as a death, must get in even if all before it were alike.
    reach = max(_CLIP_DEVIATIONS * deviation, abs(centre), 1)
    return float(centre - reach), float(centre + reach)
