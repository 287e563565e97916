"""Settles group tasks in the order of their ends, and shows the open ones meanwhile."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from mypy_extensions import mypyc_attr

from processors.groups.acquaintance import Acquaintance
from processors.groups.gathering import IN_ORDER, Gathering
from processors.groups.scoring import Scoring
from processors.groups.task import GroupTask
from processors.player import Player
from processors.saving import Saved
from processors.sessions.processor import Sessions
from processors.world import World
from schemas.tables.groups import GroupTaskRow
from schemas.time import MINUTE

SWEEP_EVERY: Final = 2 * MINUTE
MAX_OPEN = 100_000
"""An upload of old events moves no clock. At this many open tasks, the older half is settled."""


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Settled(Saved):
    """When tasks were last settled."""

    at: int = 0
    version: int = 0


class Groups:
    def __init__(self, world: World, sessions: Sessions) -> None:
        self.settled: list[Callable[[GroupTaskRow], None]] = []
        """A task is final. Its row holds what was predicted for its group."""
        self._world = world
        self._enabled = world.settings.groups.enabled and not world.shard.split
        self._gathering = Gathering(world, sessions.idle, self._make_room, self._credit_levels)
        self._open = self._gathering.tasks.items
        self._acquaintance = Acquaintance(world)
        self._scoring = Scoring(world)
        self._settled = world.state.single("groups/settled", Settled)
        # Tasks that were open when the analysis was turned off are still settled.
        self._sweeping = world.timers.add("groups", self._sweep)
        world.flushing.append(self._flush)
        world.erasing.append(self._erase)
        if self._enabled:
            sessions.followers.append(self._gathering)
            sessions.late.append(self._gathering.add)

    def companions(self, player: Player, limit: int = 5) -> list[tuple[str, int]]:
        """Those who shared most group tasks with a player in the last 30 days, and how many."""
        if not self._enabled:
            return []
        recent = self._acquaintance.recent(player.id, self._world.calendar.day(self._world.now))
        counts = sorted(recent.values())
        least = counts[-limit] if len(counts) > limit else 0
        most = sorted([(-tasks, name) for name, tasks in recent.items() if tasks >= least])[:limit]
        return [(name, -tasks) for tasks, name in most]

    def _erase(self, name: str) -> None:
        if theirs := [task for task in self._open.values() if name in task.members]:
            self._settle(sorted(theirs, key=IN_ORDER))
        self._acquaintance.erase(name)

    def _make_room(self) -> None:
        """A task is about to begin."""
        due = self._world.clock.now + self._gathering.patience + SWEEP_EVERY
        if self._sweeping.dues.items.get("", due + 1) > due:
            self._sweeping.set("", due)
        if len(self._open) >= MAX_OPEN:
            self._settle(sorted(self._open.values(), key=IN_ORDER)[: MAX_OPEN // 2])

    def _sweep(self, _key: str) -> None:
        now = self._world.now
        ripe_before = now - self._gathering.patience
        if ripe := [task for task in self._open.values() if task.heard < ripe_before]:
            ripe.sort(key=IN_ORDER)
            self._settle(ripe)
        if self._open:
            # What is left may be far ahead of the clock.
            next_ripe = min([task.heard for task in self._open.values()]) + self._gathering.patience
            self._sweeping.set("", max(now + SWEEP_EVERY, next_ripe + 1))

    def _settle(self, tasks: list[GroupTask]) -> None:
        world, record = self._world, self._acquaintance.record
        version = self._settled.version = world.clock.step
        self._settled.at = world.now
        self._gathering.take(tasks)
        # All are predicted before any is learnt: the two teams of a match share their end.
        scored = [self._scoring.score(task, record, False, version) for task in tasks]
        rows = world.output.rows_of(GroupTaskRow)
        for each in scored:
            self._scoring.learn(each)
            rows.append(each.row)
        for notify in self.settled:
            for each in scored:
                notify(each.row)
        for task in tasks:
            if not task.credited:
                self._credit_levels(task)

    def _credit_levels(self, task: GroupTask) -> None:
        """Add the group's mean level to the stay of each member who is still at that level."""
        task.credited = True
        members = task.members
        total = count = 0
        for member in members.values():
            if member.level is not None:
                total += member.level
                count += 1
        if not count or len(members) == 1:
            return
        world, mean = self._world, total / count
        players = world.players
        for name, member in members.items():
            player = players.get(name)
            if player is not None and (stay := player.play.stay) and stay.level == member.stay:
                world.touch(player)
                stay.group_level_sum += mean
                stay.group_level_count += 1
                stay.version = player.version

    def _flush(self) -> None:
        world, settled = self._world, self._settled
        if settled.version > world.flushed_step:
            self._scoring.report_models(settled.at, settled.version)
        changed = [task for task in self._open.values() if task.version > world.flushed_step]
        for task in changed:
            self._gathering.tasks.touch(task.id)
        if changed or settled.version > world.flushed_step:
            self._show_open()

    def _show_open(self) -> None:
        """Emit each open task as it would be settled now, if that may have changed."""
        tasks = sorted(self._open.values(), key=IN_ORDER)
        # A row depends on the models, and on the other open tasks of its members.
        newest: dict[str, int] = defaultdict(int)
        for task in tasks:
            for name in task.members:
                newest[name] = max(newest[name], task.version)
        before: dict[str, Counter[tuple[int, tuple[str, ...]]]] = defaultdict(Counter)

        def preview(_party: str, members: tuple[str, ...], day: int) -> tuple[float, float]:
            earlier = {played: count for name in members for played, count in before[name].items()}
            return self._acquaintance.preview(members, day, [(*p, n) for p, n in earlier.items()])

        world = self._world
        for task in tasks:
            version = max(self._settled.version, *map(newest.__getitem__, task.members))
            if version > world.flushed_step:
                world.emit(self._scoring.score(task, preview, True, version).row)
            if 1 < len(task.members) <= world.settings.groups.max_familiar_size:
                played = world.calendar.day(task.end), tuple(sorted(task.members))
                for name in task.members:
                    before[name][played] += 1
