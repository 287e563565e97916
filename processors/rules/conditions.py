"""Tests a parsed condition on a player."""

import operator
from collections.abc import Callable
from typing import Any, Final

from processors.player import Player
from processors.world import World
from schemas.conditions import TAG, Comparison, Condition, Value
from schemas.time import DAY, HOUR

Test = Callable[[Player], bool]
Reader = Callable[[Player], Value]

_OPERATORS: Final[dict[str, Callable[[Any, Any], bool]]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda value, values: value in values,
    "not in": lambda value, values: value not in values,
}


def to_test(condition: Condition, world: World) -> Test:
    """A value that is unknown passes only `== null`."""
    if not isinstance(condition, Comparison):
        tests = [to_test(part, world) for part in condition.parts]
        combine = all if condition.all_needed else any
        return lambda player: combine(test(player) for test in tests)
    read = _reader(condition.field, world)
    compare, constant = _OPERATORS[condition.operator], condition.value
    if constant is None:
        return lambda player: compare(read(player), None)
    return lambda player: (value := read(player)) is not None and compare(value, constant)


def _reader(field: str, world: World) -> Reader:
    if field.startswith(TAG):
        tag = field.removeprefix(TAG)
        return lambda player: player.tags.get(tag)

    def days_since(moment: int | None) -> float | None:
        return None if moment is None else max(world.now - moment, 0) / DAY

    derived: dict[str, Reader] = {
        "server": lambda _: world.server,
        "player": lambda player: player.id,
        "class": lambda player: player.class_,
        "flow": lambda player: player.flow_state,
        "played_hours": lambda player: player.played / HOUR,
        "tenure_days": lambda player: days_since(player.created or player.first_seen),
        "absent_days": lambda player: days_since(player.last_seen),
        "fun": lambda player: player.play.enjoyment.fun if player.play.enjoyment else None,
        "quit": lambda player: player.play.enjoyment.quit if player.play.enjoyment else None,
    }
    return derived.get(field) or operator.attrgetter(field)
