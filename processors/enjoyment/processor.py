"""The fun and quit models."""

from processors.flow.processor import Flow
from processors.levels.processor import Levels
from processors.sessions.processor import Sessions
from processors.world import World


class Enjoyment:
    def __init__(self, world: World, sessions: Sessions, levels: Levels, flow: Flow) -> None:
        self._world = world
