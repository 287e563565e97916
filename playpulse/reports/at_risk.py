"""Who is likely to leave, and why. Those who cancelled or stayed away the horizon are gone."""

from typing import Annotated, Literal

import msgspec

from playpulse.reports.game import moment
from playpulse.reports.revenue import purchases
from playpulse.reports.scope import Rows, Scope
from schemas.fields import doc
from schemas.time import DAY
from sinks.store import Store

Standing = Literal["playing", "gone"]
Ranking = Literal["risk", "spend"]

SPEND_DAYS = 30
BANDS = 10

# Only a cancellation scores a risk of exactly 1.
_PLAYING = (
    f"(last_seen > {moment('gone')} AND NOT ifNull(risk = 1 AND risk_at >= last_seen, false))"
)


class AtRisk(msgspec.Struct, kw_only=True):
    server: str
    player: str
    name: str | None
    account: str | None
    class_: str | None = msgspec.field(name="class")
    level: int | None
    last_seen: str
    risk: float | None
    risk_at: Annotated[str | None, doc("If before `last_seen`, they have come back since")]
    reasons: list[str]
    flow: str | None
    recent_spend: Annotated[float, doc(f"In the last {SPEND_DAYS} days, in the reporting currency")]
    spend_at_risk: Annotated[float | None, doc("`recent_spend` times `risk`")]


class RiskSummary(msgspec.Struct):
    playing: int
    gone: int
    scored: int
    expected_leavers: Annotated[float | None, doc("The sum of the risks of those still playing")]
    spend_at_risk: float | None
    bands: Annotated[list[int], doc("Those still playing, in ten equal bands of risk")]
    reasons: Annotated[Rows, doc("`reason` and `players`, among those with a risk of 50% or more")]


def players_at_risk(
    store: Store, scope: Scope, standing: Standing, ranking: Ranking, limit: int, offset: int = 0
) -> list[AtRisk]:
    """The gone have no risk left to rank by, so they come by their last visit or their spending."""
    order = {
        ("playing", "risk"): "risk DESC",
        ("playing", "spend"): "spend_at_risk DESC, risk DESC",
        ("gone", "risk"): "last_seen DESC",
        ("gone", "spend"): "recent_spend DESC, last_seen DESC",
    }[standing, ranking]
    columns = ", ".join(f"`{name}`" for name in AtRisk.__struct_encode_fields__)
    sql = f"""
        SELECT {columns} FROM ({_with_spending(scope)})
        WHERE {"playing AND risk IS NOT NULL" if standing == "playing" else "NOT playing"}
        ORDER BY {order}, server, player LIMIT %(limit)s OFFSET %(offset)s
    """
    return msgspec.convert(_rows(store, scope, sql, limit=limit, offset=offset), list[AtRisk])


def risk_summary(store: Store, scope: Scope) -> RiskSummary:
    band = f"least(floor(risk * {BANDS}), {BANDS - 1})"
    bands = ", ".join(f"countIf(p.playing AND {band} = {at})" for at in range(BANDS))
    totals = f"""
        SELECT countIf(p.playing) AS playing, countIf(NOT p.playing) AS gone,
            countIf(p.playing AND risk IS NOT NULL) AS scored,
            sumIf(risk, p.playing) AS expected_leavers,
            sumIf(p.spend_at_risk, p.playing) AS spend_at_risk, [{bands}] AS bands
        FROM ({_with_spending(scope)}) AS p
    """
    # Reasons carry each player's own figures, which are masked so that like ones add up.
    reasons = f"""
        SELECT replaceRegexpAll(arrayJoin(reasons), '[0-9]+([.,][0-9]+)*', 'N') AS reason,
            count() AS players
        FROM players WHERE {scope.selected} AND risk >= 0.5 AND {_PLAYING}
        GROUP BY reason ORDER BY players DESC, reason LIMIT 7
    """
    summary = _rows(store, scope, totals)[0] | {"reasons": _rows(store, scope, reasons)}
    return msgspec.convert(summary, RiskSummary)


def _with_spending(scope: Scope) -> str:
    return f"""
        SELECT *, {_PLAYING} AS playing,
            greatest(paid, 0) AS recent_spend, recent_spend * risk AS spend_at_risk
        FROM (SELECT * FROM players WHERE {scope.selected} AND last_seen IS NOT NULL) AS seen
        LEFT JOIN (
            SELECT server, player, sum(ifNull(revenue, 0)) AS paid
            FROM ({purchases("server, player, revenue", scope.on_server)})
            GROUP BY server, player
        ) AS payers USING (server, player)
    """


def _rows(store: Store, scope: Scope, sql: str, **params: int) -> Rows:
    now = scope.game.now
    gone = now - scope.game.horizon_days * DAY
    return scope.rows(store, sql, gone=gone, since=now - SPEND_DAYS * DAY, until=now + 1, **params)
