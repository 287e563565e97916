"""How well events are arriving: their rate and delay, the rejects, and the busiest ids."""

from playpulse.reports.game import moment
from playpulse.reports.scope import Rows, Scope
from schemas.time import DAY, HOUR, to_text
from sinks.store import Store

HOURS = 48

_RECENT = f"ts >= {moment('since')} AND ts <= {moment('now')}"


def hourly_arrivals(store: Store, scope: Scope) -> Rows:
    """A delay is the seconds from an event's own time until Kafka appended it."""
    first = scope.game.now // HOUR - HOURS + 1
    rows = scope.rows(
        store,
        f"""
        WITH greatest(dateDiff('millisecond', ts, received), 0) / 1000 AS delay
        SELECT intDiv(toUnixTimestamp64Milli(ts), {HOUR}) AS hour, count() AS events,
            countIf(e.late) AS late, quantile(0.5)(delay) AS median_delay,
            quantile(0.99)(delay) AS p99_delay
        FROM events AS e WHERE {scope.on_server} AND {_RECENT} GROUP BY hour
        """,
        since=first * HOUR,
    )
    by_hour = {row["hour"]: row for row in rows}
    silent = {"events": 0, "late": 0, "median_delay": None, "p99_delay": None}
    return [
        by_hour.get(hour, silent) | {"hour": to_text(hour * HOUR)}
        for hour in range(first, first + HOURS)
    ]


def rejects_by_cause(store: Store) -> Rows:
    return store.query(
        """
        SELECT cause, count() AS records, max(at) AS newest,
            argMax(d.origin, (at, d.origin)) AS origin,
            leftUTF8(toValidUTF8(argMax(d.reason, (at, d.origin))), 300) AS reason
        FROM dead_letters AS d GROUP BY cause ORDER BY records DESC, cause LIMIT 100
        """
    ).dicts()


def busiest_ids(store: Store, scope: Scope) -> Rows:
    """Over the last 24 hours."""
    return scope.rows(
        store,
        f"""
        SELECT server, player, count() AS events, events / sum(events) OVER () AS share
        FROM events WHERE {scope.on_server} AND {_RECENT}
        GROUP BY server, player ORDER BY events DESC, server, player LIMIT 10
        """,
        since=scope.game.now - DAY,
    )
