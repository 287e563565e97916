"""The provisional rows of open group tasks: each as it would be settled now.

A row depends on the models, on its own task, and on its members' earlier open tasks. Its version
is the newest of theirs, so that it doesn't matter when the rows are taken.
"""

from collections.abc import Iterator
from itertools import islice

from processors.play.groups.acquaintance import Acquaintance, Played
from processors.play.groups.gathering import IN_ORDER
from processors.play.groups.scoring import Scoring
from processors.play.groups.task import GroupTask
from processors.play.world import World
from processors.runtime.store import LazyStore
from schemas.tables.groups import GroupTaskRow


class OpenRows:
    def __init__(
        self,
        world: World,
        tasks: LazyStore[GroupTask],
        scoring: Scoring,
        acquaintance: Acquaintance,
    ) -> None:
        self._world = world
        self._tasks = tasks
        self._scoring = scoring
        self._acquaintance = acquaintance
        self._shown_step = world.flushed_step
        self._showing: Iterator[GroupTaskRow] | None = None
        self._earlier: dict[str, dict[tuple[int, tuple[str, ...]], int]] = {}
        """For each member, how many of the tasks so far had each day and roster."""

    def emit_some(self, settled: int, most: int) -> int:
        """A task that changes meanwhile gets a newer row from `emit_all`."""
        if self._showing is None:
            self._showing = self._outdated(settled)
        for row in islice(self._showing, most):
            self._world.emit(row)
            most -= 1
        return most

    def emit_all(self, settled: int) -> None:
        if self._showing is not None:
            self.emit_some(settled, len(self._tasks) + 1)
        self._showing = None
        self.emit_some(settled, len(self._tasks) + 1)
        self._showing = None

    def _outdated(self, settled: int) -> Iterator[GroupTaskRow]:
        """`settled` is the version of the models."""
        shown, self._shown_step = self._shown_step, self._world.clock.step
        tasks = self._tasks.values()
        if settled <= shown:
            changed = [task for task in tasks if task.version > shown]
            tasks = _sharing_members(tasks, _sharing_members(tasks, changed))
        tasks.sort(key=IN_ORDER)
        return self._rows(tasks, _versions(tasks, settled), shown)

    def _rows(
        self, tasks: list[GroupTask], versions: list[int], shown: int
    ) -> Iterator[GroupTaskRow]:
        world, largest = self._world, self._world.settings.groups.max_familiar_size
        for task, version in zip(tasks, versions, strict=True):
            if self._tasks.get(task.id) is not task:
                continue
            if version > shown:
                yield self._scoring.score(task, self._familiarity, True, version).row
            if 1 < len(task.members) <= largest:
                played = world.calendar.day(task.end), tuple(sorted(task.members))
                for name in task.members:
                    counts = self._earlier.setdefault(name, {})
                    counts[played] = counts.get(played, 0) + 1
        self._earlier = {}

    def _familiarity(self, _party: str, members: tuple[str, ...], day: int) -> tuple[float, float]:
        counts: dict[tuple[int, tuple[str, ...]], int] = {}
        for name in members:
            counts.update(self._earlier.get(name, {}))
        earlier: list[Played] = [(key[0], key[1], tasks) for key, tasks in counts.items()]
        return self._acquaintance.preview(members, day, earlier)


def _sharing_members(tasks: list[GroupTask], others: list[GroupTask]) -> list[GroupTask]:
    names = {name for task in others for name in task.members}
    apart = names.isdisjoint
    return [task for task in tasks if not apart(task.members)] if names else []


def _versions(ordered: list[GroupTask], settled: int) -> list[int]:
    newest: dict[str, int] = {}
    # A task that has moved may have been an earlier one before.
    for task in ordered:
        if task.moved:
            for name in task.members:
                newest[name] = max(newest.get(name, 0), task.moved)
    versions = []
    for task in ordered:
        version = settled
        for name in task.members:
            own = newest[name] = max(newest.get(name, 0), task.version)
            version = max(version, own)
        versions.append(version)
    return versions
