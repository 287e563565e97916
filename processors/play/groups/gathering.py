"""Decides which group task each member's event belongs to."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, Final

from xxhash import xxh3_64_hexdigest

from processors.play.character import Character
from processors.play.event_view import EventView
from processors.play.groups.task import OPEN_TASKS, GroupTask, Member
from processors.play.levels.processor import level_of
from processors.play.world import World
from processors.runtime.state import Declared
from schemas.time import HOUR, MINUTE, SECOND

JOINABLE: Final = 64
"""An event is tried against this many of its key's newest tasks."""

Key = tuple[object, ...]
"""The task and the group; without a group, the task, the zone and the size."""
IN_ORDER: Final[Callable[[GroupTask], Any]] = attrgetter("end", "arrival")

REPEATS: Final = Declared("groups/repeats", "character", int)
"""Tasks begun by an event no newer than their last, whose time alone can't name the task."""


def _key(task: GroupTask) -> Key:
    return (task.task, task.group) if task.group else (task.task, task.zone, task.group_size)


class Gathering:
    """Holds the open tasks. An event joins one as it arrives, so that no task's id changes."""

    def __init__(
        self,
        world: World,
        idle: int,
        beginning: Callable[[], None],
        filled: Callable[[GroupTask], None],
    ) -> None:
        settings = world.settings.groups
        self._finish = round(settings.finish_seconds * SECOND)
        self._wait = max(round(settings.wait_seconds * SECOND), self._finish)
        self._weave = round(settings.death_minutes * MINUTE)
        self._max_span = round(world.settings.sessions.max_span_hours * HOUR)
        self.patience = max(self._wait, self._weave)
        """This long after its end, a task has all its events if they came in order."""
        self.tasks = world.state.store(OPEN_TASKS, resident=True)
        self._repeats = world.state.scalars(REPEATS)
        self._clock = world.clock
        self._idle = idle
        self._beginning = beginning
        self._filled = filled
        self._by_key: dict[Key, list[GroupTask]] = {}
        for task in sorted(self.tasks.values(), key=attrgetter("arrival")):
            self._by_key.setdefault(_key(task), []).append(task)

    def add(self, character: Character, event: EventView) -> None:
        size = event.group_size
        if event.group is not None:
            key: Key = (event.task, event.group)
        elif size is not None and size > 1:
            key = (event.task, event.row.zone, size)
        else:
            return
        if not event.is_task:
            return

        ts, failed, name = event.ts, event.failed, character.id
        begins, level = event.start, level_of(character, event)
        if begins is not None and ts - begins > self._max_span:
            begins = ts - self._max_span
        if begins is None and not event.late:
            before = character.previous_seen
            if before is not None and 0 <= ts - before <= self._idle:
                begins = before
        member = Member(
            level,
            event.class_ or character.class_,
            None if event.late else level,
            begins,
            event.xp,
            ts if failed else None,
            not failed,
        )

        tasks = self._by_key.get(key)
        if tasks is None:
            task = None
        else:
            task = tasks[-1]
            # Most events are one more finisher of a named group's newest task.
            if not (
                task.finished
                and task.group
                and 0 <= ts - task.end <= self._finish
                and name not in task.members
                and (len(tasks) == 1 or tasks[-2].end < task.end)
            ):
                task = self._choose(tasks, name, ts, failed)
        if task is None:
            self._beginning()
            task = self._begin(key, character, event)
        elif not task.finished and not failed:
            task = self._weave_in(task, key, character, event)
        # A wipe ends with its last failure, and any other task with its first finish.
        if (ts > task.end and not task.finished) if failed else (ts < task.end):
            task.end, task.heard, task.moved = ts, max(ts, self._clock.now), event.version
        task.version = event.version
        if event.succeeded:
            task.succeeded = True
        if task.challenge is None:
            task.challenge = event.challenge
        if task.group_size is None:
            task.group_size = size or None
        members = task.members
        if (known := members.get(name)) is not None:
            _merge(known, member)
        else:
            members[name] = member
            if len(members) == task.group_size:
                self._filled(task)

    def take(self, tasks: list[GroupTask]) -> None:
        """Close these tasks to further events."""
        by_key = self._by_key
        for task in tasks:
            self.tasks.remove(task.id)
            key = _key(task)
            siblings = by_key[key]
            if len(siblings) == 1:
                del by_key[key]
            else:
                siblings.remove(task)

    def _choose(self, tasks: list[GroupTask], name: str, ts: int, failed: bool) -> GroupTask | None:
        """The finished task whose end is nearest, else the one that only has failures so far."""
        best = waiting = dying = None
        nearest, longest = self.patience + 1, self._wait + 1
        for task in tasks if len(tasks) <= JOINABLE else tasks[-JOINABLE:]:
            after = ts - task.end
            if not task.finished:
                if not task.full and -self._weave <= after <= self._weave:
                    dying = task if failed or self._can_weave(task, ts) else dying
                continue
            if after > self._wait:
                continue
            member = task.members.get(name)
            if member is None:
                # Without a group id, one member too many is the sign of another party.
                if task.group is None and task.full:
                    continue
            elif (after > 0) if failed else member.finished:
                continue
            distance = abs(after)
            if distance <= self._finish or (failed and -self._weave <= after < 0):
                if distance < nearest:
                    best, nearest = task, distance
            elif distance < longest and task.group_size and not task.full:
                waiting, longest = task, distance
        return best or dying or waiting

    def _can_weave(self, task: GroupTask, end: int) -> bool:
        return any(self._died_in(member, end) for member in task.members.values())

    def _died_in(self, member: Member, end: int) -> bool:
        return member.died is not None and -self._finish <= end - member.died <= self._weave

    def _weave_in(
        self, failures: GroupTask, key: Key, character: Character, event: EventView
    ) -> GroupTask:
        """The task that this first finish ends. Failures too long before it remain a wipe."""
        members, failures.moved = failures.members, event.version
        woven = [name for name, member in members.items() if self._died_in(member, event.ts)]
        if len(woven) == len(members):
            failures.end, failures.heard = event.ts, max(event.ts, self._clock.now)
            failures.finished = True
            return failures
        task = self._begin(key, character, event)
        task.members, task.moved = {name: members.pop(name) for name in woven}, event.version
        end = max(member.died or 0 for member in members.values())
        failures.heard -= failures.end - end
        failures.end, failures.version = end, event.version
        return task

    def _begin(self, key: Key, character: Character, event: EventView) -> GroupTask:
        ts, now, repeat = event.ts, self._clock.now, 0
        if event.late or ts <= (character.previous_seen or 0):
            repeat = self._repeats.items.get(character.id, 0) + 1
            self._repeats.put(character.id, repeat)
        # The time leads, so that the store keeps tasks in about the order that they come in.
        task_id = f"{ts}-{xxh3_64_hexdigest(f'{character.id} {repeat}'.encode())}"
        task = GroupTask(
            task_id,
            event.task,
            event.group,
            event.row.zone,
            event.group_size or None,
            event.kind,
            event.challenge,
            ts,
            ts if ts > now else now,
            event.version,
            {},
            not event.failed,
        )
        self.tasks.put(task_id, task)
        self._by_key.setdefault(key, []).append(task)
        return task


def _merge(member: Member, again: Member) -> None:
    """A player who fails and finishes, or fails twice, is one member."""
    member.finished = member.finished or again.finished
    if again.died is not None:
        # A failure that arrives after the finish still came first.
        if member.died is None and again.begins is not None:
            member.begins = again.begins
        member.died = max(member.died or 0, again.died)
    if again.xp is not None:
        member.xp = (member.xp or 0.0) + again.xp
