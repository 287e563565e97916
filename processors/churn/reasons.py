"""Puts the terms that raise a risk most into words.

The model ranks the topics. Each phrase states a fact about the player, and is withheld where the
fact would not explain a raised risk.
"""

from collections.abc import Callable
from typing import Final

import numpy as np

from online_models.churn import ReturnHazard
from processors.churn.habits import DAYS_KEPT, days_played
from processors.churn.state import ChurnState, Habits
from processors.churn.traits import (
    COMPANION_GONE_AFTER,
    COUNT_PREFIX,
    COUNTS_KEPT,
    TRAITS,
    has_cancelled,
    minutes_of,
    pace_ratio,
)
from processors.player import Player
from processors.sessions.session import Session
from schemas.time import DAY, MINUTE

MOST: Final = 3
LEAST_PUSH: Final = 0.1
"""A topic must raise the daily odds of staying away by about a tenth."""
FORTNIGHT: Final = 14
LITTLE_PLAY: Final = 15
"""Minutes a day."""


class Subject:
    """Who is scored, as of now."""

    def __init__(
        self,
        player: Player,
        state: ChurnState,
        habits: Habits,
        session: Session,
        absent: float,
        today: int,
    ) -> None:
        self.player = player
        self.state = state
        self.habits = habits
        self.session = session
        self.absent = absent
        self.days_ago = today - habits.last_day
        """Game days since the last one with play."""
        self.known_days = max(today - habits.first_day, 0) + 1
        """Game days since they were first seen, today and that one included."""


def _count(number: float, noun: str) -> str:
    whole = int(number)
    return f"1 {noun}" if whole == 1 else f"{whole:,} {noun}s"


def _absence(who: Subject) -> str | None:
    return f"away for {_count(who.absent, 'day')}" if who.absent >= 1 else None


def _days(who: Subject) -> str:
    if who.known_days == 1:
        return "first seen today"
    played = days_played(who.habits, who.days_ago, FORTNIGHT)
    if who.known_days < FORTNIGHT:
        return f"played {played} of the {who.known_days} days since first seen"
    phrase = f"played {played} of the last {FORTNIGHT} days"
    earlier = min(who.known_days, DAYS_KEPT) - FORTNIGHT
    if earlier >= 7:
        before = days_played(who.habits, who.days_ago, earlier, skip=FORTNIGHT)
        usual = round(before / earlier * FORTNIGHT)
        if usual >= played + 2:
            return f"{phrase}, usually {usual}"
    return phrase


def _attendance(who: Subject) -> str | None:
    if who.known_days <= 3:
        return _days(who) if who.known_days == 1 else f"first seen only {_ago(who.known_days - 1)}"
    played = days_played(who.habits, who.days_ago, FORTNIGHT)
    return _days(who) if played <= 0.75 * min(who.known_days, FORTNIGHT) else None


def _ago(days: int) -> str:
    return "yesterday" if days == 1 else f"{days} days ago"


def _hours(who: Subject) -> str | None:
    form, minutes = who.state.form, minutes_of(who.session)
    usual = form.minutes / form.sessions if form.sessions else 0
    if usual >= 10 and minutes < usual / 2:
        return f"last session lasted {minutes:.0f} min, usually {usual:.0f}"
    played = who.player.played // MINUTE
    days = int((who.session.end - (who.player.first_seen or 0)) / DAY + who.absent) + 1
    if 0 < played < LITTLE_PLAY * days:
        return f"little play time: {played:,} min in {_count(days, 'day')}"
    return None


def _breaks(who: Subject) -> str | None:
    gap = who.habits.long_gap
    return f"has taken a break of {int(gap)} days before" if gap >= 3 else None


def _level(who: Subject) -> str | None:
    level = who.state.level
    return None if level is None else f"at level {level}, where players leave more often"


def _progress(who: Subject) -> str | None:
    sessions = who.state.sessions - who.state.level_reached_in
    if who.state.level is None or sessions < 2:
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
    }.get(who.player.flow_state or "")


def _company(who: Subject) -> str | None:
    usual, gone = who.state.companions, who.state.companions_gone
    if gone:
        days = COMPANION_GONE_AFTER // DAY
        companions = _count(usual, "usual companion")
        return f"{gone} of {companions} had been away over {days} days when they last played"
    return None if usual else "has no regular companions"


def _spending(who: Subject) -> str | None:
    return None if who.player.purchases else "has made no purchase"


def _alignment(who: Subject) -> str | None:
    sabaf = who.player.play.sabaf
    if sabaf is None or sabaf.margin is None or sabaf.margin <= 0:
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
}


class Explainer:
    def __init__(self, model: ReturnHazard) -> None:
        self._model = model
        self._phrases = list(PHRASES.values())
        # Each of the game's counts is a topic of its own.
        counts = range(len(PHRASES), len(PHRASES) + COUNTS_KEPT)
        self._topics = np.array([*map(list(PHRASES).index, TRAITS.values()), *counts], np.int64)
        self._pushes = np.zeros(counts.stop)

    def assess(self, who: Subject, absent: float, now: int) -> tuple[float, list[str]]:
        """The risk after `absent` days in which the feed was up, and its reasons."""
        traits = np.frombuffer(who.state.traits, np.float32)
        risk = self._model.assess(traits, absent, now / DAY, self._topics, self._pushes)
        pushes: list[float] = self._pushes.tolist()
        reasons: list[str] = []
        while len(reasons) < MOST and (topic := _take_greatest(pushes)) is not None:
            if topic < len(PHRASES):
                reason = self._phrases[topic](who)
            else:
                slot = len(TRAITS) + topic - len(PHRASES)
                high = traits[slot] > self._model.typical[slot]
                name = list(self._model.slots)[slot].removeprefix(COUNT_PREFIX)
                count = who.session.counts.get(name, 0)
                size = "high" if high else "low"
                reason = f"{name}: {count:,.10g} in their last session, {size} for this game"
            if reason is not None:
                reasons.append(reason)
        return risk, reasons or [_days(who)]


def _take_greatest(pushes: list[float]) -> int | None:
    topic = 0
    for other in range(len(pushes)):
        if pushes[other] > pushes[topic]:
            topic = other
    push, pushes[topic] = pushes[topic], 0.0
    return topic if push >= LEAST_PUSH else None
