"""What is remembered about one player."""

import msgspec


class Habits(msgspec.Struct, gc=False, frozen=True, array_like=True):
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


class Form(msgspec.Struct, gc=False, array_like=True):
    """Decayed totals over the sessions before the newest."""

    sessions: float = 0.0
    minutes: float = 0.0
    xp: float = 0.0
    attempts: float = 0.0
    failures: float = 0.0


class Lesson(msgspec.Struct, gc=False, array_like=True):
    """A day that began at `at`, which the model learns from when it is over."""

    at: int
    absent: float
    traits: bytes
    returned: bool = False


class ChurnState(msgspec.Struct, gc=False, omit_defaults=True):
    habits: Habits | None = None
    form: Form = msgspec.field(default_factory=Form)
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
    lessons: list[Lesson] = []
    pending: bytearray = msgspec.field(default_factory=bytearray)
    """The scores whose horizon has not passed, packed."""
