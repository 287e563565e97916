"""Players who are far outside their peers."""

from processors.levels.processor import Levels
from processors.sessions.processor import Sessions
from processors.world import World


class Anomalies:
    def __init__(self, world: World, sessions: Sessions, levels: Levels) -> None:
        self._world = world
