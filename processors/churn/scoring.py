"""Gives one player a risk and its reasons, and writes them down."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from mypy_extensions import mypyc_attr

from online_models.churn import ReturnHazard
from processors.churn.habits import days_played
from processors.churn.labels import await_outcome
from processors.churn.reasons import FORTNIGHT, MOST, Explainer, Subject
from processors.churn.state import ChurnState
from processors.player import Player
from processors.saving import Saved
from processors.world import World
from schemas.tables.churn import ChurnScore, Trigger
from schemas.time import DAY

ACTIVE_FOR: Final = 7 * DAY
"""Another character is still active if it has played within this time."""
NEW_FOR: Final = 14 * DAY
ROLL_CALL: Final = 7 * DAY
"""Those first seen this soon after a log begins may have played before it."""


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Origin(Saved):
    at: int | None = None


class Scoring:
    def __init__(
        self, world: World, model: ReturnHazard, scored: list[Callable[[Player], None]]
    ) -> None:
        self._world = world
        self._model = model
        self._scored = scored
        self._explainer = Explainer(model)
        self._origin = world.state.single("churn/origin", Origin)

    def score(
        self,
        player: Player,
        state: ChurnState,
        trigger: Trigger,
        others: list[Player],
        lead: Player,
        seen: int,
        absent: float,
    ) -> None:
        """`lead` is the account's character that played last, and `seen` is when any did."""
        world, model = self._world, self._model
        now = world.now
        assert lead.churn and lead.churn.habits and lead.session
        habits, today = lead.churn.habits, world.calendar.day(now)
        away = max(now - seen, 0) / DAY
        active = [other.id for other in others if (other.last_seen or 0) > now - ACTIVE_FOR]
        player.active_elsewhere = tuple(sorted(active))
        if state.cancelled_at is not None:
            player.risk, reasons = 1.0, ["cancelled their subscription"]
        elif model.ready:
            who = Subject(lead, lead.churn, habits, lead.session, away, today)
            player.risk, reasons = self._explainer.assess(who, absent, now)
            if lead is not player:
                # Not by name, which an erasure could not take out of stored text.
                reasons = ["last played on another character", *reasons[: MOST - 1]]
            await_outcome(state, now, model.horizon)
        else:
            player.risk, reasons = None, ["no risk yet: the model has seen too few outcomes"]
        player.risk_at, player.reasons = now, tuple(reasons)
        world.touch(player)
        world.emit(
            ChurnScore(
                server=world.server,
                player=player.id,
                at=now,
                trigger=trigger,
                risk=player.risk,
                reasons=player.reasons,
                horizon_days=model.horizon,
                absent_days=away,
                days_played=days_played(habits, today - habits.last_day, FORTNIGHT),
                sessions=player.sessions,
                level=player.level,
                newcomer=self._is_new(player, habits.since),
                active_elsewhere=player.active_elsewhere,
                version=world.clock.step,
            )
        )
        for notify in self._scored:
            notify(player)

    def _is_new(self, player: Player, first_seen: int) -> bool:
        now, origin = self._world.now, self._origin
        if origin.at is None:
            origin.at = now
        if player.created is not None:
            return now - player.created < NEW_FOR
        return first_seen > origin.at + ROLL_CALL and now - first_seen < NEW_FOR
