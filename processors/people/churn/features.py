"""The model's inputs: a person as they were when their last session closed."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import copysign, log, log1p
from typing import TYPE_CHECKING, Final

import numpy as np
from librt.strings import read_f32_le
from mypy_extensions import mypyc_attr

from online_models.churn import Absence
from processors.people.churn.floats import to_singles
from processors.people.churn.habits import HABIT_INPUTS, describe
from processors.people.churn.state import ChurnState, Form, LastSession
from processors.people.descriptions.features import in_session, logged, so_far
from processors.people.descriptions.vocabulary import COUNT, Vocabulary
from processors.people.person import Person, number
from processors.runtime.state import Declared
from schemas.summaries import Closed
from schemas.time import DAY, MINUTE

if TYPE_CHECKING:
    from processors.people.churn.learning import Learning

INPUTS: Final = HABIT_INPUTS | {
    "session_length_trend": "hours",
    "level": "level",
    "sessions_at_level": "progress",
    "pace_trend": "pace",
    "failures": "failures",
    "earlier_failures": "failures",
    "anxiety": "flow",
    "boredom": "flow",
    "companions": "company",
    "companions_gone": "company",
    "payer": "spending",
    "just_bought": "spending",
    "alignment": "alignment",
    "has_cancelled": "cancel",
    "newcomer": "attendance",
    "newness": "attendance",
    "new_minutes": "first minutes",
    "new_tasks": "first tasks",
    "new_xp_per_task": "first xp",
    "new_best_xp": "first xp",
    "new_failures": "failures",
}
"""Each with the topic of its reason. What a log does not have is 0."""
COUNTS_KEPT: Final = 8
DENSE: Final = len(INPUTS) + COUNTS_KEPT
PLACES: Final = {name: place for place, name in enumerate(INPUTS)}
_FIRST_SESSION: Final = PLACES["first_session"]
USUAL_OF: Final = 2_000
CANCEL_COUNTS_FOR: Final = 90 * DAY
FORM_KEPT: Final = 0.7
"""Each session leaves this much of the weight of those before it."""


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Usual:
    """The means of `measures` over recent newcomers' sessions. Games differ by orders of size."""

    sessions: int = 0
    means: list[float] = field(default_factory=lambda: [0.0] * 5)


USUAL: Final = Declared("churn/usual", "game", Usual)


def measures(session: LastSession) -> list[float]:
    per_task = session.xp / max(session.tasks, 1)
    amounts = [minutes_of(session), float(session.tasks), per_task, session.best_xp]
    failing = _failing(session.failures, session.successes + session.failures)
    return [*[logged(amount) for amount in amounts], failing]


def input_of(inputs: bytes, name: str) -> float:
    return read_f32_le(inputs, 4 * PLACES[name])


def to_absence(inputs: bytes, absent: float, at: int) -> Absence:
    values = np.frombuffer(inputs, np.float32)
    # After one session, a person has no weekly rhythm yet.
    weekly = input_of(inputs, "newness") < 1
    return Absence(values[:DENSE], absent, at / DAY, values[DENSE:], weekly)


def remember_form(form: Form, session: LastSession) -> None:
    form.sessions = FORM_KEPT * form.sessions + 1
    form.minutes = FORM_KEPT * form.minutes + minutes_of(session)
    form.xp = FORM_KEPT * form.xp + session.xp
    form.attempts = FORM_KEPT * form.attempts + session.successes + session.failures
    form.failures = FORM_KEPT * form.failures + session.failures


def minutes_of(session: LastSession) -> float:
    return session.millis / MINUTE


def pace_ratio(form: Form, session: LastSession) -> float | None:
    """XP a minute in this session, over the same in the earlier ones."""
    minutes = minutes_of(session)
    if form.xp <= 0 or min(minutes, form.minutes) < 1:
        return None
    return max(session.xp, 0) / minutes / form.xp * form.minutes


def has_cancelled(state: ChurnState, session: LastSession) -> bool:
    return state.last_cancel is not None and session.end - state.last_cancel < CANCEL_COUNTS_FOR


class FeatureBuilder:
    def __init__(self, learning: Learning, vocabulary: Vocabulary, usual: Usual) -> None:
        self._learning = learning
        self._vocabulary = vocabulary
        self._usual = usual

    def last_session(self, end: int, closed: Closed) -> LastSession:
        counts = {
            name: closed.counts[name]
            for name in sorted(closed.counts)
            if self._learning.slot(COUNT + name) is not None
        }
        return LastSession(
            end,
            end - closed.start,
            closed.xp,
            closed.successes,
            closed.failures,
            counts,
            closed.tasks,
            closed.best_xp,
        )

    def inputs(self, person: Person, state: ChurnState, stage: str, closed: Closed) -> bytes:
        assert state.habits and state.last
        form, session, features = state.form, state.last, person.features
        level, flow = number(features, "level"), features.get("flow")
        usual_minutes = form.minutes / form.sessions if form.sessions else minutes_of(session)
        pace, purchases = pace_ratio(form, session), person.purchases
        companions = number(features, "companions") or 0.0

        inputs = describe(state.habits)
        if stage == "first_session":
            # These would only repeat the session, with weights that were learnt from regulars.
            inputs[:_FIRST_SESSION] = [0.0] * _FIRST_SESSION
        inputs += [
            log((minutes_of(session) + 5) / (usual_minutes + 5)) / 2,
            0.0 if level is None else min(log1p(level), 8.0) - 2,
            log1p(number(features, "sessions_at_level") or 0.0),
            0.0 if pace is None else log(min(max(pace, 0.2), 5.0)),
            _failing(session.failures, session.successes + session.failures),
            _failing(form.failures, form.attempts),
            2.0 * (flow == "anxiety"),
            2.0 * (flow == "boredom"),
            log1p(companions),
            2 * (number(features, "companions_gone") or 0.0) / (companions or 1.0),
            float(purchases > 0),
            float(purchases > state.purchases),
            min(max(number(features, "alignment") or 0.0, -2.0), 2.0),
            2.0 * has_cancelled(state, session),
        ]
        inputs += [0.0] * 7 if stage == "regular" else self._newcomer(person, session)
        inputs += [0.0] * COUNTS_KEPT
        state.purchases = purchases
        for name, count in session.counts.items():
            if (slot := self._learning.slot(COUNT + name)) is not None:
                inputs[slot] = copysign(log1p(log1p(abs(count))), count)
        named: dict[str, float] = {}
        if self._vocabulary.names:
            # Later on, a person's habits show what their first tags and early events foretold.
            named = {} if stage == "regular" else so_far(person)
            named |= {} if stage == "first_session" else in_session(closed)
        return to_singles(inputs) + self._vocabulary.pack(named)

    def _newcomer(self, person: Person, session: LastSession) -> list[float]:
        """With few sessions to go by, what happened in the last one counts for more."""
        usual, newness = self._usual, 1 / max(person.sessions, 1)
        usual.sessions += 1
        inputs = [1.0, newness]
        for index, value in enumerate(measures(session)):
            usual.means[index] += (value - usual.means[index]) / min(usual.sessions, USUAL_OF)
            inputs.append(newness * min(max(value - usual.means[index], -4.0), 4.0))
        return inputs


def _failing(failures: float, attempts: float) -> float:
    """Spreads out low rates, so that it suits games where 2% of tasks fail and where half do."""
    return log1p(10 * failures / (attempts + 10))
