"""Who has played with whom, and how much of late."""

from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Final

from mypy_extensions import mypyc_attr

from processors.play.groups.indices import RECENT_DAYS, familiarity, pair_count
from processors.play.world import World
from processors.runtime.state import Declared
from processors.runtime.timers import timer
from schemas.time import DAY

MET_KEPT = 10_000
"""Past this many acquaintances, a player forgets the quarter met longest ago."""
NAMES_KEPT = 30_000
"""Past this many names in a player's recent rosters, the oldest rosters expire early."""

Played = tuple[int, tuple[str, ...], int]
"""A day, a roster and how many tasks it did."""


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Ties:
    met: dict[str, int] = field(default_factory=dict)
    """The last day on which they shared a task with each other player.

    It is mutual, and has everyone in `rosters`. So it lists all whose ties name this player.
    """
    rosters: list[Played] = field(default_factory=list)
    names: int = 0
    recent: dict[str, int] = field(default_factory=dict)
    """The tasks in `rosters`, by companion."""
    streak: str | None = None


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Streak:
    """One roster's tasks on one day, while no member has played in another.

    They reach the members' ties only when the streak ends, so a repeat costs no work per pair.
    """

    members: tuple[str, ...]
    day: int
    tasks: int
    shared: int
    """All pairs' recent tasks, the streak's own included."""


_NO_TIES: Final = Ties()

TIES: Final = Declared("groups/ties", "character", Ties, kept=True, needed=True)
STREAKS: Final = Declared("groups/streaks", "server", Streak)
TIDYING: Final = timer("groups/ties", "server")
STATE: Final[list[Declared[Any]]] = [TIES, STREAKS, TIDYING]


class Acquaintance:
    def __init__(self, world: World) -> None:
        self._world = world
        self._memory = world.settings.groups.memory_days
        self._ties = world.state.store(TIES)
        self._streaks = world.state.store(STREAKS)
        self._tidying = world.timers.add(TIDYING, self._tidy)

    def record(self, party: str, members: tuple[str, ...], day: int) -> tuple[float, float]:
        """Count a task of these sorted members, and give their familiarity before it."""
        streak = self._streaks.get(party)
        if streak is not None and streak.day == day:
            pairs, shared = pair_count(len(members)), streak.shared
            streak.tasks += 1
            streak.shared += pairs
            return 1.0, shared / pairs
        for name in members:
            if (ties := self._ties.get(name)) is None:
                self._ties.put(name, ties := Ties())
                self._tidying.set(name, self._world.now + RECENT_DAYS * DAY)
            elif ties.streak is not None:
                self._end_streak(ties.streak)
            _expire(name, ties, day)
            ties.streak = party
        acquainted, shared = self._count(members, day, ())
        self._streaks.put(party, Streak(members, day, 1, shared + pair_count(len(members))))
        return familiarity(len(members), acquainted, shared)

    def preview(
        self, members: tuple[str, ...], day: int, earlier: Sequence[Played]
    ) -> tuple[float, float]:
        """What `record` would give once the `earlier` tasks were recorded. Changes nothing."""
        parties = {(self._ties.get(name) or _NO_TIES).streak for name in members}
        streaks = [self._streaks.need(party) for party in parties if party is not None]
        uncounted = [*earlier, *((each.day, each.members, each.tasks) for each in streaks)]
        return familiarity(len(members), *self._count(members, day, uncounted))

    def recent(self, name: str, day: int) -> dict[str, int]:
        """How many tasks a player shared with each companion in the 30 days up to this one."""
        ties = self._ties.get(name) or _NO_TIES
        ties = Ties(rosters=ties.rosters.copy(), recent=ties.recent.copy(), streak=ties.streak)
        if ties.streak is not None:
            streak = self._streaks.need(ties.streak)
            _add(name, ties, (streak.day, streak.members, streak.tasks))
        _expire(name, ties, day)
        return ties.recent

    def erase(self, name: str) -> None:
        """Take a player out of everyone's ties. What the others did together still counts."""
        if (streak := (self._ties.get(name) or _NO_TIES).streak) is not None:
            self._end_streak(streak)
        for other in list((self._ties.get(name) or _NO_TIES).met):
            self._part(other, name)
        self._tidying.cancel(name)

    def _part(self, name: str, other: str) -> None:
        """Take the other out of a player's ties."""
        ties = self._ties.need(name)
        del ties.met[other]
        if ties.recent.pop(other, None) is not None:
            ties.rosters = sorted(
                (day, tuple(member for member in roster if member != other), tasks)
                for day, roster, tasks in ties.rosters
            )
            ties.names = sum(len(roster) for _, roster, _ in ties.rosters)

    def _drop(self, name: str, others: list[str]) -> None:
        for other in others:
            self._part(name, other)
            self._part(other, name)

    def _count(
        self, members: tuple[str, ...], day: int, uncounted: Sequence[Played]
    ) -> tuple[int, int]:
        """The pairs who have met, and the sum of all pairs' recent tasks."""
        remembered, too_old = day - self._memory, day - RECENT_DAYS
        acquainted = shared = 0
        for place, name in enumerate(members[:-1], 1):
            ties, others = (self._ties.get(name) or _NO_TIES), members[place:]
            met, recent, known = ties.met, ties.recent, set()
            for other in others:
                if other in met and met[other] >= remembered:
                    known.add(other)
                shared += recent.get(other, 0)
            for then, roster, tasks in ties.rosters:
                if then > too_old:
                    break
                shared -= tasks * len(set(others).intersection(roster))
            for then, roster, tasks in uncounted:
                if then >= remembered and name in roster:
                    common = set(others).intersection(roster)
                    known |= common
                    shared += tasks * len(common) * (then > too_old)
            acquainted += len(known)
        return acquainted, shared

    def _end_streak(self, party: str) -> None:
        streak = self._streaks.need(party)
        self._streaks.remove(party)
        played = (streak.day, streak.members, streak.tasks)
        for name in streak.members:
            ties = self._ties.need(name)
            ties.streak = None
            _add(name, ties, played)
        for name in streak.members:
            if len(met := self._ties.need(name).met) > MET_KEPT:
                by_day = sorted([(then, other) for other, then in met.items()])
                self._drop(name, [other for _, other in by_day[: MET_KEPT // 4]])

    def _tidy(self, name: str) -> None:
        """Drop what has expired, so that a player who has left is forgotten in the end."""
        # Tasks that are still open may be yesterday's.
        day = self._world.calendar.day(self._world.now) - 1
        ties = self._ties.need(name)
        if ties.streak is not None:
            self._end_streak(ties.streak)
        _expire(name, ties, day)
        oldest = day - max(self._memory, RECENT_DAYS)
        self._drop(name, [other for other, then in ties.met.items() if then < oldest])
        if ties.met:
            self._tidying.set(name, self._world.now + RECENT_DAYS * DAY)
        else:
            self._ties.remove(name)


def _add(name: str, ties: Ties, played: Played) -> None:
    day, roster, tasks = played
    met, recent = ties.met, ties.recent
    insort(ties.rosters, played)
    ties.names += len(roster)
    for other in roster:
        if other != name:
            recent[other] = recent.get(other, 0) + tasks
            if met.get(other, 0) < day:
                met[other] = day


def _expire(name: str, ties: Ties, day: int) -> None:
    rosters, recent = ties.rosters, ties.recent
    while rosters and (rosters[0][0] <= day - RECENT_DAYS or ties.names > NAMES_KEPT):
        _, roster, tasks = rosters.pop(0)
        ties.names -= len(roster)
        for other in roster:
            if other != name:
                recent[other] -= tasks
                if not recent[other]:
                    del recent[other]
