"""What is remembered about one player."""

from dataclasses import dataclass, field

from mypy_extensions import mypyc_attr

from processors.saving import Saved


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Habits(Saved):
    """When and how much a person plays. An account's characters hand it on to each other."""

    since: int
    seen: int
    first_day: int
    last_day: int
    """The game days of those two times."""
    days: int = 0
    """A bit for each game day with play. The lowest is `last_day`."""
    sums: bytes = b""
    long_gap: float = 0.0
    """Their longest recent break, in days."""


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Form(Saved):
    """Decayed totals over the sessions before the newest."""

    sessions: float = 0.0
    minutes: float = 0.0
    xp: float = 0.0
    attempts: float = 0.0
    failures: float = 0.0


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Lesson(Saved):
    """A day that began at `at`, which the model learns from when it is over."""

    at: int
    absent: float
    traits: bytes
    returned: bool

    def __init__(self, at: int, absent: float, traits: bytes, returned: bool = False) -> None:
        self.at, self.absent, self.traits, self.returned = at, absent, traits, returned


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class ChurnState(Saved):
    habits: Habits | None = None
    form: Form = field(default_factory=Form)
    sessions: int = 0
    played: int = 0
    purchases: int = 0
    """The player's three totals, as far as the habits and traits have taken them in."""
    level: int | None = None
    level_reached_in: int = 0
    """The number of the session in which they reached `level`."""
    companions: int = 0
    companions_gone: int = 0
    traits: bytes = b""
    """The model's inputs as of their last session, which serve the whole absence."""

    next_day_at: int | None = None
    days_away: int = 0
    cancelled_at: int | None = None
    last_cancel: int | None = None
    """Unlike `cancelled_at`, this outlasts their next session."""
    lessons: list[Lesson] = field(default_factory=list)
    pending: bytes = b""
    """The scores whose horizon has not passed, packed."""
