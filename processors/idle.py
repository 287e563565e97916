"""Forgets the players who have been gone for too long to keep in memory."""

from dataclasses import dataclass

from mypy_extensions import mypyc_attr

from processors.happening import Happening
from processors.player import Player
from processors.saving import Saved
from processors.world import EVENT_TYPES, World
from schemas.time import DAY


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Patience(Saved):
    millis: int = 0
    """What the timers were set for; 0 is for ever."""


class IdlePlayers:
    def __init__(self, world: World) -> None:
        days = world.settings.retention.idle_player_days
        # The last score of an absence is a horizon in, and its outcome a horizon later.
        self._limit = max(days, 2 * world.settings.churn.horizon_days + 2) * DAY if days else 0
        self._world = world
        self._timer = world.timers.add("idle", self._check, per_player=True)
        patience = world.state.single("idle", Patience)
        if self._limit:
            world.listen(self._on_event, *EVENT_TYPES)
            if self._limit != patience.millis:
                for name in world.players.names():
                    self._timer.set(name, world.now + DAY)
        patience.millis = self._limit

    def _on_event(self, player: Player, _: Happening) -> None:
        if player.id not in self._timer.dues.items:
            self._timer.set(player.id, player.heard_at + self._limit)

    def _check(self, name: str) -> None:
        world = self._world
        player = world.players.need(name)
        if not self._limit or player is world.arriving:
            return
        if (due := player.heard_at + self._limit) > world.now:
            self._timer.set(name, due)
        else:
            world.forget(player)
