"""Keeps each player's description and spending, and writes the `players` table."""

from typing import Final

from processors.happening import Happening
from processors.player import Player
from processors.world import EVENT_TYPES, World
from schemas.tables.players import PlayerRow
from schemas.time import SECOND

CURRENCIES_KEPT: Final = 200


class Profiles:
    def __init__(self, world: World) -> None:
        money = world.settings.money
        self._world = world
        self._currency = money.currency.upper()
        self._rates = {name.upper(): rate for name, rate in money.rates.items()}
        self._rates[self._currency] = 1.0
        world.listen(self._describe, *EVENT_TYPES)
        world.listen(self._on_purchase, "purchase")
        world.provisional.append(self._emit)

    def _describe(self, player: Player, event: Happening) -> None:
        tags, row = event.tags, event.row
        if event.ts >= player.described_at:
            player.described_at = event.ts
            if (account := row.account) is not None and account != player.account:
                player.account = account
            if event.class_ is not None and event.class_ != player.class_:
                player.class_ = event.class_
            if (name := row.name) is not None:
                player.name = name
            if (guild := row.guild) is not None:
                player.guild = guild
            if tags is not None and tags != player.tags:
                player.tags = player.tags | tags
        else:
            # An older event fills gaps, and overwrites nothing.
            player.account = player.account or event.row.account
            player.name = player.name or event.row.name
            player.class_ = player.class_ or event.class_
            player.guild = player.guild or event.row.guild
            player.tags = (tags or {}) | player.tags
        if player.created is None:
            player.created = event.row.created

    def _on_purchase(self, player: Player, event: Happening) -> None:
        if event.row.amount is None:
            return
        player.purchases += event.row.amount > 0
        currency = (event.row.currency or self._currency).upper()
        if (rate := self._rates.get(currency)) is not None:
            event.revenue = event.row.amount * rate
            player.spend += event.revenue
        else:
            apart = dict(player.unconverted_spend or {})
            if currency in apart or len(apart) < CURRENCIES_KEPT:
                apart[currency] = apart.get(currency, 0.0) + event.row.amount
            player.unconverted_spend = apart

    def _emit(self, player: Player) -> None:
        self._world.emit(
            PlayerRow(
                server=self._world.server,
                player=player.id,
                account=player.account,
                name=player.name,
                class_=player.class_,
                guild=player.guild,
                level=player.level,
                tags=player.tags,
                created=player.created,
                first_seen=player.first_seen,
                last_seen=player.last_seen,
                online=player.session is not None and player.session.open,
                sessions=player.sessions,
                seconds=player.played / SECOND,
                purchases=player.purchases,
                spend=player.spend,
                unconverted_spend=player.unconverted_spend or {},
                risk=player.risk,
                risk_at=player.risk_at,
                reasons=player.reasons,
                active_elsewhere=player.active_elsewhere,
                flow=player.flow_state,
                version=player.version,
            )
        )
