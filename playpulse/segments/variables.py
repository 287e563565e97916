"""The behaviour that per-level clusters are told apart by, and the words for it."""

from typing import NamedTuple

from schemas.settings.segments import Variables

LEAST_TASKS = 20
TELLING = f"seconds > 0 AND (complete OR tasks >= {LEAST_TASKS})"
"""SQL for the rows of `levels` that hold enough play to judge by."""
GROUPED_SHARE = "grouped_tasks / nullIf(tasks, 0)"

_NOTABLE = 0.5
_TRAITS_NAMED = 3


class Variable(NamedTuple):
    sql: str
    social: bool
    low: str | None
    high: str
    is_rate: bool = False
    """Rates are compared in logs, since they differ by factors."""


VARIABLES = {
    "efficiency": Variable("efficiency", False, "slow to earn XP", "efficient", is_rate=True),
    "busyness": Variable("busyness", False, "unhurried", "busy", is_rate=True),
    "success": Variable("success", False, "often failing", "seldom failing"),
    "challenge_gap": Variable("mean_challenge - level", False, "on easy tasks", "on hard tasks"),
    "grouped": Variable(GROUPED_SHARE, True, "more often alone", "more often grouped"),
    "group_size": Variable("mean_group_size", True, "in small groups", "in large groups"),
    "mentor": Variable("mentor_share", True, None, "often mentoring"),
    "apprentice": Variable("apprentice_share", True, None, "often apprenticed"),
}


def variables_of(chosen: Variables) -> list[str]:
    return [
        name
        for name, variable in VARIABLES.items()
        if chosen in ("both", "social" if variable.social else "achievement")
    ]


def describe(centre: dict[str, float], medians: dict[str, float]) -> str:
    """The traits in which a cluster is farthest from its level's mean.

    >>> describe({"efficiency": 1.2, "grouped": 0.8, "success": 0.1}, {"grouped": 0.9})
    'efficient, mostly grouped'
    """
    traits = []
    for name in sorted(centre, key=lambda name: -abs(centre[name])):
        high = centre[name] > 0
        trait = VARIABLES[name].high if high else VARIABLES[name].low
        if name == "grouped" and high == (medians.get(name, 0.5) > 0.5):
            trait = "mostly grouped" if high else "mostly alone"
        if trait and abs(centre[name]) >= _NOTABLE:
            traits.append(trait)
    return ", ".join(traits[:_TRAITS_NAMED]) or "typical of the level"
