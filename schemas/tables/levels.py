"""Per-level indices."""

from typing import Annotated

import msgspec

from schemas.fields import Time, Word, doc
from schemas.table import Row, table


@table("levels", key=("server", "player", "level"))
class LevelRow(Row, kw_only=True):
    """How each player did at each level."""

    server: Annotated[Word, doc("The world")]
    player: Annotated[str, doc("The character")]
    level: Annotated[int, doc("The level")]
    class_: Annotated[Word | None, doc("Their class")] = msgspec.field(name="class")
    start: Annotated[Time, doc("When their play at this level began")]
    end: Annotated[Time, doc("Their newest activity at this level")]
    seconds: Annotated[float, doc("Play time")]
    tasks: Annotated[int, doc("Tasks, failures included")]
    xp: Annotated[float, doc("Points gained")]
    successes: Annotated[int, doc("Tasks that succeeded")]
    failures: Annotated[int, doc("Tasks that failed")]
    efficiency: Annotated[float | None, doc("XP per minute")]
    adjusted_efficiency: Annotated[
        float | None, doc("XP per minute, each task's XP scaled by their success on it")
    ]
    success: Annotated[float | None, doc("successes / (successes + failures)")]
    busyness: Annotated[float | None, doc("Tasks per minute")]
    seconds_by_kind: Annotated[dict[str, float], doc("Time that led up to each kind of task")]
    tasks_by_kind: Annotated[dict[str, int], doc("Tasks of each kind; no kind is the key ''")]
    xp_by_kind: Annotated[dict[str, float], doc("Points from each kind")]
    grouped_seconds: Annotated[float, doc("Time that led up to tasks in a group; the rest is solo")]
    grouped_tasks: Annotated[int, doc("Tasks in a group")]
    grouped_xp: Annotated[float, doc("Points gained in a group")]
    mean_group_size: Annotated[float | None, doc("Over their tasks in a group")]
    mean_group_level: Annotated[float | None, doc("Their groups' mean level")]
    mean_challenge: Annotated[float | None, doc("Their tasks' mean `challenge`")]
    mentor_share: Annotated[float | None, doc("Share of fights as a mentor")]
    apprentice_share: Annotated[float | None, doc("Share of fights as an apprentice")]
    partner_level_gap: Annotated[float | None, doc("Mean distance in levels to a partner")]
    tags: Annotated[dict[str, str], doc("The player's tags at its last event")]
    left: Annotated[bool, doc("The step out of the level was seen")]
    complete: Annotated[bool, doc("The steps both into it and out of it were seen")]
    version: int
