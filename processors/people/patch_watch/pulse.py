"""How busy the game, a server or a tag's value is, and how busy it usually is at this hour."""

from dataclasses import dataclass, field
from math import exp, log
from typing import Final

from mypy_extensions import mypyc_attr

from processors.people.patch_watch.evidence import Sums
from processors.runtime.state import Declared
from schemas.time import DAY, HOUR, MINUTE

DAYS_KEPT: Final = 7
LATELY: Final = 30 * MINUTE
MOST_FOR_A_PLAYER: Final = 2.0
"""Friends leave together, so one player's leaving is never more evidence than this."""
GAPS_KEPT: Final = 30
SAME_TIME: Final = 30 * MINUTE


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Load:
    """For each minute, unless it is a total."""

    active: float
    starts: float
    online: float
    revenue: float

    def __init__(
        self, active: float = 0.0, starts: float = 0.0, online: float = 0.0, revenue: float = 0.0
    ) -> None:
        self.active, self.starts, self.online, self.revenue = active, starts, online, revenue

    def add(self, more: "Load", keep: float, weight: float) -> None:
        self.active = self.active * keep + more.active * weight
        self.starts = self.starts * keep + more.starts * weight
        self.online = self.online * keep + more.online * weight
        self.revenue = self.revenue * keep + more.revenue * weight

    def least(self, other: "Load") -> "Load":
        active, starts = min(self.active, other.active), min(self.starts, other.starts)
        return Load(active, starts, min(self.online, other.online))


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Pulse:
    born: int = 0
    heard: int = 0
    """The end of its last minute that was not silent."""
    lately: Load = field(default_factory=Load)
    """As it was then."""
    week: Load = field(default_factory=Load)
    hour: int = 0
    this_hour: Load = field(default_factory=Load)
    usual: Load = field(default_factory=Load)
    on_weekday: Load = field(default_factory=Load)
    """The usual, or that of a week ago if it was less."""
    busiest: float = 0.0
    days: int = 0
    """On how many days this hour has been seen."""

    silent_minutes: int = 0
    missed: Load = field(default_factory=Load)
    gaps: list[tuple[int, int]] = field(default_factory=list)
    starts: Sums = field(default_factory=Sums)
    starts_seen: float = 0.0
    starts_expected: float = 0.0

    def hear(self, load: Load, now: int) -> None:
        keep = exp(min(self.heard - now, 0) / LATELY)
        self.lately.add(load, keep, 1 - exp(-MINUTE / LATELY))
        self.week.add(load, exp(min(self.heard - now, 0) / (DAYS_KEPT * DAY)), 1.0)
        self.heard = now
        self.excuse()

    def excuse(self) -> None:
        if self.silent_minutes:
            self.silent_minutes, self.missed = 0, Load()

    def surprise(self) -> float:
        """Minus the log of the chance of this silence: all must have left, and none have come."""
        missed = self.missed
        if not missed.online:
            return min(missed.active, missed.starts)
        online = missed.online / self.silent_minutes
        left = 1 - exp(-missed.starts / online)
        each = min(-log(left), MOST_FOR_A_PLAYER) if left > 0 else MOST_FOR_A_PLAYER
        return min(missed.active, missed.starts + online * each)

    def note_gap(self, until: int) -> None:
        self.gaps = [*self.gaps[1 - GAPS_KEPT :], (self.heard, until)]

    def patience(self) -> int:
        """Somewhat more than the gaps that are a habit, at this time of day or all day long."""
        daily: list[int] = []
        recent: list[int] = []
        for start, end in self.gaps:
            ago = self.heard - start
            if ago < DAY - SAME_TIME:
                recent.append(end - start)
            elif ago < (DAYS_KEPT + 1) * DAY and (ago + SAME_TIME) % DAY <= 2 * SAME_TIME:
                daily.append(end - start)
        second = sorted(daily)[-2] if len(daily) > 1 else 0
        habit = max(second, sorted(recent)[-3] if len(recent) > 2 else 0)
        return habit + min(habit, SAME_TIME)


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Hours:
    totals: dict[int, tuple[int, int, int]] = field(default_factory=dict)
    """Active players, starts and minutes of play, by the hour's number from 1970."""


PULSES: Final = Declared("patch_watch/pulses", "game", Pulse, {"load": Load, "sums": Sums})
HOURS: Final = Declared("patch_watch/hours", "game", Hours)


def begin_hour(pulse: Pulse, hours: Hours, hour: int) -> None:
    """Resets and weekdays move the load, so each day stands for the least of three hours.

    The usual is the second quietest day, since one may have had an outage.
    """
    totals, ended = hours.totals, pulse.this_hour
    if ended.active:
        totals[pulse.hour] = (round(ended.active), round(ended.starts), round(ended.online))
    while totals and (oldest := next(iter(totals))) < hour - 24 * DAYS_KEPT - 1:
        del totals[oldest]
    first, busiest = pulse.born // HOUR, 0
    days: list[list[int]] = [[], [], []]
    for then in range(hour - 24 * DAYS_KEPT, hour, 24):
        if then >= first:
            around = [totals.get(near, (0, 0, 0)) for near in range(max(then - 1, first), then + 2)]
            days[0].append(min([each[0] for each in around]))
            days[1].append(min([each[1] for each in around]))
            days[2].append(min([each[2] for each in around]))
            busiest = max(busiest, max([each[0] for each in around]))
    pulse.hour, pulse.this_hour = hour, Load()
    pulse.days, pulse.busiest = len(days[0]), busiest / 60
    pulse.usual = Load(_low(days[0]), _low(days[1]), _low(days[2]))
    pulse.on_weekday = pulse.usual
    if pulse.days == DAYS_KEPT:
        pulse.on_weekday = pulse.usual.least(
            Load(days[0][0] / 60, days[1][0] / 60, days[2][0] / 60)
        )


def _low(days: list[int]) -> float:
    return sorted(days)[1 if len(days) > 3 else 0] / 60 if days else 0.0
