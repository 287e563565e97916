"""Joins a player's activity into sessions."""

from collections.abc import Callable

from processors.happening import Happening
from processors.player import Player
from processors.sessions.session import Session
from processors.world import World
from schemas.tables.sessions import SessionRow
from schemas.time import HOUR, MINUTE, SECOND


class Follower:
    """Hears of all activity. Compiled, a method is called at a fraction of a callback's cost."""

    def on_activity(self, player: Player, event: Happening, stretch: int) -> None:
        """An event has counted in the session, and has added this many milliseconds to it."""
        raise NotImplementedError


class Sessions:
    def __init__(self, world: World) -> None:
        self.idle = round(world.settings.sessions.idle_minutes * MINUTE)
        self.opened: list[Callable[[Player, Session], None]] = []
        """A session begins or reopens. The event that did it is not in it yet."""
        self.followers: list[Follower] = []
        self.closed: list[Callable[[Player, Session], None]] = []
        """The clock has passed a session's idle limit."""
        self.superseded: list[Callable[[Player, Session], None]] = []
        """A session is final, since the next one begins. It may not have been `closed`."""
        self.late: list[Callable[[Player, Happening], None]] = []

        self._world = world
        self._max_span = round(world.settings.sessions.max_span_hours * HOUR)
        self._closing = world.timers.add("sessions", self._close, per_player=True)
        world.listen(self._on_activity, "task", "presence")
        world.listen(self._on_snapshot, "snapshot")
        world.provisional.append(self._emit_if_changed)

    def _on_activity(self, player: Player, event: Happening) -> None:
        event.active = True
        ts = event.ts
        begins = event.start
        if begins is None:
            begins = ts
        elif ts - begins > self._max_span:
            begins = ts - self._max_span
            self._world.output.counts.cut += 1

        session = player.session
        if session is None or begins - session.end > self.idle:
            session = self._begin(player, begins)
        elif ts < session.start - self.idle:
            self._on_late(player, event)
            return

        player.previous_seen = player.last_seen
        stretch = ts - session.end
        if stretch < 0:
            stretch = 0
        else:
            closes_at, earliest = ts + self.idle, self._world.timers.earliest
            session.closes_at = closes_at if closes_at > earliest else earliest
            if not session.open:
                self._open(player, session)
            session.end = player.last_seen = ts
            player.played += stretch

        session.version = event.version
        session.tags = player.tags
        if event.is_task:
            session.tasks += 1
            if event.succeeded:
                session.successes += 1
            elif event.failed:
                session.failures += 1
        if event.xp is not None:
            session.xp += event.xp
        if event.counts is not None:
            for name, count in event.counts.items():
                session.counts[name] = session.counts.get(name, 0.0) + count
        for follower in self.followers:
            follower.on_activity(player, event, stretch)

    def _on_snapshot(self, player: Player, event: Happening) -> None:
        if event.ts < player.snapshot_at:
            return
        player.snapshot_at = event.ts
        gained = player.level is not None and (event.level or 0) > player.level
        if event.row.xp_total is not None:
            if player.xp_total is not None and event.row.xp_total > player.xp_total:
                event.xp = event.row.xp = event.row.xp_total - player.xp_total
                gained = True
            player.xp_total = event.row.xp_total
        if gained:
            self._on_activity(player, event)

    def _begin(self, player: Player, start: int) -> Session:
        if (previous := player.session) is None:
            player.first_seen = start
        else:
            if previous.open:
                previous.open, previous.version = False, player.version
            self._emit_if_changed(player)
            for notify in self.superseded:
                notify(player, previous)
        player.sessions += 1
        player.session = Session(start, start)
        return player.session

    def _open(self, player: Player, session: Session) -> None:
        session.open = True
        self._closing.set(player.id, session.closes_at)
        for notify in self.opened:
            notify(player, session)

    def _on_late(self, player: Player, event: Happening) -> None:
        event.late = True
        self._world.output.counts.late += 1
        player.first_seen = min(player.first_seen or event.ts, event.ts)
        for notify in self.late:
            notify(player, event)

    def _close(self, key: str) -> None:
        world = self._world
        player = world.players.need(key)
        session = player.session
        assert session is not None
        # Moving the timer here, and not at every event, keeps it off the hot path.
        if session.closes_at > world.now:
            self._closing.set(key, session.closes_at)
            return
        world.touch(player)
        session.open, session.version = False, player.version
        for notify in self.closed:
            notify(player, session)

    def _emit_if_changed(self, player: Player) -> None:
        session = player.session
        if session is not None and session.version > self._world.flushed_step:
            self._world.emit(
                SessionRow(
                    server=self._world.server,
                    player=player.id,
                    start=session.start,
                    end=session.end,
                    seconds=(session.end - session.start) / SECOND,
                    tasks=session.tasks,
                    xp=session.xp,
                    successes=session.successes,
                    failures=session.failures,
                    counts=dict(session.counts),
                    tags=session.tags,
                    open=session.open,
                    version=session.version,
                )
            )
