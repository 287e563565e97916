"""Who is likely to leave, and why. Those who cancelled or stayed away the horizon are gone."""

from typing import Annotated, Literal

import msgspec

from playpulse.reports.common_reasons import Reason, commonest_reasons
from playpulse.reports.people import STANDINGS, with_person
from playpulse.reports.revenue import purchases
from playpulse.reports.scope import Rows, Scope
from schemas.fields import doc
from schemas.time import DAY
from sinks.store import Store

Standing = Literal["playing", "gone"]
Ranking = Literal["risk", "spend"]

SPEND_DAYS = 30
BANDS = 10


class AtRisk(msgspec.Struct, kw_only=True):
    """A person, with the character that they played last."""

    server: str
    player: str
    name: str | None
    account: str | None
    class_: str | None = msgspec.field(name="class")
    level: int | None
    last_seen: str
    risk: Annotated[float | None, doc("Null for those who are gone")]
    risk_at: Annotated[str | None, doc("If before `last_seen`, they have come back since")]
    reasons: list[str]
    flow: str | None
    recent_spend: Annotated[float, doc(f"In the last {SPEND_DAYS} days, in the reporting currency")]
    spend_at_risk: Annotated[float | None, doc("`recent_spend` times `risk`")]
    person: str
    recent_purchases: Annotated[int, doc("In those days, also in currencies with no rate")]


class RiskSummary(msgspec.Struct):
    playing: Annotated[int, doc("The people who are not gone")]
    gone: Annotated[int, doc("Those who have cancelled, or been away for the horizon")]
    scored: Annotated[int, doc("Those still playing who have a risk")]
    expected_leavers: Annotated[float | None, doc("The sum of the risks of those still playing")]
    spend_at_risk: Annotated[float | None, doc("The sum of their recent spending times their risk")]
    bands: Annotated[list[int], doc("Those still playing, in ten equal bands of risk")]
    reasons: Annotated[list[Reason], doc("The commonest, among those with a risk of 50% or more")]


def players_at_risk(
    store: Store, scope: Scope, standing: Standing, ranking: Ranking, limit: int, offset: int = 0
) -> list[AtRisk]:
    """The gone have no risk left to rank by, so they come by their last visit or their spending."""
    order = {
        ("playing", "risk"): "risk DESC",
        ("playing", "spend"): "spend_at_risk DESC, recent_purchases * risk DESC, risk DESC",
        ("gone", "risk"): "last_seen DESC",
        ("gone", "spend"): "recent_spend DESC, recent_purchases DESC, last_seen DESC",
    }[standing, ranking]
    columns = ", ".join(f"`{name}`" for name in AtRisk.__struct_encode_fields__)
    sql = f"""
        SELECT {columns} FROM ({_with_spending(scope)})
        WHERE {"playing AND risk IS NOT NULL" if standing == "playing" else "NOT playing"}
        ORDER BY {order}, server, player, person LIMIT %(limit)s OFFSET %(offset)s
    """
    rows = _rows(store, scope, sql, limit=limit, offset=offset)
    if standing == "gone":
        rows = [row | {"risk": None, "risk_at": None, "spend_at_risk": None} for row in rows]
    return msgspec.convert(rows, list[AtRisk])


def risk_summary(store: Store, scope: Scope) -> RiskSummary:
    # `least` passes over a NULL, which would put those with no risk in the highest band.
    band = f"if(risk IS NULL, NULL, least(floor(risk * {BANDS}), {BANDS - 1}))"
    bands = ", ".join(f"countIf(p.playing AND {band} = {at})" for at in range(BANDS))
    totals = f"""
        WITH if(p.playing AND ifNull(risk, 0) >= 0.5, p.reasons, []) AS why
        SELECT countIf(p.playing) AS playing, countIf(NOT p.playing) AS gone,
            countIf(p.playing AND risk IS NOT NULL) AS scored,
            sumIf(risk, p.playing) AS expected_leavers,
            sumIf(p.spend_at_risk, p.playing) AS spend_at_risk, [{bands}] AS bands,
            sumMap(mapFromArrays(why, arrayMap(text -> 1, why))) AS counted
        FROM ({_with_spending(scope)}) AS p
    """
    (summary,) = _rows(store, scope, totals)
    counted = {text: int(count) for text, count in summary.pop("counted").items()}
    reasons = commonest_reasons(counted, limit=7)
    return msgspec.convert(summary | {"reasons": reasons}, RiskSummary)


def _chosen(scope: Scope) -> str:
    """The server and the tags are those of the character that they played last."""
    return f"""
        SELECT * FROM ({STANDINGS}) AS standings
        LEFT JOIN (
            SELECT server, player, name, class, level, flow, tags FROM players_data FINAL
            WHERE {scope.on_server}
        ) AS last_played USING (server, player)
        WHERE {scope.on_server} AND {scope.matches("mapUpdate(first_tags, tags)")}
    """


def _with_spending(scope: Scope) -> str:
    return f"""
        SELECT *, NOT gone AS playing,
            greatest(paid, 0) AS recent_spend, recent_spend * risk AS spend_at_risk
        FROM ({_chosen(scope)}) AS chosen
        LEFT JOIN (
            SELECT person, sum(ifNull(revenue, 0)) AS paid, countIf(amount > 0) AS recent_purchases
            FROM ({with_person(purchases("amount, revenue", "true"))}) GROUP BY person
        ) AS payers USING person
    """


def _rows(store: Store, scope: Scope, sql: str, **params: int) -> Rows:
    now = scope.game.now
    return scope.rows(store, sql, since=now - SPEND_DAYS * DAY, until=now + 1, **params)
