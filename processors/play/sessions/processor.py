"""Joins a player's activity into sessions."""

from dataclasses import dataclass
from typing import ClassVar, Final

from mypy_extensions import mypyc_attr

from processors.play.character import Character
from processors.play.event_view import EVENT_TYPES, EventView
from processors.play.processor import PlayProcessor
from processors.play.sessions.earlier import EARLIER, EarlierSessions
from processors.play.sessions.session import SESSIONS, Session
from processors.play.sessions.snapshots import READINGS, Snapshots
from processors.play.world import World
from processors.runtime.processor import Spec
from processors.runtime.state import Declared
from processors.runtime.timers import timer
from schemas.summaries import count_event
from schemas.time import HOUR, MINUTE

PRESENT: Final = frozenset(("presence", "login", "logout"))


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Logouts:
    seen: bool = False


LOGOUTS: Final = Declared("sessions/logouts", "server", Logouts)
CLOSING: Final = timer("sessions", "character")


class Sessions(PlayProcessor):
    spec: ClassVar[Spec] = Spec(
        "sessions", state=[SESSIONS, EARLIER, READINGS, LOGOUTS, CLOSING], events=EVENT_TYPES
    )

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.idle = round(world.settings.sessions.idle_minutes * MINUTE)
        self.newest = world.state.store(SESSIONS)
        self._max_span = round(world.settings.sessions.max_span_hours * HOUR)
        self._earlier = EarlierSessions(world, self.idle, self._max_span)
        self._snapshots = Snapshots(world)
        self._logouts = world.state.single(LOGOUTS)
        self._closing = world.timers.add(CLOSING, self._on_timer)

    def on_event(self, character: Character, event: EventView) -> None:
        if (
            event.is_task
            or event.type in PRESENT
            or (event.type == "snapshot" and self._snapshots.shows_gain(character, event))
        ):
            self._count(character, event)
        elif (
            event.name is not None
            and (session := self.newest.get(character.id)) is not None
            and session.start <= event.ts <= max(session.end + self.idle, session.closes_at)
        ):
            session.version = event.version
            count_event(session.events, event.name, 1)

    def emit_rows(self, character: Character) -> None:
        if (session := self.newest.get(character.id)) is not None:
            self._earlier.emit_if_changed(character.id, session)
            self._earlier.emit_rows(character.id)

    def on_erase(self, name: str) -> None:
        """Its row stays if it is another account's, and nothing would close it later."""
        if (session := self.newest.get(name)) is not None and session.open:
            session.open, session.version = False, self._world.clock.step
            self._earlier.emit_if_changed(name, session)

    def on_rewind(self) -> None:
        for name in sorted(self._closing.dues.items):
            session = self.newest.need(name)
            session.closes_at = self._closing_time(session)
            self._closing.set(name, session.closes_at)

    def _count(self, character: Character, event: EventView) -> None:
        event.active = True
        ts, begins = event.ts, self._beginning(event)
        session, serial = self.newest.get(character.id), 0
        if session is not None and ts < session.start and self._is_misdated(session, ts):
            self._set_aside(character, session)
            character.serials += 1
            session, serial = None, character.serials
        login = 0
        if not event.is_task and event.type == "logout":
            self._logouts.seen = True
            login = self._login_closed(character.id, session, ts)

        if session is None or (begins - session.end > self.idle and not login):
            session = self._begin(character, session, Session(begins, begins, serial=serial), ts)
        elif ts < session.start:
            if login or ts < session.start - self.idle:
                if login == session.login:
                    session.login = 0
                self._count_late(character, event, login or begins)
                return
            session.earliest = min(session.earliest or ts, ts)
            character.first_seen = min(character.first_seen or ts, ts)

        character.previous_seen = character.last_seen
        waited, stretch = session.login, max(ts - session.end, 0)
        session.add(event)
        session.tags = character.tags
        if ts >= session.end:
            session.end = ts
            session.closes_at = self._closing_time(session)
            if not session.open:
                self._open(character, session)
            elif waited != session.login:
                self._closing.set(character.id, session.closes_at)
            character.last_seen, session.owner = ts, event.owner
        if 0 < login < session.start and session.open:
            stretch += self._join(character, session, login)
        character.played += stretch
        for processor in self._world.hooks.activity:
            processor.on_activity(character, event, stretch)

    def _beginning(self, event: EventView) -> int:
        if event.start is None:
            return event.ts
        if event.ts - event.start <= self._max_span:
            return event.start
        event.row.adjusted = "cut"
        return event.ts - self._max_span

    def _login_closed(self, name: str, session: Session | None, ts: int) -> int:
        if session is None:
            return 0
        if ts < session.start:
            return self._earlier.login_before(name, ts)
        return session.login if 0 <= ts - session.login <= self._max_span else 0

    def _closing_time(self, session: Session) -> int:
        due = session.end + self.idle
        if session.login and self._logouts.seen:
            due = max(due, session.login + self._max_span)
        return max(due, self._world.timers.earliest)

    def _is_misdated(self, session: Session, ts: int) -> bool:
        time = self._world.time
        return time.is_far_ahead(session.start) and not time.is_far_ahead(ts)

    def _set_aside(self, character: Character, session: Session) -> None:
        """Or all their play would be late until that date."""
        session.open = character.online = False
        session.version = character.version
        self._earlier.emit_if_changed(character.id, session)
        for processor in self._world.hooks.session_misdated:
            processor.on_session_misdated(character, session)
        character.last_seen = None

    def _begin(
        self, character: Character, previous: Session | None, session: Session, ts: int
    ) -> Session:
        if previous is None:
            character.first_seen = min(character.first_seen or session.start, session.start)
        else:
            clock = self._world.clock
            if previous.open and clock.now <= previous.closes_at < min(ts, clock.newest):
                # Only the hold has kept its timer from firing.
                self._close(character, previous)
            elif previous.open:
                previous.open, previous.version = False, character.version
            for processor in self._world.hooks.session_final:
                processor.on_session_final(character, previous)
            if ts - previous.login <= self._max_span:
                session.login = previous.login
            self._earlier.keep(character.id, previous)
        character.sessions += 1
        self.newest.put(character.id, session)
        return session

    def _open(self, character: Character, session: Session) -> None:
        session.open = character.online = True
        self._closing.set(character.id, session.closes_at)
        for processor in self._world.hooks.session_open:
            processor.on_session_open(character, session)

    def _join(self, character: Character, session: Session, login: int) -> int:
        gaps, count = self._earlier.join_since(character.id, session, login)
        character.other_sessions -= count
        for processor in self._world.hooks.sessions_joined:
            processor.on_sessions_joined(character, session, count, gaps)
        return gaps

    def _count_late(self, character: Character, event: EventView, begins: int) -> None:
        event.late = True
        self._world.output.counts.adjust("late")
        stretch, sessions = self._earlier.add_late(character, event, begins)
        character.first_seen = min(character.first_seen or begins, begins)
        character.played += stretch
        character.other_sessions += sessions
        for processor in self._world.hooks.late:
            processor.on_late(character, event, stretch, sessions)

    def _on_timer(self, key: str) -> None:
        world = self._world
        session = self.newest.need(key)
        # Moving the timer here, and not at every event, keeps it off the hot path.
        if session.closes_at > world.now:
            self._closing.set(key, session.closes_at)
            return
        character = world.characters.need(key)
        world.revise(character)
        self._close(character, session)
        if world.now - session.login >= self._max_span:
            self._earlier.release(key)
        world.unload(character)

    def _close(self, character: Character, session: Session) -> None:
        session.open = character.online = False
        session.version = character.version
        for processor in self._world.hooks.session_close:
            processor.on_session_close(character, session)
