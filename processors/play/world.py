"""One server: its clock, its characters and its processors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Final, TypeVar

from mypy_extensions import mypyc_attr
from xxhash import xxh3_128_hexdigest

from processors.play import admission, timekeeper
from processors.play.admission import Admission
from processors.play.character import CHARACTERS, Character
from processors.play.context import Context
from processors.play.dormancy import Dormancy
from processors.play.event_view import EventView
from processors.play.processor import Hooks, PlayProcessor
from processors.play.summarizer import Summarizer
from processors.play.timekeeper import Timekeeper
from processors.runtime import stage
from processors.runtime.clock import Clock
from processors.runtime.codec import pack
from processors.runtime.state import ARCHIVE, Declared, State
from processors.runtime.timers import Timers
from schemas.erasure import ERASED, Erasure
from schemas.event import Event
from schemas.summaries import CharacterErasure
from schemas.table import Row
from schemas.tables.clocks import ClockRow
from schemas.time import SECOND

P = TypeVar("P", bound=PlayProcessor)


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Feed:
    last_received: int = 0
    summaries: int = 0
    carried: bool = False
    """Whether a time mark has moved the clock since the newest event."""


CLOCK: Final = Declared("clock", "server", Clock)
FEED: Final = Declared("feed", "server", Feed)
ERASURES: Final = Declared("erasures", "server", bool)
"""A digest of each `erase` event that was carried out."""
STATE: Final[list[Declared[Any]]] = [
    CLOCK,
    FEED,
    ERASURES,
    CHARACTERS,
    ARCHIVE,
    *admission.STATE,
    *timekeeper.STATE,
]


class World:
    def __init__(
        self, server: str, context: Context, state: State, pipeline: Sequence[type[PlayProcessor]]
    ) -> None:
        self.server = server
        self.context = context
        self.settings = context.settings
        self.output = context.output
        self.calendar = context.calendar
        self.state = state
        self.clock = clock = state.single(CLOCK)
        clock.step = max(clock.step, context.shard.first_step)
        self.feed = state.single(FEED)
        self.characters = state.store(CHARACTERS)
        self.timers = Timers(state, clock, server)
        self.arriving: Character | None = None
        """The character whose event is moving the clock, and has not been applied yet."""
        self.flushed_step = clock.step
        self._erasures = state.scalars(ERASURES)
        self._changed: dict[str, Character] = {}
        self.processors: list[PlayProcessor] = []
        self.hooks = Hooks([])
        self.time = Timekeeper(self)
        self.dormancy = Dormancy(state, clock)
        self.summaries = Summarizer(self)
        self._admission = Admission(self)
        for kind in pipeline:
            self.processors.append(kind(self))
        self.hooks = Hooks(self.processors)

    @property
    def now(self) -> int:
        """The clock, which stands at a timer's due time while that fires."""
        return self.clock.now

    def processor(self, kind: type[P]) -> P:
        """One that comes earlier in the pipeline."""
        for each in self.processors:
            if isinstance(each, kind):
                return each
        raise LookupError(f"{kind.spec.name} must come earlier in the pipeline")

    def emit(self, row: Row) -> None:
        self.output.rows_of(type(row)).append(row)

    def revise(self, character: Character) -> None:
        """Have a character's provisional rows written again. An event does that for its own."""
        character.version = self.clock.step
        self._changed[character.id] = character

    def process(self, row: Event, received: int) -> None:
        event = EventView(row)
        character = self._admission.admit(event)
        if character is None:
            self.output.counts.duplicates += 1
            return
        self.arriving = character
        self.time.hear(character, event.ts, received)
        self.arriving = None
        event.version = self.clock.step = self.clock.step + 1
        self._admission.remember(character, event)
        self.revise(character)
        for processor in self.hooks.events[event.type]:
            processor.on_event(character, event)
        row.received, row.version, row.owner = received, event.version, event.owner
        row.active, row.late, row.revenue = event.active, event.late, event.revenue
        if event.season:
            row.season = event.season
        if (adjusted := row.adjusted) is not None:
            self.output.counts.adjust(adjusted)
        self.output.events.append(row)
        self.output.counts.accepted += 1

    def flush(self) -> None:
        """Emit the provisional rows of all that changed since the last flush."""
        if self.clock.step > self.flushed_step:
            for name in list(self._changed):
                self._emit_if_changed(name)
            for processor in self.processors:
                processor.flush()
            end, hold = self.time.log_end, self.time.hold // SECOND
            self.emit(ClockRow(self.server, end, self.clock.step, hold_seconds=hold))
            self.flushed_step = self.clock.step

    def flush_some(self, most: int) -> int:
        if self.clock.step > self.flushed_step:
            for name in list(islice(self._changed, most)):
                self._emit_if_changed(name)
                most -= 1
            for processor in self.processors:
                most = processor.flush_some(most)
        return most

    def unload(self, character: Character) -> None:
        """In a large world, one who has left is kept only as bytes from then on."""
        if self.characters.loaded > stage.ALWAYS_LOADED and character is not self.arriving:
            self._emit_if_changed(character.id)
            self.state.unload(character.id)

    def forget(self, character: Character) -> None:
        """Drop all of a character's state that is not declared as kept. Its rows stay."""
        self._emit_if_changed(character.id)
        self.state.remove(character.id, spare_kept=True)

    def is_repeated_erasure(self, event: Event) -> bool:
        """Notes the order. A repeat of it must spare the play that has come since."""
        order = xxh3_128_hexdigest(pack((event.player, event.id or event.ts)))
        repeated = order in self._erasures.items
        self._erasures.put(order, True)
        return repeated

    def erase(self, order: CharacterErasure, *, at_home: bool) -> None:
        """This moves no clock: in a replayed archive, the order comes long after the last event.

        In a split world the character lives in one shard, and the others may only mention it.
        """
        clock, name = self.clock, order.player
        clock.step += 1
        self._emit_if_changed(name)
        erased = self.characters.get(name)
        latest = [erased.owner] if erased is not None and erased.owner else []
        self._admission.transactions.erase(order.owners or latest)
        self.characters.remove(name)
        for processor in self.processors:
            processor.on_erase(name)
        self.state.remove(name)
        self.emit(Erasure(self.server, name, order.at, clock.step, order.owners))
        if at_home:
            self.summaries.send("erased", order.at, order)
            ts, received = min(order.at, clock.newest or order.at), self.context.received
            trace = Event(ts, ERASED, "erase", server=self.server, active=False, version=clock.step)
            trace.received = min(received, self.feed.last_received or received)
            self.output.events.append(trace)

    def _emit_if_changed(self, name: str) -> None:
        if (character := self._changed.pop(name, None)) is not None:
            for processor in self.hooks.rows:
                processor.emit_rows(character)
