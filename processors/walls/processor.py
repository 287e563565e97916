"""Finds the levels and stages where players fail far more than at those around them."""

from collections.abc import Callable
from dataclasses import dataclass

from mypy_extensions import mypyc_attr

from processors.happening import Happening
from processors.levels.processor import Levels
from processors.levels.stay import Stay
from processors.player import Player
from processors.saving import Saved
from processors.sessions.processor import Follower, Sessions
from processors.sessions.session import Session
from processors.walls.survey import Survey
from processors.world import World
from schemas.tables.walls import WallRow


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Tries(Saved):
    """A player's attempts in a row at one task."""

    task: str
    came_from: str | None = None
    """Cleared once the step from that task has been counted."""
    successes: int = 0
    failures: int = 0


class Walls(Follower):
    """Players count when a session ends as well as when they move on: many never pass a wall."""

    def __init__(self, world: World, sessions: Sessions, levels: Levels) -> None:
        self.found: list[Callable[[WallRow], None]] = []
        """A wall has formed. Its row says where, and has the figures and a reason."""
        self._levels = Survey(world, "level", self.found)
        self._tasks = Survey(world, "task", self.found)
        self._tries = world.state.keyed("walls/tries", Tries)
        world.erasing.append(self.forget)
        world.forgetting.append(lambda player: self._tries.remove(player.id))
        settings = world.settings.walls
        if settings.enabled:
            levels.stepped.append(self._on_step)
            sessions.closed.append(self._count_level_so_far)
            if settings.by_task:
                sessions.followers.append(self)
                sessions.closed.append(self._count_task_so_far)

    def forget(self, player: str) -> None:
        self._levels.forget(player)
        self._tasks.forget(player)
        self._tries.remove(player)

    def _on_step(self, player: Player, left: Stay | None, _: Stay) -> None:
        if left is not None:
            self._levels.count(str(left.level), player.id, left.successes, left.failures)

    def _count_level_so_far(self, player: Player, _: Session) -> None:
        if (stay := player.play.stay) is not None:
            self._levels.count(str(stay.level), player.id, stay.successes, stay.failures)

    def on_activity(self, player: Player, event: Happening, stretch: int) -> None:
        if event.task is None or not event.is_task or event.outcome in (None, "draw"):
            return
        tries = self._tries.items.get(player.id)
        if tries is None:
            tries = Tries(event.task)
        elif tries.task != event.task:
            self._count_task(player, tries)
            tries = Tries(event.task, tries.task)
        tries.successes += event.succeeded
        tries.failures += event.failed
        self._tries.put(player.id, tries)

    def _count_task_so_far(self, player: Player, _: Session) -> None:
        if (tries := self._tries.items.get(player.id)) is not None:
            self._count_task(player, tries)
            self._tries.touch(player.id)

    def _count_task(self, player: Player, tries: Tries) -> None:
        self._tasks.count(tries.task, player.id, tries.successes, tries.failures)
        if tries.came_from is not None:
            self._tasks.link(tries.came_from, tries.task)
            tries.came_from = None
