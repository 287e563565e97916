"""Follows each player from a session's close through their absence, to the outcome."""

from collections.abc import Callable
from typing import Final

from processors.churn import labels
from processors.churn.accounts import Accounts
from processors.churn.habits import no_habits, take_in
from processors.churn.learning import Learning
from processors.churn.scoring import Scoring
from processors.churn.state import ChurnState, Habits, Lesson
from processors.churn.traits import Portrayal, remember_form
from processors.due_queue import NEVER
from processors.groups.processor import Groups
from processors.happening import Happening
from processors.outages import Outages
from processors.player import Player
from processors.sessions.processor import Sessions
from processors.sessions.session import Session
from processors.world import World
from schemas.tables.churn import ChurnOutcome, Trigger
from schemas.time import DAY

MOST_OUTAGE: Final = 0.2
"""A window with a greater share of outage says nothing about the player."""
FORGOTTEN_AFTER: Final = 90 * DAY


class Churn:
    def __init__(self, world: World, sessions: Sessions, outages: Outages, groups: Groups) -> None:
        self.scored: list[Callable[[Player], None]] = []
        """A player's `risk` and `reasons` are new."""
        self._world = world
        self._outages = outages
        self._horizon = world.settings.churn.horizon_days
        self._accounts = Accounts(world)
        self._timer = world.timers.add("churn", self._wake, per_player=True)
        if not world.settings.churn.enabled:
            # Returns go unnoticed from here on, so what is pending would end as false churn.
            for key in list(self._timer.dues.items):
                self._withdraw(world.players.need(key))
            return
        self._learning = Learning(world)
        self._portrayal = Portrayal(world, groups, self._learning.model)
        self._scoring = Scoring(world, self._learning.model, self.scored)
        sessions.opened.append(lambda player, _: self._accounts.enrol(player))
        sessions.closed.append(self._on_close)
        sessions.superseded.append(self._on_superseded)
        sessions.late.append(self._on_late)
        world.listen(self._on_cancel, "cancel")

    def _on_close(self, player: Player, session: Session) -> None:
        self._accounts.enrol(player)
        others = self._accounts.others(player)
        state, habits = self._take_in(player, session, others)
        state.traits = self._portrayal.traits(player, state, habits, session)
        state.days_away = 0
        self._begin_day(player, state, "session_end", others)
        self._arm(player, state)

    def _on_superseded(self, player: Player, session: Session) -> None:
        state = player.churn
        # Sessions of one upload follow each other without closing.
        if state is None or (state.sessions, state.played) != (player.sessions, player.played):
            state, _ = self._take_in(player, session, self._accounts.others(player))
            self._arm(player, state)
        remember_form(state.form, session)

    def _on_late(self, player: Player, event: Happening) -> None:
        self._note_play([player, *self._accounts.others(player)], event.ts, event.ts, late=True)
        if (state := player.churn) and state.habits:
            state.habits = take_in(state.habits, self._world.calendar, event.ts, event.ts, 0, 0)

    def _on_cancel(self, player: Player, event: Happening) -> None:
        others = self._accounts.others(player)
        family = [player, *others]
        if any(member.session and member.session.start > event.ts for member in family):
            return
        for member in family:
            if member.session is None:
                continue
            state = member.churn = member.churn or ChurnState()
            self._note_open_sessions(state, family)
            labels.note_cancel(state, event.ts)
            state.cancelled_at = event.ts
            self._world.players.touch(member.id)
            self._arm(member, state)
        if player.churn and player.churn.traits:
            whereabouts = self._whereabouts(player, others)
            self._scoring.score(player, player.churn, "cancel", others, *whereabouts)

    def _take_in(
        self, player: Player, session: Session, others: list[Player]
    ) -> tuple[ChurnState, Habits]:
        state = player.churn = player.churn or ChurnState()
        if state.habits is None:
            # Without this, the whole past of one who was forgotten would count as today's play.
            state.sessions = player.sessions - 1
            state.played = player.played - (session.end - session.start)
        self._note_play([player, *others], session.start, session.end)
        habits = state.habits
        for other in others:
            theirs = other.churn.habits if other.churn else None
            if theirs is not None and (habits is None or theirs.seen > habits.seen):
                habits = theirs
        state.habits = take_in(
            habits or no_habits(self._world.calendar, player.first_seen or 0, session.start),
            self._world.calendar,
            session.start,
            session.end,
            player.sessions - state.sessions,
            player.played - state.played,
        )
        state.sessions, state.played = player.sessions, player.played
        return state, state.habits

    def _note_play(self, family: list[Player], start: int, end: int, late: bool = False) -> None:
        for member in family:
            if (state := member.churn) is not None:
                labels.note_play(state, start, end, late=late)
                if state.cancelled_at is not None and start > state.cancelled_at:
                    state.cancelled_at = None
                self._world.players.touch(member.id)

    def _note_open_sessions(self, state: ChurnState, family: list[Player]) -> None:
        for member in family:
            if (session := member.session) is not None and session.open:
                labels.note_play(state, session.start, session.end)

    def _wake(self, key: str) -> None:
        world = self._world
        now, player = world.now, world.players.need(key)
        state, others = player.churn, self._accounts.others(player)
        assert state is not None and player.session is not None
        world.players.touch(key)
        self._note_open_sessions(state, [player, *others])
        while state.lessons and state.lessons[0].at + DAY <= now:
            lesson = state.lessons.pop(0)
            if self._outages.share(lesson.at, lesson.at + DAY) <= MOST_OUTAGE:
                self._learning.teach(lesson)
        for at, end, churned in labels.take_matured(state, now):
            if self._outages.share(at, end) <= MOST_OUTAGE:
                world.emit(ChurnOutcome(world.server, key, at, churned, world.clock.step))

        if state.next_day_at is not None and state.next_day_at <= now:
            state.next_day_at = None
            state.days_away += 1
            if not player.session.open and state.days_away <= 2 * self._horizon:
                self._begin_day(player, state, "absence", others)
        self._arm(player, state)

    def _begin_day(
        self, player: Player, state: ChurnState, trigger: Trigger, others: list[Player]
    ) -> None:
        """Score for a horizon of days. Learn for two, since the last score looks that far."""
        now = self._world.now
        state.next_day_at = now + DAY
        if trigger == "absence" and self._outages.ongoing:
            return
        lead, seen, absent = self._whereabouts(player, others)
        if state.days_away <= self._horizon:
            self._scoring.score(player, state, trigger, others, lead, seen, absent)
        # After the score, which may start a treatment: those it wins back were not safe without.
        treated = player.treated_until > now or (
            others and any(other.treated_until > now for other in others)
        )
        if seen == player.last_seen and not treated:
            state.lessons.append(Lesson(now, absent, state.traits))

    def _whereabouts(self, player: Player, others: list[Player]) -> tuple[Player, int, float]:
        """Which of the account played last, when, and the days since then without outages."""
        lead, seen, now = player, player.last_seen or 0, self._world.now
        for other in others:
            if other.last_seen is not None and other.last_seen > seen:
                seen = other.last_seen
                if other.churn is not None and other.churn.traits:
                    lead = other
        if seen >= now:
            return lead, seen, 0.0
        return lead, seen, (now - seen) * (1 - self._outages.share(seen, now)) / DAY

    def _arm(self, player: Player, state: ChurnState) -> None:
        """Wake for whatever is due first. With nothing due, forget one who is long gone."""
        due = min(state.next_day_at or NEVER, labels.next_maturity(state) or NEVER)
        if state.lessons:
            due = min(due, state.lessons[0].at + DAY)
        assert player.session is not None
        idle = due == NEVER
        if idle:
            due = player.session.closes_at + FORGOTTEN_AFTER
        if idle and due <= self._world.now:
            self._forget(player)
        elif self._timer.dues.items.get(player.id) != due:
            self._timer.set(player.id, due)

    def _forget(self, player: Player) -> None:
        player.churn = None
        self._timer.cancel(player.id)
        self._accounts.forget(player)

    def _withdraw(self, player: Player) -> None:
        self._forget(player)
        player.risk = player.risk_at = None
        player.reasons = player.active_elsewhere = ()
        self._world.touch(player)
