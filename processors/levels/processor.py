"""Gives each stretch of session time, and each task, to a level."""

from collections.abc import Callable
from typing import Final

from processors.happening import Happening
from processors.levels.stay import Attempts, Effort, Stay, ratio
from processors.player import Player
from processors.sessions.processor import Follower, Sessions
from processors.world import World
from schemas.tables.levels import LevelRow
from schemas.time import MINUTE, SECOND

TASKS_KEPT: Final = 2_000
"""Further distinct tasks of one stay are pooled with the unnamed ones."""


class Levels(Follower):
    def __init__(self, world: World, sessions: Sessions) -> None:
        self.stepped: list[Callable[[Player, Stay | None, Stay], None]] = []
        """A player has left one stay, if they had one, for a new and still empty one."""
        self.combat_kinds = frozenset(("", *world.settings.events.combat_kinds))
        self._world = world
        sessions.followers.append(self)
        world.listen(self._on_snapshot, "snapshot")
        world.provisional_play.append(self._emit_if_changed)

    def on_activity(self, player: Player, event: Happening, stretch: int) -> None:
        stay, level = player.play.stay, event.level
        if stay is None or (level is not None and level > stay.level):
            stay = self._step(player, event, stretch)
            if stay is None:
                return
        stay.version = event.version
        stay.tags = player.tags
        stay.class_ = player.class_
        xp = 0.0
        if event.xp is not None:
            xp = event.xp
            stay.xp += xp
            stay.earns_xp = True
        if event.ts > stay.end:
            stay.end = event.ts
        stay.millis += stretch
        if not event.is_task:
            return

        stay.tasks += 1
        kind = event.kind or ""
        effort = stay.by_kind.get(kind)
        if effort is None:
            effort = stay.by_kind[kind] = Effort()
        effort.millis += stretch
        effort.tasks += 1
        effort.xp += xp

        task = event.task or ""
        attempts = stay.by_task.get(task)
        if attempts is None:
            task = task if len(stay.by_task) < TASKS_KEPT else ""
            attempts = stay.by_task.setdefault(task, Attempts())
        attempts.xp += xp
        if event.succeeded:
            attempts.successes += 1
            stay.successes += 1
        elif event.failed:
            attempts.failures += 1
            stay.failures += 1

        size = event.group_size
        if event.grouped:
            effort = stay.grouped
            effort.millis += stretch
            effort.tasks += 1
            effort.xp += xp
            if size is not None:
                stay.group_size_sum += size
                stay.group_size_count += 1
        if event.challenge is not None:
            stay.challenge_sum += event.challenge
            stay.challenge_count += 1
        if event.role is not None:
            self._count_role(stay, event, kind)

    def _count_role(self, stay: Stay, event: Happening, kind: str) -> None:
        if kind in self.combat_kinds:
            stay.mentor_fights += event.role == "mentor"
            stay.apprentice_fights += event.role == "apprentice"
        if event.row.partner_level is not None:
            stay.partner_gap_sum += abs(event.row.partner_level - stay.level)
            stay.partner_gap_count += 1

    def _on_snapshot(self, player: Player, event: Happening) -> None:
        if player.level is None:
            player.level = event.level

    def _step(self, player: Player, event: Happening, stretch: int) -> Stay | None:
        known = [level for level in (player.level, event.level) if level is not None]
        if not known:
            return None
        left = player.play.stay
        if left is not None:
            left.left, left.version = True, event.version
            self._emit_if_changed(player)
        level = max(known)
        entered = player.level is not None and level > player.level
        stay = player.play.stay = Stay(level, event.ts - stretch, event.ts, entered)
        stay.earns_xp = left is not None and left.earns_xp
        player.level = level
        for notify in self.stepped:
            notify(player, left, stay)
        return stay

    def _emit_if_changed(self, player: Player) -> None:
        stay = player.play.stay
        if stay is None or stay.version <= self._world.flushed_step:
            return
        kinds = stay.by_kind.items()
        tasks, fights = stay.tasks, stay.fights(self.combat_kinds)
        successes, failures = stay.successes, stay.failures
        self._world.emit(
            LevelRow(
                server=self._world.server,
                player=player.id,
                level=stay.level,
                class_=stay.class_,
                start=stay.start,
                end=stay.end,
                seconds=stay.millis / SECOND,
                tasks=tasks,
                xp=stay.xp,
                successes=successes,
                failures=failures,
                efficiency=stay.efficiency,
                adjusted_efficiency=stay.adjusted_efficiency,
                success=ratio(successes, successes + failures),
                busyness=ratio(tasks * MINUTE, stay.millis),
                seconds_by_kind={kind: effort.millis / SECOND for kind, effort in kinds},
                tasks_by_kind={kind: effort.tasks for kind, effort in kinds},
                xp_by_kind={kind: effort.xp for kind, effort in kinds},
                grouped_seconds=stay.grouped.millis / SECOND,
                grouped_tasks=stay.grouped.tasks,
                grouped_xp=stay.grouped.xp,
                mean_group_size=ratio(stay.group_size_sum, stay.group_size_count),
                mean_group_level=ratio(stay.group_level_sum, stay.group_level_count),
                mean_challenge=ratio(stay.challenge_sum, stay.challenge_count),
                mentor_share=ratio(stay.mentor_fights, fights),
                apprentice_share=ratio(stay.apprentice_fights, fights),
                partner_level_gap=ratio(stay.partner_gap_sum, stay.partner_gap_count),
                tags=stay.tags,
                left=stay.left,
                complete=stay.complete,
                version=stay.version,
            )
        )
