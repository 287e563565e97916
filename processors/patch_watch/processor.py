"""Counts what each build does on each platform, in steps of a minute to an hour."""

from typing import Final

from processors.happening import Happening
from processors.patch_watch.judging import MAX_COHORTS, Judging
from processors.patch_watch.state import Tally, Watch
from processors.player import Player
from processors.sessions.processor import Follower, Sessions
from processors.sessions.session import Session
from processors.world import World
from schemas.time import HOUR, MINUTE

STEP_SIZE: Final = 500
"""A step lasts for about this many attempts and starts, so a quiet world is seldom judged."""
SURGE: Final = 40
"""A step ends early once this many parties or players of one cohort have failed or had errors."""
MAX_SOURCES: Final = 10_000
SAME_TROUBLE: Final = 10 * MINUTE
"""An error this soon after the player's last doesn't count, so a client in a loop counts once."""


class PatchWatch(Follower):
    def __init__(self, world: World, sessions: Sessions) -> None:
        settings = world.settings.patch_watch
        self._world = world
        self._build, self._platform = settings.build_tag, settings.platform_tag
        self._watch = world.state.single("patch_watch", Watch)
        self._tallies = self._watch.tallies
        self._judging = Judging(world, self._watch)
        self._stepping = world.timers.add("patch_watch", self._end_step)
        world.erasing.append(self._erase)
        if settings.enabled:
            sessions.followers.append(self)
            sessions.opened.append(self._on_open)
            world.listen(self._on_error, "error")
            world.listen(self._on_purchase, "purchase")

    def on_activity(self, player: Player, event: Happening, stretch: int) -> None:
        tags = player.tags
        if not tags:
            return
        tally = self._tallies.get((tags.get(self._build), tags.get(self._platform)))
        if tally is None and (tally := self._tally(player)) is None:
            return
        tally.played += stretch
        if event.outcome is not None:
            tally.attempts += 1
            if event.failed:
                self._count_failure(tally.failures, event.group or player.id)

    def _on_open(self, player: Player, _: Session) -> None:
        if (tally := self._tally(player)) is not None:
            tally.session_starts += 1

    def _on_error(self, player: Player, _: Happening) -> None:
        # By the clock, so that one upload of old crash reports is one trouble.
        new = self._world.now - player.error_at > SAME_TROUBLE
        player.error_at = self._world.now
        if new and (tally := self._tally(player)) is not None:
            tally.errors += 1
            self._hurry_at_surge(tally.errors)

    def _on_purchase(self, player: Player, event: Happening) -> None:
        if (event.row.amount or 0) >= 0 and (tally := self._tally(player)) is not None:
            tally.purchases += 1

    def _erase(self, player: str) -> None:
        for tally in self._tallies.values():
            tally.failures.pop(player, None)

    def _tally(self, player: Player) -> Tally | None:
        cohort = (player.tags.get(self._build), player.tags.get(self._platform))
        tally = self._tallies.get(cohort)
        if tally is None and any(cohort) and len(self._tallies) < MAX_COHORTS:
            tally = self._tallies[cohort] = Tally()
            if not self._watch.began:
                self._begin_step(max(self._watch.length, MINUTE))
        return tally

    def _count_failure(self, by_source: dict[str, int], source: str) -> None:
        if source in by_source:
            by_source[source] += 1
        elif len(by_source) < MAX_SOURCES:
            by_source[source] = 1
            self._hurry_at_surge(len(by_source))

    def _hurry_at_surge(self, troubled: int) -> None:
        if troubled == SURGE and self._stepping.dues.items[""] > self._world.now + MINUTE:
            self._stepping.set("", self._world.now)

    def _begin_step(self, length: int) -> None:
        watch, now = self._watch, self._world.now
        watch.began, watch.length = now, length
        self._stepping.set("", min(now + length, (now // HOUR + 1) * HOUR))

    def _end_step(self, _: str) -> None:
        watch, clock = self._watch, self._world.clock
        if not self._tallies:
            # A feed that is wholly silent is the outage monitor's business.
            watch.began, watch.length = 0, min(2 * watch.length, HOUR)
            return
        self._judging.close_step(max(clock.newest - watch.began, 0))
        size = sum(tally.attempts + tally.session_starts for tally in self._tallies.values())
        self._tallies.clear()
        fitting = (clock.now - watch.began) * STEP_SIZE // max(size, 1)
        self._begin_step(max(min(fitting, 2 * watch.length, HOUR), MINUTE))
