"""Settles group tasks in the order of their ends, and shows the open ones meanwhile."""

from dataclasses import dataclass
from typing import ClassVar, Final

from mypy_extensions import mypyc_attr

from processors.play.character import Character
from processors.play.event_view import EventView
from processors.play.groups import acquaintance, outcome, records
from processors.play.groups.acquaintance import Acquaintance
from processors.play.groups.gathering import IN_ORDER, REPEATS, Gathering
from processors.play.groups.open_rows import OpenRows
from processors.play.groups.scoring import Scoring
from processors.play.groups.task import OPEN_TASKS, GroupTask
from processors.play.levels.processor import Levels
from processors.play.processor import PlayProcessor
from processors.play.sessions.processor import Sessions
from processors.play.world import World
from processors.runtime.processor import Spec
from processors.runtime.state import Declared
from processors.runtime.timers import timer
from schemas.summaries import COMPANION_GONE_AFTER, Features
from schemas.tables.groups import GroupTaskRow
from schemas.time import MINUTE

SWEEP_EVERY: Final = 2 * MINUTE
MAX_OPEN = 100_000
"""An upload of old events moves no clock. At this many open tasks, the older half is settled."""


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Settled:
    """When tasks were last settled."""

    at: int = 0
    version: int = 0


SETTLED: Final = Declared("groups/settled", "server", Settled)
SWEEP: Final = timer("groups", "server")


class Groups(PlayProcessor):
    spec: ClassVar[Spec] = Spec(
        "groups",
        state=[
            OPEN_TASKS,
            REPEATS,
            SETTLED,
            SWEEP,
            *acquaintance.STATE,
            *outcome.STATE,
            *records.STATE,
        ],
        features=["companions", "companions_gone"],
        triggers=["risky_group"],
    )

    def __init__(self, world: World) -> None:
        super().__init__(world, world.settings.groups.enabled and not world.context.shard.split)
        idle = world.processor(Sessions).idle
        self._levels = world.processor(Levels)
        self._gathering = Gathering(world, idle, self._make_room, self._credit_levels)
        self._open = self._gathering.tasks
        self._acquaintance = Acquaintance(world)
        self._scoring = Scoring(world)
        self._open_rows = OpenRows(world, self._open, self._scoring, self._acquaintance)
        self._settled = world.state.single(SETTLED)
        # Tasks that were open when the analysis was turned off are still settled.
        self._sweeping = world.timers.add(SWEEP, self._sweep)

    def on_activity(self, character: Character, event: EventView, stretch: int) -> None:
        self._gathering.add(character, event)

    def on_late(self, character: Character, event: EventView, stretch: int, sessions: int) -> None:
        self._gathering.add(character, event)

    def describe(self, character: Character, features: Features) -> None:
        """Usual companions are those of their top five who shared a fair part of their tasks."""
        companions, seen = self.companions(character), character.last_seen or 0
        usual = gone = 0
        for name, tasks in companions:
            if tasks < max(2, companions[0][1] / 3):
                break
            if (other := self._world.characters.peek(name)) is not None:
                usual += 1
                gone += seen - (other.last_seen or seen) > COMPANION_GONE_AFTER
        if usual:
            features["companions"], features["companions_gone"] = usual, gone

    def companions(self, character: Character, limit: int = 5) -> list[tuple[str, int]]:
        """Those who shared most group tasks with a player in the last 30 days, and how many."""
        recent = self._acquaintance.recent(character.id, self._world.calendar.day(self._world.now))
        counts = sorted(recent.values())
        least = counts[-limit] if len(counts) > limit else 0
        most = sorted([(-tasks, name) for name, tasks in recent.items() if tasks >= least])[:limit]
        return [(name, -tasks) for tasks, name in most]

    def on_erase(self, name: str) -> None:
        if theirs := [task for task in self._open.values() if name in task.members]:
            self._settle(sorted(theirs, key=IN_ORDER))
        self._acquaintance.erase(name)
        self._scoring.records.erase(name)

    def on_rewind(self) -> None:
        for task in self._open.values():
            task.heard = max(task.end, self._world.now)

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
        if len(self._open):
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
        if world.summaries.wanted("risky_group"):
            for each in scored:
                self._trigger(each.row)
        for task in tasks:
            if not task.credited:
                self._credit_levels(task)

    def _trigger(self, task: GroupTaskRow) -> None:
        """The mean is the same for every group, so it singles none out."""
        world, success = self._world, task.success_best
        if success is None or task.success_serving != "model" or task.size < 2:
            return
        reason = f"is in a group of {task.size} whose predicted success is {success:.0%}"
        if task.success_mean is not None:
            reason += f", where the mean is {task.success_mean:.0%}"
        details = {
            "group": task.group,
            "party": task.party,
            "task": task.task,
            "predicted_success": success,
        }
        for name in task.members:
            if (member := world.characters.get(name)) is not None:
                world.summaries.trigger("risky_group", member, reason, details, success)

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
        for name, member in members.items():
            character = self._world.characters.get(name)
            if character is not None and member.stay is not None:
                self._levels.credit_group(character, member.stay, total / count)

    def flush(self) -> None:
        world, settled = self._world, self._settled
        if settled.version > world.flushed_step:
            self._scoring.report_models(settled.at, settled.version)
        self._open_rows.emit_all(settled.version)

    def flush_some(self, most: int) -> int:
        return self._open_rows.emit_some(self._settled.version, most)
