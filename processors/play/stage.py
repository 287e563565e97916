"""The play stage: events in; rows, summaries and dead letters out."""

from collections.abc import Collection, Mapping
from typing import Any, Final

import msgspec

from processors.play import dormancy, world
from processors.play.context import LOG_CLOCK, PROGRESS, Context, IsStored, by_trigger
from processors.play.pipeline import PIPELINE
from processors.play.world import World
from processors.play.worlds import Worlds
from processors.runtime import stage
from processors.runtime.checkpoint import Changes, Restored
from processors.runtime.rulebook import EDITED, Rulebook
from processors.runtime.stage import Stage, restoring
from processors.runtime.state import Declared, State
from processors.runtime.timers import Firing
from schemas.erasure import Erasure
from schemas.errors import Rejected
from schemas.event import Event
from schemas.event_parser import check_not_ahead
from schemas.rule_edits import RuleEdit
from schemas.settings import Analysis
from schemas.shard import WHOLE, Shard
from schemas.summaries import CharacterErasure, Envelope, EraseOrder, Trained
from schemas.table import Row
from schemas.tables.rules import RuleVersion
from schemas.tables.settings import SettingsRow
from schemas.tables.summaries import Kind, Summary

DECLARED: Final[list[Declared[Any]]] = [
    PROGRESS,
    LOG_CLOCK,
    EDITED,
    *world.STATE,
    *[declared for kind in PIPELINE for declared in kind.spec.state],
]
_ORDERS: Final[dict[type, Kind]] = {
    EraseOrder: "erase",
    Trained: "trained",
    RuleEdit: "edit",
    Analysis: "settings",
}


def check_room_for(server: str, servers: int, settings: Analysis) -> None:
    """Raises Rejected, unless a new server may join as many as these."""
    if servers >= (limit := settings.events.max_servers):
        detail = f"{server!r:.80} is past the {limit:,} of events.max_servers"
        raise Rejected("too many servers", detail)


class PlayStage(Stage):
    """Each method that takes `received` applies one logged record, appended at that time."""

    def __init__(
        self, settings: Analysis, shard: Shard = WHOLE, states: dict[str, State] | None = None
    ) -> None:
        super().__init__(settings, DECLARED, states.pop("") if states else State())
        progress = self.state.single(PROGRESS)
        if states is None:
            progress.shard, progress.shards = shard.number, shard.of
        self.log_clock = self.state.single(LOG_CLOCK)
        self._rulebook = Rulebook(self.state)
        self._context = Context(settings, self._rulebook.in_force(settings), self.output, progress)
        self.shard = self._context.shard
        self.worlds = Worlds(self._context)
        while states:
            server, state = states.popitem()
            self.worlds.open(server, state)

    @classmethod
    def restore(cls, records: Mapping[str, bytes]) -> "PlayStage":
        """The stage whose changes, applied in order, left these records."""
        with restoring():
            restored = Restored(records, DECLARED)
            play = PlayStage(restored.settings, states=restored.states)
        play.converted = restored.converted
        return play

    def consult(self, is_stored: IsStored) -> None:
        """Without this, a repeat is known only while its id is in the window."""
        self._context.is_stored = is_stored

    def process(self, event: Event, received: int, number: int = 0) -> None:
        """Apply an event, or raise Rejected."""
        if event.ts > received:
            check_not_ahead(event.ts, received)
        found = self.worlds.get(event.server) or self._found_world(event.server)
        self._context.received, self._context.number = received, number
        if event.type != "erase":
            found.process(event, received)
        elif found.is_repeated_erasure(event):
            self.counts.duplicates += 1
        else:
            self.counts.accepted += 1
            found.erase(CharacterErasure(event.server, event.player, event.ts), at_home=True)

    def erase_mentions(self, event: Event, received: int) -> None:
        """Apply the `erase` event of another shard's character. May raise Rejected."""
        check_not_ahead(event.ts, received)
        found = self.worlds.get(event.server)
        if found is None or not found.is_repeated_erasure(event):
            order = CharacterErasure(event.server, event.player, event.ts)
            self.erase(order, received, at_home=False)

    def erase(self, order: CharacterErasure, received: int, *, at_home: bool = True) -> None:
        """Carry out an order of the people stage. In a split world, every shard must."""
        self._begin(received, 0)
        if (found := self.worlds.get(order.server)) is not None:
            found.erase(order, at_home=at_home)
            return
        # Dead letters may name them all the same, and `playpulse erase` waits for every shard.
        erasure = Erasure(order.server, order.player, order.at, self.shard.first_step, order.owners)
        self.output.rows_of(Erasure).append(erasure)
        if at_home:
            self._send("erased", order.server, 0, order)

    def pass_on(self, order: EraseOrder | Trained | RuleEdit | Analysis, received: int) -> None:
        """Hand the people stage an order, or its settings. Only one partition may do so."""
        self._begin(received, 0)
        self._send(_ORDERS[type(order)], "", 0, order)

    def tick(self, received: int) -> None:
        """Let time pass in the worlds that have gone quiet, unless history is being sent."""
        self._begin(received, 0)
        moved, first = (0, ""), len(self.output.messages)
        if self._context.progress.tick(received):
            moved = self.worlds.tick()
            self._sort_summaries(first)
        self._send("mark", moved[1], moved[0])

    def mark(self, moment: int, received: int, number: int = 0) -> None:
        """A time mark: the log has reached this moment on all servers. With 0, it only goes on."""
        self._begin(received, number)
        progress, first = self._context.progress, len(self.output.messages)
        progress.marked_received = received
        if moment:
            progress.marked = moment
            self.worlds.mark(moment)
            self._sort_summaries(first)
        self._send("mark", "", moment)

    def configure(self, settings: Analysis) -> None:
        """Use these settings from the next record on."""
        if settings != self.settings:
            self._reopen(settings)

    def follow(self, version: RuleVersion) -> None:
        """Report the triggers that a rule needs after an edit, from the next record on."""
        self._rulebook.follow(version)
        rules = by_trigger(self._rulebook.in_force(self.settings))
        if rules.keys() == self._context.rules.keys():
            self._context.rules = rules
        else:
            # Some processors run only while a rule listens to them.
            self._reopen(self.settings)

    def skip_timers(self, firings: Collection[Firing]) -> None:
        self.worlds.skip_timers(frozenset(firings))

    def flush(self) -> None:
        known = loaded = now = 0
        for each in self.worlds.loaded.values():
            each.flush()
            loaded, now = loaded + each.characters.loaded, max(now, each.now)
            known += len(each.characters)
        if known > dormancy.LEAST_CHARACTERS:
            looks = dormancy.LOOKS_A_FLUSH
            for each in self.worlds.loaded.values():
                looks = each.dormancy.sweep(looks)
        if loaded > stage.ALWAYS_LOADED:
            for each in self.worlds.loaded.values():
                each.state.unload_unused(now)

    def flush_some(self, most: int) -> int:
        for each in self.worlds.loaded.values():
            most = each.flush_some(most)
        return most

    def changes_of_servers(self) -> list[Changes]:
        return self.worlds.take_changes()

    def take_finished_rows(self) -> dict[type[Row], list[Row]]:
        rows = self.output.take_rows()
        if self.shard.number:
            self.shard.sign(rows)
        return rows

    def _reopen(self, settings: Analysis) -> None:
        self.flush()
        self.settings = settings
        former, rules = self._context, self._rulebook.in_force(settings)
        self._context = Context(settings, rules, self.output, former.progress)
        self._context.is_stored = former.is_stored
        self.worlds.context = self._context
        for server in self.worlds.names():
            before = self.worlds[server]
            before.clock.step += 1
            self._open_world(server, before.state)

    def _begin(self, received: int, number: int) -> None:
        self._context.received, self._context.number = received, number

    def _send(self, kind: Kind, server: str, at: int, body: msgspec.Struct | None = None) -> None:
        context = self._context
        text = "{}" if body is None else msgspec.json.encode(body).decode()
        summary = Summary(kind, server, at, at, context.received, text, shard=self.shard.number)
        self.output.messages.append(Envelope(summary, context.number))

    def _sort_summaries(self, first: int) -> None:
        """So that their order doesn't depend on which servers share a partition."""
        messages = self.output.messages
        if len(messages) > first + 1:
            caused = [each for each in messages[first:] if isinstance(each, Envelope)]
            caused.sort(key=lambda each: (each.summary.at, each.summary.server))
            messages[first:] = caused

    def _found_world(self, server: str) -> World:
        check_room_for(server, len(self.worlds), self.settings)
        return self._open_world(server, State())

    def _open_world(self, server: str, state: State) -> World:
        opened = self.worlds.open(server, state)
        text = self._context.settings_json
        opened.emit(SettingsRow(server, text, opened.clock.step, self.shard.of))
        return opened
