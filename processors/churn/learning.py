"""Teaches the model, reports it daily, and tells the operators when players change their ways."""

from dataclasses import dataclass
from math import hypot, sqrt
from typing import Final

import numpy as np
from mypy_extensions import mypyc_attr

from online_models.churn import ReturnHazard
from processors.alerts import raise_alert
from processors.churn.state import Lesson
from processors.churn.traits import COUNTS_KEPT, TRAITS
from processors.saving import Saved
from processors.world import World
from schemas.tables.models import ModelRow
from schemas.time import DAY

SETTLING_DAYS: Final = 14
"""Until then the model changes because it is new."""
ORDINARY_SWING: Final = 0.02
"""How far a day's return rate strays for no lasting cause, however many play."""


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class DayTally(Saved):
    """Today's lessons, against the model of a week ago."""

    days_ready: int = 0
    lessons: int = 0
    returns: int = 0
    expected: float = 0.0
    variance: float = 0.0


class Learning:
    def __init__(self, world: World) -> None:
        settings = world.settings.churn
        self.model = world.state.model(
            "churn", lambda: ReturnHazard(capacity=len(TRAITS) + COUNTS_KEPT)
        )
        self.model.horizon = settings.horizon_days
        self.model.min_examples = settings.min_examples
        self._world = world
        self._tally = world.state.single("churn/tally", DayTally)
        self._daily = world.timers.add("churn/daily", self._end_day)

    def teach(self, lesson: Lesson) -> None:
        traits = np.frombuffer(lesson.traits, np.float32)
        away = self.model.learn(traits, lesson.absent, lesson.at / DAY, not lesson.returned)
        tally = self._tally
        if not tally.lessons:
            self._daily.set("", self._world.now + DAY)
        tally.lessons += 1
        tally.returns += lesson.returned
        tally.expected += 1 - away
        tally.variance += away * (1 - away)

    def _end_day(self, _: str) -> None:
        world, model, tally = self._world, self.model, self._tally
        model.pass_day()
        tally.days_ready += model.ready
        if tally.days_ready <= SETTLING_DAYS or self._has_drifted():
            model.reference = model.weights.copy()
        tally.lessons = tally.returns = 0
        tally.expected = tally.variance = 0.0
        world.emit(
            ModelRow(
                server=world.server,
                model="churn",
                at=world.now,
                examples=sum(model.outcomes),
                ready=model.ready,
                parameters=model.named_weights(),
                version=world.clock.step,
            )
        )

    def _has_drifted(self) -> bool:
        # River's drift package takes over a second to import, which a short log is spared.
        from river.drift import PageHinkley

        world, tally = self._world, self._tally
        detector = world.state.model("churn/drift", lambda: PageHinkley(min_instances=3, delta=1.0))
        detector.threshold = world.settings.churn.drift_threshold
        noise = hypot(sqrt(tally.variance), ORDINARY_SWING * tally.expected, 1)
        detector.update((tally.returns - tally.expected) / noise)
        if not detector.drift_detected:
            return False
        reason = (
            f"players have changed their ways: {tally.returns / tally.lessons:.0%} came back "
            f"within a day, where last week's model expected {tally.expected / tally.lessons:.0%}"
        )
        raise_alert(world, "churn_drift", [reason])
        return True
