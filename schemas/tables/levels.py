"""Per-level indices."""

from typing import Annotated

import msgspec

from schemas.fields import Season, Time, Word, doc
from schemas.table import Row, table

_COUNTS = "tasks successes failures grouped_tasks"
_AMOUNTS = "seconds xp grouped_seconds grouped_xp"
_MAPS = "seconds_by_kind tasks_by_kind xp_by_kind"
_MEANS = {
    "mean_group_size": "group_sizes",
    "mean_group_level": "group_levels",
    "mean_challenge": "challenges",
    "mentor_share": "fights",
    "apprentice_share": "fights",
    "partner_level_gap": "partner_levels",
}
"""Each with the key of its weight. A row without weights is weighed by its tasks."""


def _sum(value: str) -> str:
    """In a fixed order, or its last digit would depend on how the rows lie on disk."""
    return f"arraySum(arraySort(groupArray({value})))"


def _sum_of_maps(column: str) -> str:
    in_order = f"arraySort(each -> each.1, groupArray((p.part, p.{column})))"
    return f"arrayReduce('sumMap', arrayMap(each -> each.2, {in_order}))"


def _mean(column: str, key: str) -> str:
    weight = f"if(empty(p.weights), p.tasks, p.weights['{key}'])"
    total = _sum(f"p.{column} * {weight}")
    merged = f"{total} / nullIf(sumIf({weight}, p.{column} IS NOT NULL), 0)"
    return f"if(count() = 1, any(p.{column}), {merged}) AS {column}"


_TOTALS = {
    **{name: f"sum(p.{name}) AS {name}" for name in _COUNTS.split()},
    **{name: f"{_sum(f'p.{name}')} AS {name}" for name in _AMOUNTS.split()},
    "task_xp": _sum_of_maps("xp_by_task"),
    **{
        name: f"if(count() = 1, any(p.{name}), {_sum_of_maps(name)}) AS {name}"
        for name in _MAPS.split()
    },
    **{name: _mean(name, key) for name, key in _MEANS.items()},
    # argMax is several times slower on a map.
    "tags": "arraySort((_, end, part) -> (end, part), "
    "groupArray(p.tags), groupArray(p.end), groupArray(p.part))[-1] AS tags",
}
# Which tasks were failed is known only over all parts, so the XP to discount is worked out here.
_LEVELS = """SELECT server, player, level, argMax(p.class, (p.end, p.part)) AS class,
    min(p.start) AS start, max(p.end) AS end, {seconds}, {tasks}, {xp}, {successes}, {failures},
    if(count() = 1, any(p.efficiency),
        if(count(p.efficiency) > 0 AND seconds > 0, xp * 60 / seconds, NULL)) AS efficiency,
    if(count() = 1, any(p.adjusted_efficiency), efficiency - (
        arraySum(task -> {task_xp}[task] * sumMap(p.failures_by_task)[task]
            / (sumMap(p.failures_by_task)[task] + sumMap(p.successes_by_task)[task]),
            mapKeys(sumMap(p.failures_by_task))) * 60
        + ifNull(sumIf((p.efficiency - p.adjusted_efficiency) * p.seconds, empty(p.weights)), 0)
    ) / seconds) AS adjusted_efficiency,
    successes / nullIf(successes + failures, 0) AS success,
    if(count() = 1, any(p.busyness), tasks * 60 / nullIf(seconds, 0)) AS busyness,
    {seconds_by_kind}, {tasks_by_kind}, {xp_by_kind},
    {grouped_seconds}, {grouped_tasks}, {grouped_xp},
    {mean_group_size}, {mean_group_level}, {mean_challenge},
    {mentor_share}, {apprentice_share}, {partner_level_gap},
    {tags}, max(p.left) AS `left`,
    toBool(`left` AND max(p.entered OR p.complete)) AS complete, season
FROM ({{rows}}) AS p GROUP BY server, player, level, season""".format_map(_TOTALS)


@table(
    "levels", key=("server", "player", "level", "season", "part"), view=_LEVELS, summed_over="part"
)
class LevelRow(Row, kw_only=True):
    """How each player did at each level of each season, over all their visits to it.

    It adds up the rows of `levels_data`, which has a part for each visit and change of tags.
    """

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
    left: Annotated[bool, doc("A step from it to a higher level was seen")]
    complete: Annotated[bool, doc("The step into it was seen as well")]
    version: int
    season: Season = ""
    part: Annotated[int, doc("Only in `levels_data`: its number among the player's parts")] = 0
    revisit: Annotated[bool, doc("Only there: it is no part of their first visit")] = False
    entered: Annotated[bool, doc("Only there: the step into it was seen")] = False
    weights: Annotated[dict[str, int], doc("Only there: how many values each mean is of")] = {}
    xp_by_task: Annotated[dict[str, float], doc("Only there: points from each task")] = {}
    successes_by_task: Annotated[dict[str, int], doc("Only there: successes at each task")] = {}
    failures_by_task: Annotated[dict[str, int], doc("Only there: failures at each task")] = {}
