"""Money, in the reporting currency. A currency with no rate is kept apart."""

from collections import defaultdict
from datetime import date

import msgspec

from playpulse.reports.game import moment
from playpulse.reports.scope import Scope, day_date, day_of
from sinks.store import Store


class Takings(msgspec.Struct):
    day: date
    revenue: float


class Revenue(msgspec.Struct):
    currency: str
    purchases: int
    days: list[Takings]
    unconverted: dict[str, float]


def daily_revenue(store: Store, scope: Scope) -> Revenue:
    rows = scope.rows(
        store,
        f"""
        SELECT {day_of("ts")} AS day, if(revenue IS NULL, upperUTF8(currency), NULL) AS apart,
            sum(ifNull(revenue, amount)) AS total, countIf(amount > 0) AS purchases
        FROM ({purchases("amount, revenue, currency", scope.on_server, scope.tagged_event)})
        GROUP BY day, apart ORDER BY day, apart LIMIT 100000
        """,
    )
    by_day = {row["day"]: row["total"] for row in rows if row["apart"] is None}
    apart = defaultdict[str, float](float)
    for row in rows:
        if row["apart"] is not None:
            apart[row["apart"]] += row["total"]
    days = [Takings(day_date(day), by_day.get(day, 0.0)) for day in scope.days]
    return Revenue(scope.game.currency, sum(row["purchases"] for row in rows), days, dict(apart))


def purchases(columns: str, *conditions: str) -> str:
    """SQL for the purchases from `since` to `until`.

    They are few, so dropping repeats among them is far quicker than among all events.
    """
    return f"""
        SELECT ts, {columns} FROM events_data PREWHERE type = 'purchase'
        WHERE ts >= {moment("since")} AND ts < {moment("until")} AND amount IS NOT NULL
            AND {" AND ".join(conditions)}
        LIMIT 1 BY server, version
    """
