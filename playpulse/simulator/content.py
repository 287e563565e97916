"""The game's design: classes, the XP curve, the catalogue of tasks, and the walls."""

from random import Random
from typing import NamedTuple

from playpulse.simulator.names import ZONES, task_names
from schemas.time import SECOND

MAX_LEVEL = 70
MAX_CHALLENGE = 78
FULL_GROUP = 6

ARCHETYPES = {
    "fighter": ("guardian", "berserker", "monk", "bruiser", "paladin", "reaver"),
    "priest": ("templar", "inquisitor", "warden", "fury", "mystic", "defiler"),
    "mage": ("wizard", "warlock", "illusionist", "coercer", "conjuror", "necromancer"),
    "scout": ("ranger", "assassin", "swashbuckler", "brigand", "troubadour", "dirge"),
}
# Those who kill faster die more often.
_PACE_AND_RISK = {
    "fighter": (0.97, 0.8),
    "priest": (0.92, 0.7),
    "mage": (1.08, 1.35),
    "scout": (1.04, 1.1),
}


class Class(NamedTuple):
    name: str
    archetype: str
    pace: float
    risk: float


class Task(NamedTuple):
    """`millis`, `xp` and `risk` of failure hold for an average player of its level, alone."""

    name: str
    kind: str
    challenge: int
    zone: str
    millis: float
    xp: float
    risk: float


class Kind(NamedTuple):
    per_level: int
    seconds: int
    reward: float
    risk: float
    solo_percent: int
    group_percent: int


KINDS = {
    "kill": Kind(4, 55, 0.7, 0.035, 45, 53),
    "quest": Kind(3, 110, 1.5, 0.015, 27, 30),
    "dungeon": Kind(1, 140, 2.0, 0.07, 0, 11),
    "pvp": Kind(1, 90, 0.9, 0.12, 4, 6),
    "craft": Kind(1, 60, 0.55, 0.015, 14, 0),
    "gather": Kind(1, 45, 0.4, 0.004, 10, 0),
    "raid": Kind(1, 260, 2.4, 0.11, 0, 0),
}
SOLO_MIX = [name for name, kind in KINDS.items() for _ in range(kind.solo_percent)]
GROUP_MIX = [name for name, kind in KINDS.items() for _ in range(kind.group_percent)]
RAID_MIX = ["kill", "kill", "kill", "raid"]


def typical_xp(level: int) -> float:
    return 30 + 8 * level + 0.25 * level * level


def typical_tasks(level: int) -> int:
    """About how many tasks it takes to finish a level alone."""
    return 12 + 3 * level


XP_TABLE = {
    level: int(round(typical_xp(level) * typical_tasks(level), -1)) for level in range(1, MAX_LEVEL)
}


def choose_walls(seed: int) -> list[int]:
    """An early, a middle and a later level that were tuned too hard."""
    rng = Random(f"{seed} walls")
    return [rng.randint(8, 13), rng.randint(17, 22), rng.randint(26, 34)]


def _classes() -> list[Class]:
    rng = Random("classes")
    return [
        Class(name, archetype, pace * rng.uniform(0.96, 1.04), risk * rng.uniform(0.85, 1.15))
        for archetype, (pace, risk) in _PACE_AND_RISK.items()
        for name in ARCHETYPES[archetype]
    ]


def _catalogue() -> dict[str, dict[int, list[Task]]]:
    rng = Random("tasks")
    catalogue: dict[str, dict[int, list[Task]]] = {}
    for name, kind in KINDS.items():
        names = task_names(rng, name, kind.per_level * MAX_CHALLENGE)
        catalogue[name] = {
            challenge: [
                Task(
                    names.pop(),
                    name,
                    challenge,
                    ZONES[challenge // 5],
                    kind.seconds * SECOND * rng.uniform(0.85, 1.15),
                    kind.reward * typical_xp(challenge) * rng.uniform(0.85, 1.15),
                    kind.risk * rng.uniform(0.7, 1.3),
                )
                for _ in range(kind.per_level)
            ]
            for challenge in range(1, MAX_CHALLENGE + 1)
        }
    return catalogue


CLASSES = _classes()
CATALOGUE = _catalogue()
