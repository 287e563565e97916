"""How often, how long and how regularly a person plays."""

import math
from typing import Final

from processors.calendar import Calendar
from processors.churn.floats import from_singles, to_singles
from processors.churn.state import Habits
from schemas.time import DAY, HOUR

HALF_LIVES: Final = [1.0, 3.0, 7.0, 21.0]
DAYS_KEPT: Final = 42
HABIT_TRAITS: Final = {
    **{f"sessions_{days:.0f}": "attendance" for days in HALF_LIVES},
    **{f"hours_{days:.0f}": "hours" for days in HALF_LIVES},
    **{f"days_{days:.0f}": "attendance" for days in HALF_LIVES},
    **{f"regularity_{days:.0f}": "attendance" for days in HALF_LIVES[1:]},
    "long_gap": "breaks",
    "usual_gap": "breaks",
    "first_session": "attendance",
    "first_day": "attendance",
}
"""In the order that `describe` writes them, each with the topic of its reason."""

# The sums: sessions, hours and days at each half-life, then these.
_LONG_GAP: Final = 12
_LOG_GAPS: Final = 13
_GAPS: Final = 14
_ALL_SESSIONS: Final = 15
_ALL_DAYS: Final = 16
_SUMS: Final = 17


def no_habits(calendar: Calendar, first_seen: int, start: int) -> Habits:
    return Habits(first_seen, start, calendar.day(first_seen), calendar.day(start))


def take_in(
    habits: Habits, calendar: Calendar, start: int, end: int, sessions: int, played: int
) -> Habits:
    """The habits after play from `start` to `end`, which adds these sessions and milliseconds."""
    seen = max(habits.seen, end)
    began, ended = calendar.day(start), calendar.day(end)
    today = max(habits.last_day, ended)
    days = before = habits.days << min(today - habits.last_day, DAYS_KEPT)
    for day in range(max(began, today - DAYS_KEPT), ended + 1):
        days |= 1 << (today - day)
    sums = from_singles(habits.sums) or [0.0] * _SUMS
    gap = max(start - habits.seen, 0) / DAY
    elapsed = (seen - habits.seen) / DAY
    longest = _add(sums, elapsed, gap, sessions, played / HOUR, (days ^ before).bit_count())
    return Habits(
        since=min(habits.since, start),
        seen=seen,
        first_day=min(habits.first_day, began),
        last_day=today,
        days=days & ((1 << DAYS_KEPT) - 1),
        sums=to_singles(sums),
        long_gap=gap if longest else habits.long_gap,
    )


def days_played(habits: Habits, days_ago: int, span: int, skip: int = 0) -> int:
    """Days with play among `span` that end `skip` days before today. The last was `days_ago`."""
    return (habits.days << min(max(days_ago, 0), DAYS_KEPT) >> skip & ((1 << span) - 1)).bit_count()


def _add(
    sums: list[float], elapsed: float, gap: float, sessions: int, hours: float, days: int
) -> bool:
    """Returns whether this gap is now the longest, older ones counting for less."""
    for index, half_life in enumerate(HALF_LIVES):
        kept = math.pow(0.5, elapsed / half_life)
        sums[index] = sums[index] * kept + sessions
        sums[4 + index] = sums[4 + index] * kept + hours
        sums[8 + index] = sums[8 + index] * kept + days
    if days and sums[_ALL_DAYS]:
        sums[_LOG_GAPS] = 0.9 * sums[_LOG_GAPS] + math.log1p(elapsed)
        sums[_GAPS] = 0.9 * sums[_GAPS] + 1
    sums[_ALL_SESSIONS] += sessions
    sums[_ALL_DAYS] += days
    faded = sums[_LONG_GAP] * math.pow(0.5, elapsed / 30)
    sums[_LONG_GAP] = max(faded, gap)
    return gap > faded


def describe(habits: Habits) -> list[float]:
    """The `HABIT_TRAITS`."""
    sums, known_for = from_singles(habits.sums), (habits.seen - habits.since) / DAY
    traits = [0.0] * len(HABIT_TRAITS)
    for index, half_life in enumerate(HALF_LIVES):
        traits[index] = math.log(max(sums[index], 0.1)) - 1
        traits[4 + index] = math.log1p(sums[4 + index]) - 1
        traits[8 + index] = math.log(max(sums[8 + index], 0.1)) - 1
        if index:
            possible = (1 - math.pow(0.5, (known_for + 1) / half_life)) / (
                1 - math.pow(0.5, 1 / half_life)
            )
            missed = max(1 - sums[8 + index] / possible, 0.0)
            traits[11 + index] = -math.log(missed + 0.05) - 1
    traits[15] = math.log1p(sums[_LONG_GAP]) - 1
    traits[16] = (sums[_LOG_GAPS] + 1) / (sums[_GAPS] + 1) - 1
    traits[17] = float(sums[_ALL_SESSIONS] <= 1)
    traits[18] = float(sums[_ALL_DAYS] <= 1)
    return traits
