"""Churn risk."""

from collections.abc import Callable

from processors.groups.processor import Groups
from processors.levels.processor import Levels
from processors.outages import Outages
from processors.player import Player
from processors.sessions.processor import Sessions
from processors.world import World


class Churn:
    def __init__(
        self, world: World, sessions: Sessions, levels: Levels, outages: Outages, groups: Groups
    ) -> None:
        self._world = world
        self.scored: list[Callable[[Player], None]] = []
        """A player's `risk` and `reasons` are new."""
