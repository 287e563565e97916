"""A player's stay at one level, and the indices that follow from it."""

from dataclasses import dataclass, field

from mypy_extensions import mypyc_attr

from processors.saving import Saved
from schemas.time import MINUTE


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Effort(Saved):
    millis: int
    tasks: int
    xp: float

    def __init__(self, millis: int = 0, tasks: int = 0, xp: float = 0.0) -> None:
        self.millis, self.tasks, self.xp = millis, tasks, xp


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Attempts(Saved):
    xp: float
    successes: int
    failures: int

    def __init__(self, xp: float = 0.0, successes: int = 0, failures: int = 0) -> None:
        self.xp, self.successes, self.failures = xp, successes, failures


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Stay(Saved):
    level: int
    start: int
    end: int
    entered: bool = False
    """Whether the step into the level was seen."""
    left: bool = False
    class_: str | None = None
    earns_xp: bool = False
    """Whether the log has given XP for this player. Without it, efficiency is undefined."""
    millis: int = 0
    xp: float = 0.0
    tasks: int = 0
    successes: int = 0
    failures: int = 0
    by_kind: dict[str, Effort] = field(default_factory=dict)
    by_task: dict[str, Attempts] = field(default_factory=dict)
    grouped: Effort = field(default_factory=Effort)
    group_size_sum: int = 0
    group_size_count: int = 0
    group_level_sum: float = 0.0
    group_level_count: int = 0
    challenge_sum: float = 0.0
    challenge_count: int = 0
    mentor_fights: int = 0
    apprentice_fights: int = 0
    partner_gap_sum: int = 0
    partner_gap_count: int = 0
    tags: dict[str, str] = field(default_factory=dict)
    version: int = 0

    @property
    def complete(self) -> bool:
        return self.entered and self.left

    @property
    def efficiency(self) -> float | None:
        """XP per minute of play."""
        return ratio(self.xp * MINUTE, self.millis) if self.earns_xp else None

    @property
    def adjusted_efficiency(self) -> float | None:
        """Efficiency with each task's XP scaled by the player's success on that task."""
        forfeited = 0.0
        for attempts in self.by_task.values():
            if attempts.failures:
                tried = attempts.successes + attempts.failures
                forfeited += attempts.xp * attempts.failures / tried
        return ratio((self.xp - forfeited) * MINUTE, self.millis) if self.earns_xp else None

    @property
    def success(self) -> float | None:
        return ratio(self.successes, self.successes + self.failures)

    def fights(self, combat_kinds: frozenset[str]) -> int:
        return sum(effort.tasks for kind, effort in self.by_kind.items() if kind in combat_kinds)
