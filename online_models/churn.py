"""Churn risk from the daily hazard of return."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from river import base

from online_models import churn_kernels as kernels
from online_models.churn_kernels import AGE_TERMS, FIRST_TRAIT, PHASES, Traits, Vector

AGE_VARIANCE, BIAS_VARIANCE = 0.3, 4.0
EXAMPLES_TO_KNOW_AN_AGE = 10
LONGEST_AGE = 731
TYPICAL_OF = 10_000
"""The typical traits are those of about this many recent sessions."""


class ReturnHazard(base.Classifier):
    """Learns who stays away for one more day, and predicts who stays away for `horizon` days.

    `x` holds `absent` (days since the last activity), optionally `day` (the time in days, for the
    weekly cycle), and traits as of that activity, each of a size near 1. `y` is whether the next
    24 hours passed without a return. Call `pass_day` daily, so that it follows drift.

    Parameters
    ----------
    horizon
        Days without a return that make churn.
    capacity
        How many traits it takes. Further names are ignored.
    min_examples
        It predicts nothing until it has seen this many returns, and as many days away.
    variance
        Of each trait's weights before any example.
    drift, bias_drift
        Added each day to the variance of each weight, and of the bias.

    >>> model = ReturnHazard(horizon=2)
    >>> model.predict_proba_one({"absent": 0})
    {}
    >>> for turn in range(2000):
    ...     model.learn_one({"absent": 0, "keen": 1}, turn % 10 == 0)
    ...     model.learn_one({"absent": 0, "keen": 0}, turn % 10 != 0)
    >>> [round(model.predict_proba_one({"absent": 0, "keen": k})[True], 1) for k in (1, 0)]
    [0.0, 0.8]
    """

    def __init__(
        self,
        horizon: int = 30,
        capacity: int = 40,
        min_examples: int = 50,
        variance: float = 0.05,
        drift: float = 2e-6,
        bias_drift: float = 0.005,
    ) -> None:
        self.horizon = horizon
        self.capacity = capacity
        self.min_examples = min_examples
        self.variance = variance
        self.drift = drift
        self.bias_drift = bias_drift
        self.slots: dict[str, int] = {}
        self.weights = np.zeros(FIRST_TRAIT + len(PHASES) * capacity)
        self.covariance = np.diag(self._prior())
        self.reference = self.weights.copy()
        """The weights of about a week ago, against which drift shows."""
        self.typical = np.zeros(capacity)
        self.outcomes = [0, 0]
        """Returns, and days away."""
        self.examples_by_age = [0]
        self.oldest = 0
        """Absences of up to this many days have been seen often enough."""

    @property
    def ready(self) -> bool:
        return min(self.outcomes) >= self.min_examples

    def slot(self, name: str) -> int | None:
        """A trait's place in the vectors, which a new name is given while there is room."""
        if name not in self.slots and len(self.slots) < self.capacity:
            self.slots[name] = len(self.slots)
        return self.slots.get(name)

    def learn_one(self, x: dict[Any, Any], y: base.typing.ClfTarget) -> None:
        for name in x:
            if name not in ("absent", "day"):
                self.slot(name)
        self.learn(*self._unpack(x), bool(y))

    def predict_proba_one(
        self, x: dict[Any, Any], **kwargs: Any
    ) -> dict[base.typing.ClfTarget, float]:
        if not self.ready:
            return {}
        risk = self.assess(*self._unpack(x), np.zeros(self.capacity, np.int64), np.zeros(1))
        return {False: 1 - risk, True: risk}

    def learn(self, traits: Traits, absent: float, day: float, stayed_away: bool) -> float:
        """`learn_one` for traits in slot order. Returns what the reference weights expected."""
        self.outcomes[stayed_away] += 1
        ages, age = self.examples_by_age, int(absent)
        if age < len(ages):
            ages[age] += 1
            if ages[-1] >= EXAMPLES_TO_KNOW_AN_AGE and len(ages) < LONGEST_AGE:
                self.oldest = len(ages) - 1
                ages.append(0)
            if age == 0:
                kernels.approach(self.typical, traits, 1 / min(ages[0], TYPICAL_OF))
        return kernels.learn(
            self.weights, self.covariance, self.reference, traits, absent, day, stayed_away
        )

    def assess(
        self, traits: Traits, absent: float, day: float, topics: NDArray[np.int64], pushes: Vector
    ) -> float:
        """The risk. `pushes[topics[slot]]` gets each trait's part in it, `pushes[0]` absence's."""
        oldest = self.oldest + absent % 1
        return kernels.assess(
            self.weights, self.typical, traits, absent, day, self.horizon, oldest, topics, pushes
        )

    def pass_day(self) -> None:
        """Grow less sure of the weights, though never less than at the start."""
        growth = np.full(len(self.weights), self.drift)
        growth[0] = self.bias_drift
        variances = self.covariance.diagonal()
        np.fill_diagonal(self.covariance, np.clip(self._prior(), variances, variances + growth))
        self.reference += (self.weights - self.reference) / 7

    def named_weights(self) -> dict[str, float]:
        names = [*AGE_TERMS, *(f"{trait}{phase}" for trait in self.slots for phase in PHASES)]
        return dict(zip(names, self.weights.tolist(), strict=False))

    def _prior(self) -> Vector:
        variances = np.full(len(self.weights), self.variance)
        variances[:FIRST_TRAIT] = AGE_VARIANCE
        variances[0] = BIAS_VARIANCE
        return variances

    def _unpack(self, x: dict[Any, Any]) -> tuple[Traits, float, float]:
        traits = np.zeros(self.capacity, np.float32)
        traits[: len(self.slots)] = [x.get(name, 0.0) for name in self.slots]
        return traits, max(float(x.get("absent", 0)), 0.0), float(x.get("day", 0))
