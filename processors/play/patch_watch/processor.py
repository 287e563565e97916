"""Counts a minute of play by its players' tags, and sends that to the people stage."""

from typing import ClassVar, Final

from processors.play.character import Character
from processors.play.event_view import EventView
from processors.play.patch_watch import tally
from processors.play.patch_watch.repeats import REPEATS, digest
from processors.play.patch_watch.tags import VOCABULARY, WatchedTags
from processors.play.patch_watch.tally import ENTRY, TALLY, Attempts, Cohort
from processors.play.processor import PlayProcessor
from processors.play.sessions.session import Session
from processors.play.world import World
from processors.runtime.processor import Spec
from processors.runtime.timers import timer
from schemas.summaries import NO_LEVEL
from schemas.time import DAY, MINUTE, SECOND

SENDING: Final = timer("patch_watch/tally", "server")
UNNAMED_FAILURES: Final = 3
"""Attempts with no task or level may be at different things, so a few failures count."""
USUAL_PARTY: Final = 4
COUNTED: Final = 1
IGNORED: Final = 2


class MinuteCounts(PlayProcessor):
    spec: ClassVar[Spec] = Spec(
        "patch_watch",
        state=[TALLY, VOCABULARY, REPEATS, SENDING],
        events=["error", "purchase", "install", "offer", "survey", "cancel", "other"],
    )

    def __init__(self, world: World) -> None:
        settings, state = world.settings.patch_watch, world.state
        super().__init__(world, settings.enabled)
        self._tally = state.single(TALLY)
        self._repeats = state.single(REPEATS)
        self._tags = WatchedTags(
            state.single(VOCABULARY), settings.build_tag, settings.platform_tag
        )
        self._shards = world.context.shard.of
        self._sending = world.timers.add(SENDING, self._send)

    def on_session_open(self, character: Character, session: Session) -> None:
        self._cohort(character, True).starts += 1

    def on_activity(self, character: Character, event: EventView, stretch: int) -> None:
        previous = character.previous_seen
        first = previous is None or previous // MINUTE < event.ts // MINUTE
        cohort = self._cohort(character, first)
        cohort.played += stretch
        if first:
            cohort.active += 1
        if event.succeeded or event.failed:
            self._count_attempt(cohort, character, event)
        if event.name is not None:
            self._count_event(cohort, character, event.name)

    def on_event(self, character: Character, event: EventView) -> None:
        if event.type == "error":
            self._count_error(self._cohort(character, True), character, event.name or "")
            return
        if event.name is not None:
            self._count_event(self._cohort(character, True), character, event.name)
        if event.type == "purchase" and (event.row.amount or 0.0) >= 0:
            cohort = self._cohort(character, True)
            cohort.revenue += event.revenue or 0.0
            if self._repeats.is_due(digest("purchase", character.id, ""), self._tally.minute):
                cohort.purchases += 1

    def on_erase(self, name: str) -> None:
        self._tags.forget_holders()

    def on_rewind(self) -> None:
        self._tally.cohorts, self._tally.used = {}, 0

    def _cohort(self, character: Character, learning: bool) -> Cohort:
        world, counts = self._world, self._tally
        # Neither a hold on the timers nor a live device that is ahead may keep the counts back.
        now, context = world.clock.newest, world.context
        minute = (min(now, context.received) if context.progress.ticked_received else now) // MINUTE
        if minute > counts.minute or not counts.cohorts:
            self._begin(minute)
        cohort = counts.cohorts.get(key := self._tags.key(character, learning))
        return cohort if cohort is not None else self._add_cohort(character, key)

    def _add_cohort(self, character: Character, key: int) -> Cohort:
        counts = self._tally
        key, tags = self._tags.named(key, character.tags)
        cohort = counts.add_cohort(key, tags, tally.LEFT_BY_COHORTS)
        if cohort is None:
            key, tags = self._tags.watched(character.tags, True)
            leaving = tally.LEFT_BY_COARSE_COHORTS
            cohort = counts.cohorts.get(key) or counts.add_cohort(key, tags, leaving)
        cohort = cohort or counts.cohorts.get(0) or counts.add_cohort(0, {}, 0)
        assert cohort is not None
        return cohort

    def _count_attempt(self, cohort: Cohort, character: Character, event: EventView) -> None:
        """A party counts once in a minute. After a failure, further tries don't count."""
        repeats, minute, party = self._repeats, self._tally.minute, event.group
        task, level = event.task or "", NO_LEVEL if event.level is None else event.level
        key = digest("attempt", party or character.id, task or str(level))
        weight = 1.0
        if party is not None and (earlier := repeats.times(key + 1, minute, 1)):
            if earlier == IGNORED or not event.failed:
                return
            weight = 0.0
        else:
            failed = repeats.note(key, minute) if event.failed else repeats.times(key, minute)
            counted = failed < (1 if task or level != NO_LEVEL else UNNAMED_FAILURES)
            if party is not None:
                repeats.put(key + 1, minute, COUNTED if counted else IGNORED)
                # Each shard that has one of its members counts the party.
                weight = 1 / min(event.group_size or USUAL_PARTY, self._shards)
            if not counted:
                return
        attempts = cohort.attempts.get((task, level))
        if attempts is None:
            if not self._tally.take_room(ENTRY + len(task), tally.LEFT_BY_ATTEMPTS):
                return
            attempts = cohort.attempts[task, level] = Attempts()
        attempts.counted += weight
        if event.failed:
            attempts.failures += weight
            attempts.people += 1

    def _count_error(self, cohort: Cohort, character: Character, name: str) -> None:
        """By the clock, so that a client in a loop or an upload of old reports is one trouble."""
        repeats, minute = self._repeats, self._tally.minute
        key = digest("error", character.id, name)
        new = not repeats.note(key, minute)
        first = not repeats.note(digest("errors", character.id, ""), minute)
        if not repeats.is_due(key + 1, minute):
            return
        if name not in cohort.errors and not self._tally.take_room(ENTRY + len(name), 0):
            name = ""
        before = cohort.errors.get(name, (0, 0, 0))
        cohort.errors[name] = (before[0] + int(new), before[1] + int(first), before[2] + 1)

    def _count_event(self, cohort: Cohort, character: Character, name: str) -> None:
        counts = self._tally
        if self._repeats.is_due(digest("event", character.id, name), counts.minute) and (
            name in cohort.events or counts.take_room(ENTRY + len(name), tally.LEFT_BY_EVENTS)
        ):
            cohort.events[name] = cohort.events.get(name, 0) + 1

    def _begin(self, minute: int) -> None:
        self._send("")
        self._tally.minute = minute
        self._repeats.sweep(minute)
        self._tags.begin_day(minute * MINUTE // DAY)
        # The timer sends a minute that no event follows.
        self._sending.set("", (minute + 1) * MINUTE + 5 * SECOND - self._world.time.hold)

    def _send(self, _: str) -> None:
        counts = self._tally
        if counts.cohorts:
            self._world.summaries.emit("counts", counts.minute * MINUTE, counts.summary())
            counts.cohorts, counts.used = {}, 0
