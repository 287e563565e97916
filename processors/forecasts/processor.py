"""Forecasts of each player's next level."""

from processors.levels.processor import Levels
from processors.sessions.processor import Sessions
from processors.world import World


class Forecasts:
    def __init__(self, world: World, sessions: Sessions, levels: Levels) -> None:
        self._world = world
