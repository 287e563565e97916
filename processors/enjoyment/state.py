"""What is remembered of a player's habits and answers, and of a world's answers."""

import msgspec


class EnjoymentState(msgspec.Struct, gc=False, omit_defaults=True):
    # Sums over their earlier sessions, faded to the end of the newest of those.
    as_of: int = 0
    sessions: float = 0.0
    millis: float = 0.0
    tasks: float = 0.0
    xp: float = 0.0
    counts: dict[str, float] = {}

    # Sums over their earlier levels, each counting half as much as the next.
    level_tasks: float = 0.0
    grouped: float = 0.0
    fights: float = 0.0
    mentoring: float = 0.0

    motivations: dict[str, float] = {}
    surveyed: bool = False
    scored_day: int = 0
    fun: float | None = None
    quit: float | None = None
    """The two answers that their behaviour suggested on that day."""


class Survey(msgspec.Struct):
    answers: dict[str, list[int]] = {}
    """For each question, how often each answer was given."""
    count_names: list[str] = []
    """The game's own counts that the models read: the first few that it sent."""
