"""One server's clock, players and state, and the hooks that processors attach to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final, get_args

from mypy_extensions import mypyc_attr

from processors.admission import Admission
from processors.calendar import Calendar
from processors.happening import Happening
from processors.output import Output
from processors.player import Player
from processors.saving import Saved
from processors.state import State
from processors.timers import Firing, TimerFailed, Timers
from schemas.erasure import ERASED, Erasure
from schemas.event import Event, EventType
from schemas.settings import Analysis
from schemas.shard import WHOLE, Shard
from schemas.table import Row
from schemas.time import DAY, HOUR, MINUTE

EVENT_TYPES: Final[tuple[str, ...]] = get_args(EventType)
WITNESSES: Final = 3
"""How many players must be over a day ahead of the clock before it follows them."""

Handler = Callable[[Player, Happening], None]


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Clock(Saved):
    now: int = 0
    newest: int = 0
    """The newest event time that the clock has followed. Ticks can carry `now` past it."""
    last_received: int = 0
    ahead: dict[str, int] = field(default_factory=dict)
    step: int = 0
    """Counts events and fired timers. A row's version is the step that last changed it."""


class World:
    def __init__(
        self, server: str, settings: Analysis, state: State, output: Output, shard: Shard = WHOLE
    ) -> None:
        self.server = server
        self.shard = shard
        self.settings = settings
        self.state = state
        self.output = output
        self.clock = state.single("clock", Clock)
        self.clock.step = max(self.clock.step, shard.first_step)
        self.players = state.crowd("players", Player)
        self.calendar = Calendar(settings.day)
        self.timers = Timers(state)
        self.timers.earliest = self.clock.now + MINUTE
        self.received = 0
        """The append time of the record in hand."""
        self.arriving: Player | None = None
        """The player whose event is moving the clock, and has not been applied yet."""
        self.flushed_step = self.clock.step
        self.provisional: list[Callable[[Player], None]] = []
        """Called for each touched player when rows are taken. They emit, and change nothing."""
        self.provisional_play: list[Callable[[Player], None]] = []
        """The same for the rows of `player.play`. While that is folded, it can't have changed."""
        self.flushing: list[Callable[[], None]] = []
        """The same, once, for unfinished rows that belong to no player."""
        self.saving: list[Callable[[], None]] = []
        """Called to write caches back, before a checkpoint or a change of the processors."""
        self.silence_ended: list[Callable[[int, int], None]] = []
        """Called with the two ends of each gap between events that is longer than an hour."""
        self.forgetting: list[Callable[[Player], None]] = []
        """A player is about to be dropped, for being idle or erased."""
        self.erasing: list[Callable[[str], None]] = []
        """Called with an id that must no longer stand anywhere in the state. It may be slow."""
        self._handlers: dict[str, list[Handler]] = {name: [] for name in EVENT_TYPES}
        self._task_handlers = self._handlers["task"]
        self._touched: dict[str, Player] = {}
        self._admission = Admission(self)

    @property
    def now(self) -> int:
        """The clock, which stands at a timer's due time while that fires."""
        return self.clock.now

    def listen(self, handler: Handler, *types: str) -> None:
        for name in types:
            self._handlers[name].append(handler)

    def emit(self, row: Row) -> None:
        self.output.rows_of(type(row)).append(row)

    def touch(self, player: Player) -> None:
        """Say that a player changed. The player of the event in hand is touched already."""
        player.version = self.clock.step
        self._touched[player.id] = player

    def process(self, row: Event, received: int) -> None:
        event = Happening(row)
        if not event.is_task and event.type == "erase":
            self.erase(row)
            self._record_erasure(row, received)
            return
        player = self._admission.admit(event)
        if player is None:
            self.output.counts.duplicates += 1
            return
        clock = self.clock
        self.received = clock.last_received = received
        ts = event.ts
        if ts > clock.newest:
            self.arriving = player
            if ts - clock.now > DAY:
                self._witness(player.id, ts)
            else:
                self._follow(ts)
        self._admission.remember(player)

        event.version = clock.step = clock.step + 1
        self.touch(player)
        for handle in self._task_handlers if event.is_task else self._handlers[event.type]:
            handle(player, event)
        row.received, row.version = received, event.version
        row.active, row.late, row.revenue = event.active, event.late, event.revenue
        self.output.events.append(row)
        self.output.counts.accepted += 1

    def tick(self, received: int) -> None:
        clock = self.clock
        quiet = received - clock.last_received
        if clock.newest and quiet >= MINUTE and clock.newest + quiet > clock.now:
            self.received, self.arriving = received, None
            self._advance(clock.newest + quiet)

    def flush(self) -> None:
        """Emit the provisional rows of all that changed since the last flush."""
        for player in self._touched.values():
            self.players.touch(player.id)
            self._emit_provisional(player)
        for emit_all in self.flushing:
            emit_all()
        self._touched.clear()
        self.flushed_step = self.clock.step

    def save(self) -> None:
        """Make the state whole, so that it can be saved or handed to other processors."""
        self.flush()
        for write_back in self.saving:
            write_back()

    def forget(self, player: Player) -> None:
        """Drop a player from the state. Their rows stay."""
        if self._touched.pop(player.id, None):
            self._emit_provisional(player)
        for notify in self.forgetting:
            notify(player)
        for timer in self.timers.per_player:
            timer.cancel(player.id)
        self.clock.ahead.pop(player.id, None)
        self.players.remove(player.id)

    def _emit_provisional(self, player: Player) -> None:
        for emit_rows in self.provisional:
            emit_rows(player)
        if player.folded_play.value is not None:
            for emit_rows in self.provisional_play:
                emit_rows(player)

    def erase(self, event: Event) -> None:
        """This moves no clock: in a replayed archive, the order comes long after the last event."""
        clock = self.clock
        clock.step += 1
        if player := self.players.get(event.player):
            self.forget(player)
        for notify in self.erasing:
            notify(event.player)
        self.emit(Erasure(self.server, event.player, event.ts, clock.step))

    def _record_erasure(self, event: Event, received: int) -> None:
        clock = self.clock
        ts = min(event.ts, clock.newest or event.ts)
        trace = Event(ts, ERASED, "erase", server=self.server, active=False, version=clock.step)
        trace.received = min(received, clock.last_received or received)
        self.output.events.append(trace)
        self.output.counts.accepted += 1

    def _witness(self, player: str, ts: int) -> None:
        """One wrong device clock must not close every session and mature every label."""
        clock = self.clock
        ahead = clock.ahead = {p: t for p, t in clock.ahead.items() if t > clock.now + DAY}
        ahead[player] = ts
        if len(ahead) >= min(WITNESSES, len(self.players)):
            for index, moment in enumerate(sorted(ahead.values())):
                if index == 0 or moment <= clock.now + DAY:
                    self._follow(moment)

    def _follow(self, ts: int) -> None:
        clock = self.clock
        if ts > clock.now:
            self._advance(ts)
        previous, clock.newest = clock.newest, ts
        if ts - previous > HOUR:
            for notify in self.silence_ended:
                notify(previous, ts)

    def _advance(self, moment: int) -> None:
        clock, timers = self.clock, self.timers
        while timers.next_due < moment:
            if (ringing := timers.take_next(moment)) is None:
                continue
            timer, key, due = ringing
            clock.now = max(clock.now, due)
            clock.step += 1
            timers.earliest = clock.now + 1
            try:
                timer.fire(key)
            except Exception as error:
                raise TimerFailed(Firing(self.server, timer.name, key, due)) from error
        clock.now = moment
        # So that an upload of old events doesn't fire a timer for each of them.
        timers.earliest = moment + MINUTE
