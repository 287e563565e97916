"""The engine: records in; rows, messages and state changes out."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Final

import msgspec

from online_models.snapshot import SnapshotMismatch
from processors.keyed import Changes
from processors.output import Message, Output
from processors.pipeline import attach_processors
from processors.state import State
from processors.timers import Firing
from processors.world import World
from schemas.erasure import Erasure
from schemas.errors import PlaypulseError, Rejected
from schemas.event import Event
from schemas.event_parser import check_not_ahead
from schemas.settings import Analysis
from schemas.shard import WHOLE, Shard
from schemas.table import Row
from schemas.tables.alerts import Alert
from schemas.tables.dead_letters import DeadLetter
from schemas.tables.settings import SettingsRow

STATE_FORMAT: Final = 1
FORMAT_KEY: Final = "format"
SETTINGS_KEY: Final = "settings"
SHARD_KEY: Final = "shard"
FRESH_FOR: Final = 200
"""The rows of about this many events are still in the processor's cache, and cheap to encode."""
ALWAYS_AWAKE = 5_000
"""While no more players than this are awake, nothing is put to sleep. They take about 100 MB."""

_decode_name: Final = msgspec.json.Decoder(tuple[str, str, str]).decode


class Engine:
    """Its results depend on the records and their order alone, not on when they are taken."""

    def __init__(self, settings: Analysis, shard: Shard = WHOLE) -> None:
        self.settings = settings
        self.shard = shard
        self._output = Output()
        self.counts = self._output.counts
        self.worlds: dict[str, World] = {}
        self._saved_settings: Analysis | None = None

    def process(self, event: Event, received: int) -> None:
        """Apply an event that arrived at `received`, or raise Rejected."""
        if event.ts > received:
            check_not_ahead(event.ts, received)
        world = self.worlds.get(event.server)
        if world is None:
            world = self._found_world(event.server)
        world.process(event, received)

    def erase_mentions(self, order: Event, received: int) -> None:
        """Carry out the erasure of another shard's player, where it counts. May raise Rejected."""
        check_not_ahead(order.ts, received)
        if (world := self.worlds.get(order.server)) is not None:
            world.erase(order)
        else:
            # Dead letters may name them all the same, and `playpulse erase` waits for every shard.
            erasure = Erasure(order.server, order.player, order.ts, self.shard.first_step)
            self._output.rows_of(Erasure).append(erasure)

    def reject(self, letter: DeadLetter) -> None:
        self.counts.rejected += 1
        self._output.rows_of(DeadLetter).append(letter)
        self._output.messages.append(letter)

    def tick(self, received: int) -> None:
        """Let time pass in the worlds that have gone quiet."""
        for server in sorted(self.worlds):
            self.worlds[server].tick(received)

    def configure(self, settings: Analysis) -> None:
        """Use these settings from the next record on."""
        if settings != self.settings:
            self.settings = settings
            for server, world in self.worlds.items():
                world.save()
                world.clock.step += 1
                self._note_settings(self._open_world(server, world.state))

    def skip_timers(self, firings: Collection[Firing]) -> None:
        """Until the next call, drop these as they fall due. One with no key is put off an hour."""
        for server, world in self.worlds.items():
            world.timers.skipped = {(f.due, f.timer, f.key) for f in firings if f.server == server}

    def take_messages(self) -> list[Message]:
        messages, self._output.messages = self._output.messages, []
        return messages

    def take_held_out(self) -> list[Alert]:
        """The alerts that would be among the messages, had their players not been held out."""
        alerts, self._output.held_out = self._output.held_out, []
        return alerts

    def take_finished_rows(self) -> dict[type[Row], list[Row]]:
        """The rows since the last call, but none for what is still open."""
        rows = self._output.take_rows()
        if self.shard.number:
            self.shard.sign(rows)
        return rows

    def take_rows(self) -> dict[type[Row], list[Row]]:
        """All rows since the last call, the provisional ones included."""
        for world in self.worlds.values():
            world.flush()
        self._rest()
        return self.take_finished_rows()

    def take_changes(self) -> dict[str, bytes | None]:
        """The state records that changed since the last call; None removes one.

        The rows that `take_rows` gives at this point must be stored before these are.
        """
        return dict(self.stream_changes())

    def stream_changes(self) -> Changes:
        """The same, serialised bit by bit. Records processed meanwhile don't show in it.

        It must be run to its end before changes are taken again.
        """
        first: list[tuple[str, bytes | None]] = []
        if self._saved_settings is not self.settings:
            self._saved_settings = self.settings
            first.append((FORMAT_KEY, str(STATE_FORMAT).encode()))
            first.append((SETTINGS_KEY, msgspec.json.encode(self.settings)))
            first.append((SHARD_KEY, msgspec.json.encode(self.shard)))
        parts: list[Changes] = []
        for server, world in self.worlds.items():
            world.save()
            parts += [_named(server, part, changes) for part, changes in world.state.take_changes()]
        return itertools.chain(first, *parts)

    @classmethod
    def restore(cls, records: Mapping[str, bytes]) -> "Engine":
        """The engine whose changes, applied in order, left these records."""
        try:
            if (version := int(records[FORMAT_KEY])) > STATE_FORMAT:
                raise PlaypulseError(
                    f"the checkpoint has format {version}, and this release reads up to "
                    f"{STATE_FORMAT}: upgrade playpulse"
                )
            settings = msgspec.json.decode(records[SETTINGS_KEY], type=Analysis)
            engine = cls(settings, msgspec.json.decode(records[SHARD_KEY], type=Shard))
            saved: dict[str, dict[str, dict[str, bytes]]] = defaultdict(lambda: defaultdict(dict))
            # A player's id is the key of several records, which can share one copy of it.
            keys: dict[str, str] = {}
            for name, value in records.items():
                if name not in (FORMAT_KEY, SETTINGS_KEY, SHARD_KEY):
                    server, part, key = _decode_name(name)
                    saved[server][part][keys.setdefault(key, key)] = value
            for server in sorted(saved):
                engine._open_world(server, State(dict(saved[server])))
        except (LookupError, TypeError, ValueError, msgspec.DecodeError, SnapshotMismatch) as error:
            raise PlaypulseError(
                f"the checkpoint is damaged ({error!r:.200}): restore a backup, or start again "
                "from the events with --replace"
            ) from error
        return engine

    def _rest(self) -> None:
        if sum(world.players.awake for world in self.worlds.values()) > ALWAYS_AWAKE:
            for world in self.worlds.values():
                for crowd in world.state.crowds.values():
                    crowd.rest(world.now)

    def _found_world(self, server: str) -> World:
        if len(self.worlds) >= (limit := self.settings.events.max_servers):
            detail = f"{server!r:.80} is past the {limit:,} of events.max_servers"
            raise Rejected("too many servers", detail)
        world = self._open_world(server, State())
        self._note_settings(world)
        return world

    def _open_world(self, server: str, state: State) -> World:
        world = self.worlds[server] = World(server, self.settings, state, self._output, self.shard)
        attach_processors(world)
        return world

    def _note_settings(self, world: World) -> None:
        text = msgspec.json.encode(self.settings).decode()
        world.emit(SettingsRow(world.server, text, world.clock.step, self.shard.of))


def _named(server: str, part: str, changes: Changes) -> Changes:
    for key, value in changes:
        yield msgspec.json.encode((server, part, key)).decode(), value
