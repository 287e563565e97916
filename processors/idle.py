"""Forgets the players who have been gone for too long to keep in memory."""

from processors.world import World
from schemas.time import DAY


class IdlePlayers:
    def __init__(self, world: World) -> None:
        self._world = world
        self._sweeping = world.timers.add("idle", self._sweep)
        if world.settings.retention.idle_player_days:
            world.silence_ended.append(self._start)
            if world.now:
                self._start()

    def _start(self, *_: int) -> None:
        if "" not in self._sweeping.dues.items:
            self._sweeping.set("", self._world.now + DAY)

    def _sweep(self, _: str) -> None:
        world = self._world
        if days := world.settings.retention.idle_player_days:
            # The last score of an absence is a horizon in, and its outcome a horizon later.
            since = world.now - max(days, 2 * world.settings.churn.horizon_days + 2) * DAY
            idle = [player for player in world.players.items.values() if player.heard_at < since]
            for player in sorted(idle, key=lambda player: player.id):
                if player is not world.arriving:
                    world.forget(player)
            self._sweeping.set("", world.now + DAY)
