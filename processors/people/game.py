"""The whole game: its clock, its people and its processors."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, Final, TypeVar

import msgspec

from processors.people import erasure, identity, servers
from processors.people.alerts import raise_alert
from processors.people.identity import Identity
from processors.people.learners import registry
from processors.people.learners.registry import Learners
from processors.people.lifecycle import ORIGIN, Lifecycle
from processors.people.person import PEOPLE, Member, Person
from processors.people.processor import PeopleProcessor
from processors.people.servers import Server, Servers
from processors.runtime import stage
from processors.runtime.calendar import Calendar
from processors.runtime.clock import Clock
from processors.runtime.output import Output
from processors.runtime.rulebook import EDITED, Rulebook
from processors.runtime.state import Declared, State
from processors.runtime.timers import Timers
from schemas import summaries
from schemas.settings import Analysis
from schemas.shard import PEOPLE_FIRST_STEP
from schemas.table import Row
from schemas.tables.clocks import ClockRow
from schemas.tables.summaries import Summary
from schemas.time import DAY, MINUTE

P = TypeVar("P", bound=PeopleProcessor)

CLOCK: Final = Declared("clock", "game", Clock)
STATE: Final[list[Declared[Any]]] = [
    CLOCK,
    EDITED,
    PEOPLE,
    ORIGIN,
    *identity.STATE,
    *servers.STATE,
    *registry.STATE,
]

_profile: Final = msgspec.json.Decoder(summaries.Profile).decode
_opened: Final = msgspec.json.Decoder(summaries.Opened).decode
_closed: Final = msgspec.json.Decoder(summaries.Closed).decode
_late: Final = msgspec.json.Decoder(summaries.Late).decode
_named: Final = msgspec.json.Decoder(summaries.Named).decode
_purchase: Final = msgspec.json.Decoder(summaries.Purchase).decode
_triggered: Final = msgspec.json.Decoder(summaries.Triggered).decode


class Game:
    def __init__(
        self,
        settings: Analysis,
        state: State,
        output: Output,
        pipeline: Sequence[type[PeopleProcessor]],
    ) -> None:
        self.settings = settings
        self.state = state
        self.output = output
        self.rulebook = Rulebook(state)
        self.rules = self.rulebook.in_force(settings)
        self.calendar = Calendar(settings.day)
        self.clock = clock = state.single(CLOCK)
        clock.step = max(clock.step, PEOPLE_FIRST_STEP)
        self.timers = Timers(state, clock, "")
        self.people = state.store(PEOPLE)
        self.servers = Servers(state, clock, settings)
        self.received = 0
        """The append time of the record that caused the summary in hand."""
        self.behind = 0
        """How far the server of the person in hand is behind the game's clock."""
        self.hold = 0
        """How much of that is its wait for late uploads, which doesn't age an alert."""
        self._changed: dict[str, Person] = {}
        self._flushed_newest = clock.newest
        self.processors: list[PeopleProcessor] = []
        self.identity = Identity(self)
        self.lifecycle = Lifecycle(self)
        self.learners = Learners(self)
        for kind in pipeline:
            self.processors.append(kind(self))
        self.enabled = [each for each in self.processors if each.enabled]
        self.learners.drop_unclaimed()

    @property
    def now(self) -> int:
        """The time for the person in hand. The people of a lagging server wait for it."""
        return self.clock.now - self.behind

    def processor(self, kind: type[P]) -> P:
        """One that comes earlier in the pipeline."""
        return next(each for each in self.processors if isinstance(each, kind))

    def expiry(self, name: str) -> int:
        """How long the alerts of a rule or a monitor are worth acting on."""
        rule = self.rules.get(name)
        own = None if rule is None else rule.expiry_minutes
        return round((own or self.settings.alerts.expiry_minutes) * MINUTE)

    def ends_play(self, person: Person, session: summaries.Closed) -> bool:
        """Whether this close is one to score. A model has seen the future of a time long past."""
        back = person.online or (session.superseded and not session.due)
        return not (back or session.misdated or self.behind > self.servers.longest_wait)

    def announce(self, person: Person, trigger: summaries.Triggered) -> None:
        """Tell the rules of something that this stage has seen in a person."""
        trigger.features, trigger.tags = person.features, person.tags
        for processor in self.enabled:
            processor.on_trigger(person, person.lead, self.now, trigger)

    def server_of(self, member: Member) -> Server:
        return self.servers.get(member.server, member.shard)

    def attend(self, server: Server | None) -> None:
        """Go by this server's time in a timer, or again by the game's."""
        self.behind, self.hold = (0, 0) if server is None else (server.lag, server.hold)

    def emit(self, row: Row) -> None:
        self.output.rows_of(type(row)).append(row)

    def next_version(self) -> int:
        """For a row that one summary may write twice."""
        self.clock.step += 1
        return self.clock.step

    def revise(self, person: Person) -> None:
        """Have a person's rows written again. A summary does that for its own."""
        person.version = self.next_version()
        self._changed[person.id] = person

    def unload(self, person: Person) -> None:
        """In a large game most work is on the absent, who are next needed a day later."""
        if len(self.people) > stage.ALWAYS_LOADED:
            self._emit_rows(person.id)
            self.state.unload(person.id)

    def remove(self, person: Person) -> None:
        self._changed.pop(person.id, None)
        self.state.remove(person.id)

    def take_member(self, person: Person, member: Member) -> None:
        for processor in self.processors:
            processor.on_member_leaving(person, member)
        person.members = [each for each in person.members if each is not member]
        self.revise(person)

    def process(self, summary: Summary) -> None:
        kind, name, at = summary.kind, summary.server, summary.at
        self.received, self.behind = summary.received, 0
        if at > self.clock.now:
            self._keep_time(summary)
        self.behind, self.hold = max(self.clock.now - at, 0) if at else 0, summary.hold
        if kind == "erase":
            erasure.resolve(self, msgspec.json.decode(summary.body, type=summaries.EraseOrder))
        elif kind == "erased":
            body = msgspec.json.decode(summary.body, type=summaries.CharacterErasure)
            erasure.confirm(self, body)
        elif kind == "trained":
            self.learners.receive(msgspec.json.decode(summary.body, type=summaries.Trained))
        elif kind == "rewound":
            if self.servers.rewind(self.servers.get(name, summary.shard), at):
                self.attend(None)
                self.timers.rewind(at)
                self.learners.rewind(at)
                for processor in self.processors:
                    processor.on_rewind()
        elif kind != "mark":
            self._hear(summary, self.servers.get(name, summary.shard))
        self.attend(None)

    def flush_some(self, most: int) -> int:
        for name in list(islice(self._changed, most)):
            self._emit_rows(name)
            most -= 1
        return most

    def flush(self) -> None:
        self.flush_some(len(self._changed))
        if (newest := self.clock.newest) != self._flushed_newest:
            self._flushed_newest = newest
            self.emit(
                ClockRow("", newest, PEOPLE_FIRST_STEP + max(self.servers.totals.moved, newest))
            )

    def _emit_rows(self, name: str) -> None:
        if (person := self._changed.pop(name, None)) is not None:
            for processor in self.enabled:
                processor.emit_rows(person)

    def _keep_time(self, summary: Summary) -> None:
        """A server whose clock has followed one wrong device must not take the game's along."""
        clock, name, moment = self.clock, summary.server, summary.at
        if not name:
            # The log goes on in order, so those who were far ahead of it were wrong.
            self.servers.totals.ahead.clear()
        elif moment - clock.now > DAY:
            if not _vouches_for_clock(summary):
                return
            moment = self.servers.confirm(name, summary.shard, moment, len(self.people))
        if moment > clock.now:
            self.timers.advance(moment)

    def _hear(self, summary: Summary, server: Server) -> None:
        kind, player = summary.kind, summary.player
        self.servers.note_clock(server, summary.at)
        server.hold = summary.hold
        if kind == "clock" or kind == "opened":
            self.servers.note_event(server, summary.at)
        if player is not None:
            self._hear_of_person(summary, player)
        elif kind == "outage":
            outage = msgspec.json.decode(summary.body, type=summaries.Outage)
            self.servers.note_outage(server, outage)
        elif kind == "monitor":
            raise_alert(self, summary.server, _triggered(summary.body))
        elif kind == "trigger":
            for processor in self.enabled:
                processor.on_server_trigger(summary.server, summary.shard, _triggered(summary.body))

    def _hear_of_person(self, summary: Summary, player: str) -> None:
        kind, server, ts, owner = summary.kind, summary.server, summary.ts, summary.owner
        profile = _profile(summary.body) if kind == "profile" else None
        if profile is not None and profile.registered:
            # Before and after, since the character may be claimed already, or still unknown.
            self.identity.register(server, player)
            self.identity.resolve(server, player, owner, ts)
            self.identity.register(server, player)
        if (guest_id := summary.guest_id) is not None:
            self.identity.claim(server, player, owner, guest_id, ts)
        person = self.identity.resolve(server, player, owner, ts)
        member = person.member(server, player)
        assert member is not None
        if member.shard is None:
            member.shard = summary.shard
            self.servers.count_character(server, summary.shard, _vouches_for_clock(summary))
        self.revise(person)

        if profile is not None:
            for processor in self.enabled:
                processor.on_profile(person, member, ts, profile)
        elif kind == "opened":
            self.identity.take_over(person, server, player)
            opened = _opened(summary.body)
            for processor in self.enabled:
                processor.on_opened(person, member, ts, opened)
        elif kind == "closed":
            self.identity.take_over(person, server, player)
            closed = _closed(summary.body)
            for processor in self.enabled:
                processor.on_closed(person, member, ts, closed)
        elif kind == "late":
            play = _late(summary.body)
            for processor in self.enabled:
                processor.on_late(person, member, ts, play)
        elif kind == "event":
            named = _named(summary.body)
            for processor in self.enabled:
                processor.on_named_event(person, member, ts, named)
        elif kind == "purchase":
            purchase = _purchase(summary.body)
            for processor in self.enabled:
                processor.on_purchase(person, member, ts, purchase)
        elif kind == "cancel":
            for processor in self.enabled:
                processor.on_cancel(person, member, ts)
        else:
            trigger = _triggered(summary.body)
            # Under a hold an event is ahead of its server's timers, and no alert may precede it.
            self.behind -= min(max(ts - summary.at, 0), summary.hold)
            for processor in self.enabled:
                processor.on_trigger(person, member, ts, trigger)


def _vouches_for_clock(summary: Summary) -> bool:
    """Play from long before its server's clock doesn't show that this clock is right."""
    return summary.at - summary.ts <= DAY
