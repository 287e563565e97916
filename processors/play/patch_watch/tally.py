"""A minute's counts, which take a bounded room however many players and names there are."""

from dataclasses import dataclass, field
from typing import Final

from mypy_extensions import mypyc_attr

from processors.runtime.state import Declared
from schemas.summaries import CohortCounts, Counts
from schemas.time import SECOND

ROOM: Final = 80_000
"""In characters of the summary. What no longer fits is left out, whatever its outcome."""
LEFT_BY_COHORTS: Final = 45_000
LEFT_BY_COARSE_COHORTS: Final = 40_000
LEFT_BY_ATTEMPTS: Final = 10_000
LEFT_BY_EVENTS: Final = 5_000
"""Each sort of entry leaves this much, so that the errors always have some."""
ENTRY: Final = 25
COHORT: Final = 80


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Attempts:
    counted: float
    failures: float
    people: int

    def __init__(self, counted: float = 0.0, failures: float = 0.0, people: int = 0) -> None:
        self.counted, self.failures, self.people = counted, failures, people


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Cohort:
    """The players who have the same watched tags. `CohortCounts` describes the fields."""

    tags: dict[str, str]
    active: int = 0
    played: int = 0
    starts: int = 0
    purchases: int = 0
    revenue: float = 0.0
    attempts: dict[tuple[str, int], Attempts] = field(default_factory=dict)
    errors: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    events: dict[str, int] = field(default_factory=dict)


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Tally:
    minute: int = 0
    used: int = 0
    cohorts: dict[int, Cohort] = field(default_factory=dict)

    def take_room(self, size: int, leaving: int) -> bool:
        if self.used + size > ROOM - leaving:
            return False
        self.used += size
        return True

    def add_cohort(self, key: int, tags: dict[str, str], leaving: int) -> Cohort | None:
        size = COHORT + sum([len(name) + len(value) + 6 for name, value in tags.items()])
        if tags and not self.take_room(size, leaving):
            return None
        cohort = self.cohorts[key] = Cohort(tags)
        return cohort

    def summary(self) -> Counts:
        return Counts([_counts(cohort) for cohort in self.cohorts.values()])


TALLY: Final = Declared(
    "patch_watch/tally", "server", Tally, {"cohort": Cohort, "attempts": Attempts}
)


def _counts(cohort: Cohort) -> CohortCounts:
    attempts = [
        (place[0], place[1], each.counted, each.failures, each.people)
        for place, each in cohort.attempts.items()
    ]
    return CohortCounts(
        cohort.tags,
        cohort.active,
        cohort.played // SECOND,
        cohort.starts,
        cohort.purchases,
        cohort.revenue,
        attempts,
        cohort.errors,
        cohort.events,
    )
