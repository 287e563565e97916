"""The model's inputs: a player as they were when their last session closed."""

from math import copysign, log, log1p
from typing import Final

from online_models.churn import ReturnHazard
from processors.churn.floats import to_singles
from processors.churn.habits import HABIT_TRAITS, describe
from processors.churn.state import ChurnState, Form, Habits
from processors.groups.processor import Groups
from processors.player import Player
from processors.sessions.session import Session
from processors.world import World
from schemas.time import DAY, MINUTE

TRAITS: Final = HABIT_TRAITS | {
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
}
"""Each with the topic of its reason. What a log does not have is 0."""
COUNTS_KEPT: Final = 8
COUNT_PREFIX: Final = "counts."
COMPANION_GONE_AFTER: Final = 4 * DAY
CANCEL_COUNTS_FOR: Final = 90 * DAY
FORM_KEPT: Final = 0.7
"""Each session leaves this much of the weight of those before it."""


def remember_form(form: Form, session: Session) -> None:
    form.sessions = FORM_KEPT * form.sessions + 1
    form.minutes = FORM_KEPT * form.minutes + minutes_of(session)
    form.xp = FORM_KEPT * form.xp + session.xp
    form.attempts = FORM_KEPT * form.attempts + session.successes + session.failures
    form.failures = FORM_KEPT * form.failures + session.failures


def minutes_of(session: Session) -> float:
    return (session.end - session.start) / MINUTE


def pace_ratio(form: Form, session: Session) -> float | None:
    """XP a minute in this session, over the same in the earlier ones."""
    minutes = minutes_of(session)
    if form.xp <= 0 or min(minutes, form.minutes) < 1:
        return None
    return max(session.xp, 0) / minutes / form.xp * form.minutes


def has_cancelled(state: ChurnState, session: Session) -> bool:
    return state.last_cancel is not None and session.end - state.last_cancel < CANCEL_COUNTS_FOR


class Portrayal:
    def __init__(self, world: World, groups: Groups, model: ReturnHazard) -> None:
        self._players = world.players
        self._groups = groups
        self._model = model
        for name in TRAITS:
            model.slot(name)

    def traits(self, player: Player, state: ChurnState, habits: Habits, session: Session) -> bytes:
        """Also notes in `state` the facts behind them, for the reasons."""
        if player.level != state.level:
            state.level, state.level_reached_in = player.level, player.sessions
        self._count_companions(player, state, session.end)
        form, level = state.form, player.level
        usual_minutes = form.minutes / form.sessions if form.sessions else minutes_of(session)
        pace = pace_ratio(form, session)
        margin = player.play.sabaf.margin if player.play.sabaf else None

        traits = describe(habits)
        traits += [
            log((minutes_of(session) + 5) / (usual_minutes + 5)) / 2,
            0.0 if level is None else min(log1p(level), 8.0) - 2,
            0.0 if level is None else log1p(player.sessions - state.level_reached_in),
            0.0 if pace is None else log(min(max(pace, 0.2), 5.0)),
            _failing(session.failures, session.successes + session.failures),
            _failing(form.failures, form.attempts),
            2.0 * (player.flow_state == "anxiety"),
            2.0 * (player.flow_state == "boredom"),
            log1p(state.companions),
            2 * state.companions_gone / (state.companions or 1),
            float(player.purchases > 0),
            float(player.purchases > state.purchases),
            min(max(margin or 0.0, -2.0), 2.0),
            2.0 * has_cancelled(state, session),
        ]
        traits += [0.0] * COUNTS_KEPT
        state.purchases = player.purchases
        for name in sorted(session.counts):
            if (slot := self._model.slot(COUNT_PREFIX + name)) is not None:
                count = session.counts[name]
                traits[slot] = copysign(log1p(log1p(abs(count))), count)
        return to_singles(traits)

    def _count_companions(self, player: Player, state: ChurnState, now: int) -> None:
        """Usual companions are those of their top five who shared a fair part of their tasks."""
        companions = self._groups.companions(player)
        state.companions = state.companions_gone = 0
        for name, tasks in companions:
            other = self._players.get(name)
            if other is not None and tasks >= max(2, companions[0][1] / 3):
                state.companions += 1
                state.companions_gone += now - (other.last_seen or now) > COMPANION_GONE_AFTER


def _failing(failures: float, attempts: float) -> float:
    """Spreads out low rates, so that it suits games where 2% of tasks fail and where half do."""
    return log1p(10 * failures / (attempts + 10))
