"""The rate that each watched slice is expected to have: lately, and at this hour of the day."""

from dataclasses import dataclass, field
from math import exp, sqrt
from typing import Final

from mypy_extensions import mypyc_attr

from processors.people.patch_watch.evidence import RISING, Sums, bound
from processors.people.patch_watch.slices import dimension_of
from processors.runtime.state import Declared, State
from schemas.time import DAY, HOUR

DAYS_KEPT: Final = 7
LEAST_REMEMBERED: Final = 100.0
"""The past fades over a day, but only while it has this many counts."""
LONGEST_HELD: Final = 2 * HOUR
MOST_IN_FAMILY: Final = 2_000
UNKNOWN: Final = -1.0


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Reading:
    exposure: float = 0.0
    """Minutes of active players; for failures, attempts weighed by how hard their tasks are."""
    starts: float = 0.0
    count: float = 0.0

    def add(self, exposure: float, starts: float, count: float) -> None:
        self.exposure += exposure
        self.starts += starts
        self.count += count


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Baseline:
    measure: str = ""
    what: str = ""
    who: str = ""
    family: str = ""
    learnt_at: int = 0
    past: Reading = field(default_factory=Reading)
    held: Reading = field(default_factory=Reading)
    """What is not learnt yet, since it may be the beginning of a fault."""
    hour: int = 0
    this_hour: Reading = field(default_factory=Reading)
    usual: float = UNKNOWN
    sums: Sums = field(default_factory=Sums)

    def expected(self, exposure: float, starts: float) -> float:
        """By the more lenient reference. The past is moved two standard errors toward harm."""
        past, rising = self.past, self.measure in RISING
        share = exposure / past.exposure
        if past.starts:
            # Much happens at login, and on a new build everyone has just logged in.
            by_starts = bound(starts, not rising) / past.starts
            share = max(share, by_starts) if rising else min(share, by_starts)
        before = bound(past.count, rising) * share
        if self.usual == UNKNOWN:
            return before
        return max(before, self.usual * exposure) if rising else min(before, self.usual * exposure)

    def learn(self, now: int) -> None:
        if self.sums.evidence() and now - self.learnt_at < LONGEST_HELD:
            return
        past, held = self.past, self.held
        if past.count > LEAST_REMEMBERED:
            keep = max(exp(min(self.learnt_at - now, 0) / DAY), LEAST_REMEMBERED / past.count)
            past.exposure, past.starts = past.exposure * keep, past.starts * keep
            past.count *= keep
        past.add(held.exposure, held.starts, held.count)
        held.exposure = held.starts = held.count = 0.0
        self.learnt_at = now


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class History:
    hours: dict[int, tuple[float, float]] = field(default_factory=dict)
    """The exposure and the count, by the hour's number from 1970."""


BASELINES: Final = Declared(
    "patch_watch/baselines", "game", Baseline, {"reading": Reading, "sums": Sums}
)
HISTORIES: Final = Declared("patch_watch/histories", "game", History)
FAMILIES: Final = Declared("patch_watch/families", "game", int)


class Baselines:
    def __init__(self, state: State, build: str, platform: str) -> None:
        self.store = state.store(BASELINES)
        self.families = state.scalars(FAMILIES)
        self._histories = state.store(HISTORIES)
        self._apart = ["", "server", build, platform]

    def get(self, measure: str, what: str, who: str, now: int) -> Baseline | None:
        key = f"{measure}\n{what}\n{who}"
        found = self.store.get(key)
        if found is not None and found.hour != now // HOUR:
            self._begin_hour(key, found, now // HOUR)
        return found

    def add(self, measure: str, what: str, who: str, now: int) -> Baseline | None:
        """None if its family is full."""
        kind = dimension_of(what or who)
        if what and who:
            kind = "pair"
        elif not what and kind not in self._apart:
            kind = "tag"
        family = f"{measure} {kind}"
        size = self.families.items.get(family, 0)
        if size >= MOST_IN_FAMILY:
            return None
        self.families.put(family, size + 1)
        added = Baseline(measure, what, who, family, now, hour=now // HOUR)
        self.store.put(f"{measure}\n{what}\n{who}", added)
        return added

    def forget(self, now: int) -> None:
        """Those unseen for a week go, and so does the least played tenth of a full family."""
        families: dict[str, list[tuple[float, str]]] = {}
        for key in sorted(self.store.names()):
            each = self.store.need(key)
            if now // HOUR - each.hour > 24 * DAYS_KEPT:
                self._remove(key)
            elif self.families.items[each.family] >= MOST_IN_FAMILY:
                weight = each.past.exposure * exp((each.hour - now // HOUR) / 24)
                families.setdefault(each.family, []).append((weight, key))
        for members in families.values():
            for _, key in sorted(members)[: MOST_IN_FAMILY // 10]:
                self._remove(key)

    def _remove(self, key: str) -> None:
        family = self.store.need(key).family
        self.families.put(family, self.families.items[family] - 1)
        self.store.remove(key)
        self._histories.remove(key)

    def _begin_hour(self, key: str, baseline: Baseline, hour: int) -> None:
        """The usual is that of the second worst day, so what happens twice a week is excused."""
        hours, ended = self._histories.get_or_create(key).hours, baseline.this_hour
        if ended.exposure:
            hours[baseline.hour] = (ended.exposure, ended.count)
        while hours and (oldest := next(iter(hours))) < hour - 24 * DAYS_KEPT - 1:
            del hours[oldest]
        baseline.hour, ended.exposure, ended.starts, ended.count = hour, 0.0, 0.0, 0.0
        rising = baseline.measure in RISING
        # An hour alone has too few purchases to show a fall.
        reach = 0 if rising else 1
        rates: list[float] = []
        for then in range(hour - 24 * DAYS_KEPT, hour, 24):
            exposure = count = 0.0
            for near in range(then - reach, then + reach + 1):
                if (totals := hours.get(near)) is not None:
                    exposure, count = exposure + totals[0], count + totals[1]
            if exposure:
                rates.append((max(count - sqrt(count), 0.0) if rising else count + 0.5) / exposure)
        rates.sort()
        baseline.usual = rates[-2 if rising else 1] if len(rates) > 1 else UNKNOWN
