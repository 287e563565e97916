"""Actives, stickiness and money, for each day, week or month."""

from collections.abc import Iterator
from datetime import date
from itertools import accumulate
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from playpulse.reports.breakdown import ALL, Breakdown, in_order
from playpulse.reports.business.periods import WEEK, Per, by_period, period_of
from playpulse.reports.daily import MONTH, active_spans
from playpulse.reports.people import SOMEONE, with_person
from playpulse.reports.revenue import purchases
from playpulse.reports.scope import Scope, day_date, day_of
from playpulse.reports.tags_in_force import TagsThen
from schemas.fields import doc
from schemas.time import HOUR
from sinks.store import Store

_BUYERS = """(server, player) IN (SELECT server, player FROM players_data
    WHERE purchases > 0 OR spend != 0 OR notEmpty(unconverted_spend))"""


class Figures(msgspec.Struct):
    group: Annotated[str, doc("`all`, `name:value`, `other` for rarer values, or `none`")]
    first_day: date
    last_day: date
    whole: Annotated[bool, doc("False if the period is not over, or the log lacks its start")]
    actives: Annotated[int, doc("The people who played in the period")]
    daily_actives: Annotated[float, doc("The mean of its days")]
    weekly_actives: Annotated[int | None, doc("In the 7 days up to its last")]
    monthly_actives: Annotated[int | None, doc("In the 30 days up to its last")]
    stickiness: Annotated[
        float | None, doc("Daily over monthly actives, each summed over its days")
    ]
    weekly_stickiness: Annotated[float | None, doc("The same over weekly actives")]
    revenue: Annotated[
        float | None, doc("Null, as is all that follows, if its events have expired")
    ]
    payers: int | None
    active_payers: Annotated[int | None, doc("Those of them who played in the period")]
    revenue_per_daily_active: Annotated[float | None, doc("Over the sum of its days' actives")]
    revenue_per_payer: float | None
    payer_conversion: Annotated[float | None, doc("The share of its actives who paid in it")]
    unrated_purchases: Annotated[int | None, doc("In currencies with no rate, and so in no sum")]


def period_figures(store: Store, scope: Scope, per: Per, breakdown: Breakdown) -> list[Figures]:
    """Each group's figures for every period that the scope's days touch, as far as the log goes."""
    game = scope.game
    if not scope.days:
        return []
    scope = replace(
        scope,
        first_day=period_of(scope.first_day, per)[0],
        last_day=min(period_of(scope.last_day, per)[-1], game.today),
    ).unexpired(game.expired.results)
    if not scope.days:
        return []
    periods = by_period(scope.days, per)
    wide = replace(scope, first_day=scope.first_day - MONTH + 1)
    found = wide.rows(
        store,
        _by_day(wide, breakdown),
        breakdown=breakdown.tag,
        periods=[wide.first_day, *(period[0] for period in periods)],
        first_day=scope.first_day,
    )
    groups = {row.pop("group"): row for row in found}
    sizes = {group: row.pop("people") for group, row in groups.items()}
    groups.setdefault(ALL, {})
    return [
        figures
        for group in in_order(sizes)
        for figures in _periods(wide, periods, per, group, groups[group])
    ]


def _by_day(scope: Scope, breakdown: Breakdown) -> str:
    """Each group's sums, as arrays over the scope's days. A period's count is on its first day."""
    tags = TagsThen(scope, breakdown)
    bought = purchases(
        f"amount, revenue, {tags.own()} AS own",
        scope.on_server,
        f"toUnixTimestamp64Milli(ts) >= {scope.game.calendar.begins(scope.first_day + MONTH - 1)}",
    )
    sold = tags.select(f"SELECT *, {SOMEONE} AS who FROM ({with_person(bought)})", _BUYERS)
    # A late event seldom has tags, and the session that it formed speaks for it.
    value = f"if(alone AND {breakdown.value()} = '', NULL, {breakdown.value()})"
    people = f"""
        SELECT who, value, groupUniqArrayArray(played) AS days, groupArrayArray(sale) AS sales
        FROM (
            SELECT who, {value if breakdown.current else "''"} AS value,
                CAST(range(first, last + 1), 'Array(Int32)') AS played,
                CAST([], 'Array(Tuple(Int32, Float64, UInt8, UInt8))') AS sale
            FROM ({active_spans(scope)})
            UNION ALL
            SELECT who, value, [], [(toInt32({day_of("ts")}), ifNull(revenue, 0),
                toUInt8(assumeNotNull(amount) > 0), toUInt8(revenue IS NULL))]
            FROM ({sold})
        ) GROUP BY who, value
    """
    present = "(arrayMax(days) >= %(first_day)s OR notEmpty(sales))"
    people = breakdown.grouped(people, present)
    if breakdown.current:
        people = f"""
            SELECT group, groupUniqArrayArray(parts.days) AS days,
                groupArrayArray(parts.sales) AS sales
            FROM ({people}) AS parts GROUP BY group, who
        """
    each_day = f"ResampleArray({scope.first_day}, {scope.last_day + 1}, 1)"
    periods = "arrayDistinct(arrayMap(d -> roundDown(d, CAST(%(periods)s, 'Array(Int32)')), {}))"
    # An active day keeps someone in the week until their next one, or for 7 days.
    lapses = "arrayMap((d, next) -> least(next, d + {}), ordered, nexts)"
    return f"""
        WITH arraySort(days) AS ordered,
            arrayPopFront(arrayPushBack(ordered, toInt32(ordered[-1] + {MONTH}))) AS nexts,
            {periods.format("days")} AS played_in,
            {periods.format("arrayFilter((d, paid) -> paid, sales.1, sales.3)")} AS paid_in
        SELECT group, countIf({present}) AS people, count{each_day}(days) AS daily,
            count{each_day}({lapses.format(WEEK)}) AS left_week,
            count{each_day}({lapses.format(MONTH)}) AS left_month,
            count{each_day}(played_in) AS actives, count{each_day}(paid_in) AS payers,
            count{each_day}(arrayFilter(p -> has(played_in, p), paid_in)) AS active_payers,
            sum{each_day}(sales.2, sales.1) AS takings,
            sum{each_day}(arrayMap(s -> s.3 * s.4, sales), sales.1) AS unrated
        FROM ({people}) GROUP BY group
    """


def _periods(
    wide: Scope, periods: list[list[int]], per: Per, group: str, sums: dict[str, list[Any]]
) -> Iterator[Figures]:
    game, nothing = wide.game, [0] * len(wide.days)
    kept_from = game.first_whole_day(game.expired.results)

    def over(period: list[int], values: list[Any]) -> Any:
        return sum(values[day - wide.first_day] for day in period)

    daily = sums.get("daily", nothing)
    rolling = {
        length: list(accumulate(a - b for a, b in zip(daily, sums.get(left, nothing), strict=True)))
        for length, left in ((WEEK, "left_week"), (MONTH, "left_month"))
    }

    def recent(period: list[int], length: int) -> Any:
        return over(period, rolling[length]) if period[0] - length + 1 >= kept_from else None

    for period in periods:
        days, full = over(period, daily), period_of(period[0], per)
        actives = over(period, sums.get("actives", nothing))
        has_start = period[0] == full[0] and game.began < game.calendar.begins(full[0]) + HOUR
        has_events = period[0] >= game.first_whole_day(game.expired.events)
        revenue, payers, active_payers, unrated = (
            over(period, sums.get(name, nothing)) if has_events else None
            for name in ("takings", "payers", "active_payers", "unrated")
        )
        yield Figures(
            group=group,
            first_day=day_date(period[0]),
            last_day=day_date(period[-1]),
            whole=has_start and full[-1] < game.first_open_day,
            actives=actives,
            daily_actives=days / len(period),
            weekly_actives=recent(period[-1:], WEEK),
            monthly_actives=recent(period[-1:], MONTH),
            stickiness=ratio(days, recent(period, MONTH)),
            weekly_stickiness=ratio(days, recent(period, WEEK)),
            revenue=revenue,
            payers=payers,
            active_payers=active_payers,
            revenue_per_daily_active=ratio(revenue, days),
            revenue_per_payer=ratio(revenue, payers),
            payer_conversion=ratio(active_payers, actives),
            unrated_purchases=unrated,
        )


def ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if whole and part is not None else None
