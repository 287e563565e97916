"""Puts the terms that raise a risk most into words.

The model ranks the topics. Each phrase states a fact about the person, and is withheld where the
fact would not explain a raised risk.
"""

from collections.abc import Callable
from math import expm1
from typing import Final

import numpy as np

from online_models.churn import Absence, Explanation, ReturnHazard
from processors.people.churn.features import (
    COUNTS_KEPT,
    INPUTS,
    PLACES,
    has_cancelled,
    input_of,
    minutes_of,
    pace_ratio,
    to_absence,
)
from processors.people.churn.habits import DAYS_KEPT, days_played
from processors.people.churn.state import ChurnState, Habits, LastSession
from processors.people.descriptions.features import phrase
from processors.people.descriptions.vocabulary import COUNT, EVENT, SESSION_EVENT, Vocabulary
from processors.people.person import Person, number
from schemas.summaries import COMPANION_GONE_AFTER
from schemas.time import DAY, MINUTE

MOST: Final = 3
LEAST_PUSH: Final = 0.1
"""A topic must raise the daily odds of staying away by about a tenth."""
FORTNIGHT: Final = 14
LITTLE_PLAY: Final = 15
"""Minutes a day."""
NO_PURCHASE: Final = "has made no purchase"


class Subject:
    """Who is scored, as of now."""

    def __init__(
        self,
        person: Person,
        state: ChurnState,
        habits: Habits,
        session: LastSession,
        absent: float,
        today: int,
    ) -> None:
        self.person = person
        self.state = state
        self.habits = habits
        self.session = session
        self.absent = absent
        self.days_ago = today - habits.last_day
        """Game days since the last one with play."""
        self.known_days = max(today - habits.first_day, 0) + 1
        """Game days since they were first seen, today and that one included."""
        self.typical: list[float] = []
        """The inputs that their reasons are relative to."""


def _whole(who: Subject, feature: str) -> int:
    return int(number(who.person.features, feature) or 0.0)


def _count(amount: float, noun: str) -> str:
    whole = int(amount)
    return f"1 {noun}" if whole == 1 else f"{whole:,} {noun}s"


def _absence(who: Subject) -> str | None:
    return f"away for {_count(who.absent, 'day')}" if who.absent >= 1 else None


def _days(who: Subject) -> str:
    played = days_played(who.habits, who.days_ago, FORTNIGHT)
    if who.known_days <= 3:
        return f"is new, and has played on {_count(played, 'day')}"
    if who.known_days < FORTNIGHT:
        return f"played {played} of the {who.known_days} days since first seen"
    lately = f"played {played} of the last {FORTNIGHT} days"
    earlier = min(who.known_days, DAYS_KEPT) - FORTNIGHT
    if earlier >= 7:
        before = days_played(who.habits, who.days_ago, earlier, skip=FORTNIGHT)
        usual = round(before / earlier * FORTNIGHT)
        if usual >= played + 2:
            return f"{lately}, usually {usual}"
    return lately


def _attendance(who: Subject) -> str | None:
    if who.known_days <= 3:
        return _days(who)
    played = days_played(who.habits, who.days_ago, FORTNIGHT)
    return _days(who) if played <= 0.75 * min(who.known_days, FORTNIGHT) else None


def plain_reason(who: Subject) -> str:
    return _absence(who) or _days(who)


def after_return(days_away: float) -> tuple[str, ...]:
    """The reasons of a score that is older than their newest play. Its own may no longer hold."""
    away = f", after {_count(days_away, 'day')} away" if days_away >= 1 else ""
    return (f"has played since this score{away}",)


def after_event(reasons: tuple[str, ...], event: str) -> tuple[str, ...]:
    """A reason that counted this event no longer holds."""
    since = f"has had {event} since this score"
    kept = [
        since if " so far" in each and each.startswith((f"no {event} so", f"{event}: ")) else each
        for each in reasons
    ]
    return tuple(kept)


def long_gone(horizon: int) -> tuple[str, ...]:
    """For one who is no longer scored. This stays true."""
    return (f"away for over {_count(horizon, 'day')}",)


def _side(who: Subject, name: str) -> str | None:
    """Whether a newcomer's input is high or low beside other newcomers'."""
    distance = input_of(who.state.inputs, name) - who.typical[PLACES[name]]
    return None if not distance else f"{'high' if distance > 0 else 'low'} for a newcomer"


def _first_minutes(who: Subject) -> str | None:
    side = _side(who, "new_minutes")
    return side and f"last session lasted {minutes_of(who.session):.0f} min, {side}"


def _first_tasks(who: Subject) -> str | None:
    side = _side(who, "new_tasks")
    return side and f"{_count(who.session.tasks, 'task')} in their last session, {side}"


def _first_xp(who: Subject) -> str | None:
    side = _side(who, "new_best_xp")
    return side and f"best XP in their last session: {round(who.session.best_xp, 1):,.10g}, {side}"


def _hours(who: Subject) -> str | None:
    form, minutes = who.state.form, minutes_of(who.session)
    usual = form.minutes / form.sessions if form.sessions else 0
    if usual >= 10 and minutes < usual / 2:
        return f"last session lasted {minutes:.0f} min, usually {usual:.0f}"
    played = who.person.played // MINUTE
    days = int((who.session.end - (who.person.first_seen or 0)) / DAY + who.absent) + 1
    if 0 < played < LITTLE_PLAY * days:
        return f"little play time: {played:,} min in {_count(days, 'day')}"
    return None


def _breaks(who: Subject) -> str | None:
    gap = who.habits.long_gap
    return f"has taken a break of {int(gap)} days before" if gap >= 3 else None


def _level(who: Subject) -> str | None:
    level = who.person.features.get("level")
    return None if level is None else f"at level {level}, where players leave more often"


def _progress(who: Subject) -> str | None:
    sessions = _whole(who, "sessions_at_level")
    if sessions < 2:
        return None
    return f"no new level in their last {sessions} sessions"


def _pace(who: Subject) -> str | None:
    pace = pace_ratio(who.state.form, who.session)
    if pace is None or pace > 0.8:
        return None
    return f"earned XP {1 - pace:.0%} more slowly than usual in their last session"


def _failures(who: Subject) -> str | None:
    failures, attempts = who.session.failures, who.session.successes + who.session.failures
    if failures < max(2, attempts / 20):
        return None
    return f"failed {failures} of {attempts} tasks in their last session"


def _flow(who: Subject) -> str | None:
    return {
        "anxiety": "finds the game harder than others at their level do",
        "boredom": "does easier tasks than others at their level",
    }.get(str(who.person.features.get("flow")))


def _company(who: Subject) -> str | None:
    usual, gone = _whole(who, "companions"), _whole(who, "companions_gone")
    if gone:
        days = COMPANION_GONE_AFTER // DAY
        companions = _count(usual, "usual companion")
        return f"{gone} of {companions} had been away over {days} days when they last played"
    return None if usual else "has no regular companions"


def _spending(who: Subject) -> str | None:
    return None if who.person.purchases else NO_PURCHASE


def _alignment(who: Subject) -> str | None:
    if (number(who.person.features, "alignment") or 0.0) <= 0:
        return None
    return "played their last level the way leavers do"


def _cancel(who: Subject) -> str | None:
    cancelled = has_cancelled(who.state, who.session)
    return "cancelled their subscription, but has played since" if cancelled else None


PHRASES: Final[dict[str, Callable[[Subject], str | None]]] = {
    "absence": _absence,
    "attendance": _attendance,
    "hours": _hours,
    "breaks": _breaks,
    "level": _level,
    "progress": _progress,
    "pace": _pace,
    "failures": _failures,
    "flow": _flow,
    "company": _company,
    "spending": _spending,
    "alignment": _alignment,
    "cancel": _cancel,
    "first minutes": _first_minutes,
    "first tasks": _first_tasks,
    "first xp": _first_xp,
}


class Explainer:
    def __init__(self, model: ReturnHazard, vocabulary: Vocabulary) -> None:
        self._model = model
        self._names = vocabulary.names
        self._phrases = list(PHRASES.values())
        # Each of the game's counts is a topic of its own.
        counts = range(len(PHRASES), len(PHRASES) + COUNTS_KEPT)
        topics = np.array([*map(list(PHRASES).index, INPUTS.values()), *counts], np.int64)
        self._explanation = Explanation(topics, np.zeros(counts.stop), model.typical.copy())

    def assess(self, who: Subject, absent: float, now: int) -> tuple[float, list[str]]:
        """The risk after `absent` days in which the feed was up, and its reasons."""
        absence = to_absence(who.state.inputs, absent, now)
        typical: list[float] = self._model.typical.tolist()
        # These are scaled by newness, which is 0 for a regular, so their means must be too.
        scale = input_of(who.state.inputs, "newness") / max(typical[PLACES["newness"]], 1e-9)
        for place in range(PLACES["new_minutes"], PLACES["new_failures"] + 1):
            typical[place] *= scale
        self._explanation.typical[:] = who.typical = typical
        risk = self._model.predict_proba_one(absence, self._explanation)[True]
        pushes: list[float] = self._explanation.pushes.tolist()
        topics, named = len(pushes), self._named(absence, who.state.inputs, who.person)
        pushes += [push for push, _ in named]
        reasons: list[str] = []
        while len(reasons) < MOST and (topic := _take_greatest(pushes)) is not None:
            if topic < len(PHRASES):
                reason = self._phrases[topic](who)
            elif topic >= topics:
                reason = named[topic - topics][1]
            else:
                slot = len(INPUTS) + topic - len(PHRASES)
                high = absence.features[slot] > self._model.typical[slot]
                name = list(self._model.slots)[slot].removeprefix(COUNT)
                count = who.session.counts.get(name, 0)
                size = "high" if high else "low"
                reason = f"{name}: {count:,.10g} in their last session, {size} for this game"
            if reason is not None:
                reasons.append(reason)
        return risk, reasons or [_days(who)]

    def _named(self, absence: Absence, inputs: bytes, person: Person) -> list[tuple[float, str]]:
        """The tags and events that raise the risk, each with how far."""
        model = self._model
        if not len(model.sparse_weights):
            return []
        newcomer, found = input_of(inputs, "newcomer") != 0, []
        # Only newcomers are given first tags and lifelong events, so typical means among them.
        newcomers = max(float(model.typical.item(PLACES["newcomer"])), 1e-9)
        for of_session in [False] * newcomer + [True] * (person.sessions > 1):
            share = 1.0 if of_session else newcomers
            for place, value, distance, push in model.sparse_pushes(absence, share, LEAST_PUSH):
                name = self._names[int(place)]
                words = phrase(name, value, distance > 0, "their last session")
                # It may have happened since their inputs were taken, or before it had a place.
                if name.startswith(EVENT):
                    times = person.times(name.removeprefix(EVENT))
                    words = words if round(expm1(value)) == times else None
                if words is not None and name.startswith(SESSION_EVENT) == of_session:
                    found.append((push, words))
        return found


def _take_greatest(pushes: list[float]) -> int | None:
    topic = 0
    for other in range(len(pushes)):
        if pushes[other] > pushes[topic]:
            topic = other
    push, pushes[topic] = pushes[topic], 0.0
    return topic if push >= LEAST_PUSH else None
