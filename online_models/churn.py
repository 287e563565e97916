"""Churn risk from the daily hazard of return."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from river import base

from online_models import churn_kernels as kernels
from online_models import newton
from online_models.churn_kernels import AGE_TERMS, FIRST_FEATURE, PHASES
from online_models.newton import NO_PAIRS, Features, Vector, grown

AGE_VARIANCE, BIAS_VARIANCE, SPARSE_VARIANCE = 0.3, 4.0, 0.25
EXAMPLES_TO_KNOW_AN_AGE = 10
LONGEST_AGE = 731
LEAST_RESTLESSNESS, SHOCK = 0.01, 3.0
TYPICAL_OF = 10_000
"""The typical features are those of about this many recent sessions."""


class Absence(NamedTuple):
    features: Features
    """As of the last activity, in the order of their slots, each of a size near 1."""
    absent: float = 0.0
    """Days since then."""
    day: float = 0.0
    """The time in days, for the weekly cycle."""
    sparse: Features = NO_PAIRS
    """Further features, each as a place and then a value. They weigh the same on every day."""
    weekly: bool = True
    """Whether the weekly cycle applies."""


class Explanation(NamedTuple):
    topics: NDArray[np.int64]
    """For each slot, the topic that its feature belongs to. Topic 0 is the absence itself."""
    pushes: Vector
    """A prediction fills in each topic's part in the risk."""
    typical: Vector
    """The features that those parts are relative to."""


class ReturnHazard(base.Classifier):
    """Learns who stays away for one more day, and predicts who stays away for `horizon` days.

    `x` is an `Absence`, and `y` is whether the next 24 hours passed without a return. Call
    `pass_day` daily, so that it follows drift.

    Parameters
    ----------
    horizon
        Days without a return that make churn.
    capacity
        How many features it takes.
    min_examples
        It predicts nothing until it has seen this many returns, and as many days away.
    variance
        Of each feature's weights before any example.
    drift, bias_drift
        Added each day to the variance of each weight, and at most to that of the bias.

    >>> model = ReturnHazard(horizon=2, capacity=1)
    >>> keen, idle = Absence(np.ones(1, np.float32)), Absence(np.zeros(1, np.float32))
    >>> model.predict_proba_one(keen)
    {}
    >>> for turn in range(2000):
    ...     model.learn_one(keen, turn % 10 == 0)
    ...     model.learn_one(idle, turn % 10 != 0)
    >>> [round(model.predict_proba_one(x)[True], 1) for x in (keen, idle)]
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
        self.weights = np.zeros(FIRST_FEATURE + len(PHASES) * capacity)
        self.covariance = np.diag(self._prior())
        self.reference = self.weights.copy()
        """The weights of about a week ago, against which drift shows."""
        self.typical = np.zeros(capacity)
        self.outcomes = [0, 0]
        """Returns, and days away."""
        self.examples_by_age = [0]
        self.oldest = 0
        """Absences of up to this many days have been seen often enough."""
        self.sparse_weights, self.sparse_variances = np.zeros(0), np.zeros(0)
        self.sparse_typical = np.zeros(0)
        self.restlessness = 1.0
        """The share of `bias_drift` that this game has needed."""
        self.surprise = self.surprise_variance = self.last_surprise = 0.0
        self.newest_proba = self.reference_proba = 0.0
        """The newest example's chance of staying away, by the weights and by the reference."""

    @property
    def ready(self) -> bool:
        return min(self.outcomes) >= self.min_examples

    def slot(self, name: str) -> int | None:
        """A feature's place in the vectors, which a new name is given while there is room."""
        if name not in self.slots and len(self.slots) < self.capacity:
            self.slots[name] = len(self.slots)
        return self.slots.get(name)

    def learn_one(self, x: Any, y: base.typing.ClfTarget) -> None:
        (features, absent, day, sparse, weekly), stayed_away = x, bool(y)
        if len(features) != len(self.typical):
            raise ValueError("the model has learnt from another number of features")
        if len(sparse) and (size := int(max(sparse.tolist()[::2])) + 1) > len(self.sparse_weights):
            self.sparse_weights = grown(self.sparse_weights, size)
            self.sparse_variances = grown(self.sparse_variances, size, SPARSE_VARIANCE)
            self.sparse_typical = grown(self.sparse_typical, size)
        terms = kernels.terms(features, absent, day, weekly)
        self.reference_proba = newton.chance(self.reference, terms, self._offset(sparse))
        self.newest_proba = newton.step(
            self.weights,
            self.covariance,
            terms,
            self.sparse_weights,
            self.sparse_variances,
            sparse,
            stayed_away,
        )
        self.outcomes[stayed_away] += 1
        self.surprise += stayed_away - self.newest_proba
        self.surprise_variance += self.newest_proba * (1 - self.newest_proba)
        ages, age = self.examples_by_age, int(absent)
        if age < len(ages):
            ages[age] += 1
            if ages[-1] >= EXAMPLES_TO_KNOW_AN_AGE and len(ages) < LONGEST_AGE:
                self.oldest = len(ages) - 1
                ages.append(0)
            if age == 0:
                rate = 1 / min(ages[0], TYPICAL_OF)
                kernels.approach(self.typical, features, rate)
                kernels.approach_sparse(self.sparse_typical, sparse, rate)

    def predict_proba_one(
        self, x: Any, explanation: Explanation | None = None, **_: Any
    ) -> dict[base.typing.ClfTarget, float]:
        if not self.ready:
            return {}
        features, absent, day, sparse, weekly = x
        if explanation is None:
            explanation = Explanation(np.zeros(len(features), np.int64), np.zeros(1), self.typical)
        topics, pushes, typical = explanation
        oldest = self.oldest + absent % 1
        risk = kernels.predict(
            self.weights,
            typical,
            features,
            self._offset(sparse),
            absent,
            day,
            weekly,
            self.horizon,
            oldest,
            topics,
            pushes,
        )
        return {False: 1 - risk, True: risk}

    def sparse_pushes(self, x: Absence, share: float, least: float) -> list[list[float]]:
        """`share` is that of the examples which can have these features at all."""
        found = kernels.sparse_pushes(
            self.sparse_weights, self.sparse_typical, share, x.sparse, least
        )
        rows: list[list[float]] = found.tolist()
        return rows

    def pass_day(self) -> None:
        """Grow less sure of the weights, though never less than at the start."""
        growth = np.full(len(self.weights), self.drift)
        growth[0] = self.bias_drift * self._adapt()
        variances = self.covariance.diagonal()
        np.fill_diagonal(self.covariance, np.clip(self._prior(), variances, variances + growth))
        self.sparse_variances = np.minimum(self.sparse_variances + self.drift, SPARSE_VARIANCE)
        self.reference += (self.weights - self.reference) / 7

    def named_weights(self) -> dict[str, float]:
        names = [*AGE_TERMS, *(f"{feature}{phase}" for feature in self.slots for phase in PHASES)]
        return dict(zip(names, self.weights.tolist(), strict=False))

    def adopt(self, other: "ReturnHazard") -> None:
        """Take over, by name, what a model with other slots has learnt. This one must be new."""
        theirs, own = [*range(FIRST_FEATURE)], [*range(FIRST_FEATURE)]
        for name, their_slot in other.slots.items():
            if (slot := self.slot(name)) is not None:
                self.typical[slot] = other.typical[their_slot]
                for phase in range(len(PHASES)):
                    theirs.append(FIRST_FEATURE + len(PHASES) * their_slot + phase)
                    own.append(FIRST_FEATURE + len(PHASES) * slot + phase)
        self.weights[own], self.reference[own] = other.weights[theirs], other.reference[theirs]
        self.covariance[np.ix_(own, own)] = other.covariance[np.ix_(theirs, theirs)]
        self.outcomes, self.examples_by_age = other.outcomes, other.examples_by_age
        self.oldest = other.oldest

    def _unit_test_skips(self) -> set[str]:
        # These checks give it a dict, where it takes an `Absence`.
        return {
            "check_bounded_memory_growth",
            "check_classifier_tracks_seen_labels",
            "check_clone_is_independent",
            "check_disappearing_features",
            "check_emerging_features",
            "check_learn_one",
            "check_no_state_aliasing_with_input",
            "check_pickling",
            "check_predict_one_pure",
            "check_predict_proba_one",
            "check_predict_proba_one_binary",
            "check_radically_disappearing_features",
            "check_shuffle_features_no_impact",
        }

    def _adapt(self) -> float:
        """Days that err the same way show a bias that lags, and opposite ways one that jitters."""
        deviations = self.surprise / math.sqrt(self.surprise_variance + 1)
        surprise = min(max(deviations, -2.5), 2.5)
        wanted = self.restlessness * math.exp(0.2 * surprise * self.last_surprise)
        # A shock after a long calm must be followed at once.
        shock = abs(deviations) > SHOCK
        self.restlessness = 1.0 if shock else min(max(wanted, LEAST_RESTLESSNESS), 1.0)
        self.surprise, self.surprise_variance, self.last_surprise = 0.0, 0.0, surprise
        return self.restlessness

    def _offset(self, sparse: Features) -> float:
        return newton.sparse_sum(self.sparse_weights, sparse) if len(sparse) else 0.0

    def _prior(self) -> Vector:
        variances = np.full(len(self.weights), self.variance)
        variances[:FIRST_FEATURE] = AGE_VARIANCE
        variances[0] = BIAS_VARIANCE
        return variances
