"""Scores each player when a session closes, and daily while they are away."""

from collections.abc import Callable

import numpy as np

from online_models.churn import ChurnModel
from processors.churn.state import ChurnState, Pending
from processors.groups.processor import Groups
from processors.levels.processor import Levels
from processors.outages import Outages
from processors.player import Player
from processors.sessions.processor import Sessions
from processors.sessions.session import Session
from processors.world import World
from schemas.tables.churn import ChurnScore
from schemas.time import DAY, HOUR

HALF_LIVES = np.array([1.0, 3.0, 7.0, 21.0])


class Churn:
    def __init__(
        self, world: World, sessions: Sessions, levels: Levels, outages: Outages, groups: Groups
    ) -> None:
        self.scored: list[Callable[[Player], None]] = []
        """A player's `risk` and `reasons` are new."""
        self._world = world
        self._outages = outages
        self._horizon = world.settings.churn.horizon_days
        if world.settings.churn.enabled:
            self._model = world.state.model("churn", ChurnModel)
            self._absence = world.timers.add("churn", self._on_absence)
            self._daily = world.timers.add("churn/day", self._on_day)
            sessions.opened.append(self._on_return)
            sessions.closed.append(self._on_close)

    def _on_day(self, _: str) -> None:
        self._model.pass_day()

    def _on_return(self, player: Player, session: Session) -> None:
        if (state := player.churn) is not None:
            self._absence.cancel(player.id)
            self._learn(state, returned=True)

    def _on_close(self, player: Player, session: Session) -> None:
        state = player.churn = player.churn or ChurnState([0.0] * 12, session.start - DAY)
        gap = (session.end - state.seen) / DAY
        day = self._world.calendar.day
        news = [[1], [(player.played - state.played) / HOUR], [day(session.end) > day(state.seen)]]
        habits = np.reshape(state.habits, (3, 4)) * 0.5 ** (gap / HALF_LIVES) + np.array(news)
        state.habits = habits.ravel().tolist()
        state.traits = np.log1p([*state.habits, gap]).tobytes()
        state.seen, state.played, state.day = session.end, player.played, 0
        if not self._daily.dues.items:
            self._daily.set("", self._world.now + DAY)
        self._score(player, state)

    def _on_absence(self, key: str) -> None:
        player = self._world.players.items[key]
        state = player.churn
        assert state is not None
        self._world.touch(player)
        self._learn(state, returned=False)
        state.day += 1
        if state.day < 2 * self._horizon:
            self._score(player, state)

    def _learn(self, state: ChurnState, returned: bool) -> None:
        now = self._world.now
        if (watched := state.watched) is not None:
            self._teach(watched, False, DAY, not returned)
            state.watched = None
        while state.pending and state.pending[0].at + state.pending[0].horizon * DAY <= now:
            due = state.pending.pop(0)
            self._teach(due, True, due.horizon * DAY, not due.returned)
        if returned:
            for pending in state.pending:
                pending.returned = True

    def _teach(self, example: Pending, direct: bool, window: int, stayed_away: bool) -> None:
        if self._outages.share(example.at, example.at + window) <= 0.2:
            self._model.learn(direct, np.frombuffer(example.traits), example.absent, stayed_away)

    def _score(self, player: Player, state: ChurnState) -> None:
        world = self._world
        self._absence.set(player.id, world.now + DAY)
        absent = max(world.now - state.seen, 0) / DAY
        state.watched = Pending(world.now, absent, state.traits, self._horizon)
        if state.day > self._horizon or (state.day and self._outages.ongoing):
            return
        state.pending.append(state.watched)
        player.risk = self._model.risk(np.frombuffer(state.traits), absent, self._horizon)
        player.risk_at = world.now
        player.reasons = ("too few outcomes seen yet",) if player.risk is None else ()
        world.emit(
            ChurnScore(
                server=world.server,
                player=player.id,
                at=world.now,
                trigger="absence" if state.day else "session_end",
                risk=player.risk,
                reasons=player.reasons,
                horizon_days=self._horizon,
                absent_days=absent,
                version=world.clock.step,
            )
        )
        for notify in self.scored:
            notify(player)
