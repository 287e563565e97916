"""Turns churn scores into alerts."""

from processors.alerts import raise_alert
from processors.churn.processor import Churn
from processors.outages import Outages
from processors.player import Player
from processors.world import World
from schemas.time import DAY


class Rules:
    def __init__(self, world: World, outages: Outages, churn: Churn) -> None:
        self._world = world
        self._outages = outages
        self._rules = [item for item in sorted(world.settings.rules.items()) if item[1].enabled]
        churn.scored.append(self._on_score)

    def _on_score(self, player: Player) -> None:
        if player.risk is None or player.last_seen is None or self._outages.ongoing:
            return
        now, players = self._world.now, self._world.players.items
        # One person gets one alert: for the character that they played last.
        if any(
            (players[name].last_seen or 0) > player.last_seen for name in player.active_elsewhere
        ):
            return
        for name, rule in self._rules:
            if player.risk < rule.min_risk or now - player.last_seen > rule.max_absent_days * DAY:
                continue
            alerted_at = player.alerted_at or {}
            if name in alerted_at and now - alerted_at[name] < rule.cooldown_days * DAY:
                continue
            if raise_alert(self._world, name, player.reasons, player).status == "raised":
                player.alerted_at = alerted_at | {name: now}
