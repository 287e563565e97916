"""Churn from the order of a player's tasks."""

from processors.levels.processor import Levels
from processors.outages import Outages
from processors.sessions.processor import Sessions
from processors.world import World


class Sabaf:
    def __init__(self, world: World, sessions: Sessions, levels: Levels, outages: Outages) -> None:
        self._world = world
