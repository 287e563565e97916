"""The newest alerts."""

from typing import Literal

import msgspec

from playpulse.reports.game import moment
from playpulse.reports.scope import Scope
from sinks.store import Store

Audience = Literal["player", "operator"]


class RecentAlert(msgspec.Struct):
    id: str
    at: str
    audience: Audience
    rule: str
    server: str
    player: str | None
    name: str | None
    risk: float | None
    reasons: list[str]
    status: str


def recent_alerts(
    store: Store,
    scope: Scope,
    limit: int,
    audience: Audience | None = None,
    player: str | None = None,
) -> list[RecentAlert]:
    """A player's alerts are from all days, and tags are each player's newest."""
    conditions = [scope.on_server]
    if player is not None:
        conditions.append("player = %(player)s")
    elif scope.last_day < scope.game.today:
        conditions.append(f"at < {moment('until')}")
    if audience is not None:
        conditions.append("audience = %(audience)s")
    if scope.tags:
        chosen = f"SELECT server, player FROM players WHERE {scope.selected}"
        conditions.append(f"(server, ifNull(player, '')) IN ({chosen})")
    rows = scope.rows(
        store,
        f"""
        SELECT id, at, audience, rule, server, player, name, risk, reasons, status
        FROM (
            SELECT * FROM alerts WHERE {" AND ".join(conditions)} ORDER BY at DESC, id LIMIT %(n)s
        ) AS newest
        LEFT JOIN (SELECT server, player, name FROM players) AS named USING (server, player)
        ORDER BY at DESC, id
        """,
        n=limit,
        player=player,
        audience=audience,
    )
    return msgspec.convert(rows, list[RecentAlert])
