"""A clock follows the times of the bulk of the devices. docs/methods/time.md has the rules."""

from dataclasses import dataclass, field
from typing import Any, Final

from mypy_extensions import mypyc_attr

from processors.runtime.census import KEPT, Census, tolerated
from schemas.time import DAY, HOUR

WEEK: Final = 7 * DAY
CROWD: Final = 50
"""With fewer devices in a week, it is no surprise if only three of them play for a day."""
LEASH: Final = 3 * DAY
"""In a crowd, how far a few devices can lead the clock past all the others."""
WITNESSES_KEPT: Final = 4 * KEPT
OUTWEIGHED: Final = 5
"""A clock goes back once a day far behind it has had this many times the play since its jump."""
SETTLED: Final = 1 << 50


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Stretch:
    """The play since some moment."""

    since: int = 0
    events: int = 0
    devices: Census = field(default_factory=Census)

    def add(self, mark: int) -> None:
        self.events += 1
        self.devices.add(mark)


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Bulk:
    week: Stretch = field(default_factory=Stretch)
    last_week: int = 0
    """How many devices it had."""

    confirmed: int = 0
    """More devices have reached this time than could all be wrong."""
    confirming: dict[int, int] = field(default_factory=dict)
    ahead: dict[int, int] = field(default_factory=dict)
    """The newest time of each device that the clock has refused to follow."""

    jumped: Stretch = field(default_factory=lambda: Stretch(0, SETTLED))
    """The play since the clock's last jump, and where that began."""
    behind: Stretch = field(default_factory=Stretch)
    """A day of play from between the two ends of that jump."""
    abandoned: int = 0
    """The furthest time that the clock has gone back from."""
    live: bool = False

    @property
    def recent(self) -> int:
        return max(self.week.devices.count, self.last_week)

    def reach(self, present: int) -> int:
        """How far one device can take a clock. A few can't lead it on for days, step by step."""
        if self.recent >= CROWD and present + DAY > self.confirmed + LEASH:
            return max(self.confirmed + LEASH, present)
        return present + DAY

    def follow(self, mark: int, ts: int, newest: int) -> None:
        """Note an event that is within reach. Ticks or time marks may have gone before it."""
        self._note_jump(newest, ts)
        if ts - self.week.since >= WEEK:
            self.last_week, self.week = self.week.devices.count, Stretch(ts)
        self.week.add(mark)
        self.jumped.add(mark)
        if ts > self.confirmed + HOUR:
            needed = tolerated(self.recent) + 1
            if _sampled(self.confirming, mark, ts, needed) >= needed:
                self._confirm(min(self.confirming.values()))
                # The bulk goes on, so those who are far ahead of it are wrong.
                self.ahead.clear()

    def witness(self, mark: int, ts: int, present: int, population: int) -> list[int]:
        """Note an event that is out of reach. Returns the times to follow, if there are enough.

        >>> bulk = Bulk()
        >>> [bulk.witness(mark, days * DAY, DAY, 4) for mark, days in enumerate((3, 4, 9))][1:]
        [[], [259200000, 345600000]]
        """
        reach = self.reach(present)
        ahead = self.ahead = {who: at for who, at in self.ahead.items() if at > reach}
        of_all = tolerated(population) + 1
        needed = min(max(tolerated(self.recent), 3) + 1, of_all)
        count = _sampled(ahead, mark, ts, needed)
        times = sorted([at for at in ahead.values() if count >= of_all or abs(at - ts) <= WEEK])
        if not times or count * len(times) < needed * len(ahead):
            return []
        moments = times[:1]
        for moment in times[1:]:
            if moment <= moments[-1] + DAY:
                moments.append(moment)
        self._note_jump(present, moments[0])
        for who, at in ahead.items():
            if at <= moments[-1]:
                self.jumped.add(who)
        self._confirm(moments[-1])
        return moments

    def outweighs(self, mark: int, ts: int, newest: int) -> bool:
        """Note an event from over a day behind the clock. True if the clock must go back to it."""
        behind, jumped = self.behind, self.jumped
        if ts < jumped.since - DAY or jumped.events >= SETTLED:
            return False
        if abs(ts - behind.since) > DAY:
            if behind.events > 1 and not 0 < ts - behind.since < 2 * DAY:
                # A stray date must not undo the count, so it only cancels one event.
                behind.events -= 1
                return False
            behind = self.behind = Stretch(ts)
        behind.add(mark)
        devices = behind.devices.count
        if devices <= tolerated(devices + jumped.devices.count) or (
            behind.events <= OUTWEIGHED * jumped.events
            and devices <= OUTWEIGHED * jumped.devices.count
        ):
            return False
        self.abandoned = max(self.abandoned, newest)
        self.week.since, self.jumped, self.behind = ts, Stretch(0, SETTLED), Stretch()
        self._confirm(ts)
        return True

    def settle(self) -> None:
        """The broker's own time has borne the clock out, so no old play takes it back."""
        self.jumped.events, self.live = SETTLED, True

    def present(self, newest: int) -> int:
        """Where the log ends, for reports."""
        if self.recent >= CROWD and newest - self.confirmed > DAY + HOUR and not self.live:
            return self.confirmed
        # What it went back from was right after all, if files came out of order.
        return self.abandoned if 0 < self.abandoned - newest <= DAY + HOUR else newest

    def _note_jump(self, start: int, end: int) -> None:
        if end - start > DAY:
            self.jumped, self.behind = Stretch(start), Stretch()
            self._confirm(end)

    def _confirm(self, moment: int) -> None:
        self.confirmed = moment
        self.confirming.clear()


RECORDS: Final[dict[str, Any]] = {"stretch": Stretch, "census": Census}


def _sampled(times: dict[int, int], mark: int, ts: int, needed: int) -> int:
    """Note a device's time, and estimate how many have been noted. Of many, only some are kept."""
    one_in = 1 << (needed // KEPT).bit_length()
    if mark % one_in == 0:
        times[mark] = ts
        if len(times) > WITNESSES_KEPT:
            del times[next(iter(times))]
    return len(times) * one_in
