"""Figures by game day: actives, session length, cohorts and flow."""

import itertools
from collections import Counter
from datetime import date

import msgspec
from msgspec.structs import replace

from playpulse.reports.game import moment
from playpulse.reports.scope import Rows, Scope, day_date, day_of
from schemas.time import DAY
from sinks.store import Store

MONTH = 30
RETURN_DAYS = (1, 7, 30)


class Day(msgspec.Struct):
    day: date
    finished: bool
    actives: int
    monthly_actives: int | None
    sessions: int
    median_minutes: float | None
    mean_minutes: float | None


class Cohort(msgspec.Struct):
    day: date
    players: int | None
    d1: float | None
    d7: float | None
    d30: float | None


def daily_activity(store: Store, scope: Scope) -> list[Day]:
    """Monthly actives cover the 30 days up to each day, and are None where the log is shorter."""
    wide = replace(scope, first_day=scope.first_day - MONTH + 1)
    # An active day keeps a player in the month until their next one, or for 30 days.
    visits = wide.rows(
        store,
        f"""
        SELECT day, least(next, day + {MONTH}) AS lapses, count() AS players
        FROM ({_active_days(wide)})
        ARRAY JOIN days AS day, arrayPushBack(arrayPopFront(days), days[-1] + {MONTH}) AS next
        GROUP BY day, lapses
        """,
    )
    actives, lapsed = Counter[int](), Counter[int]()
    for visit in visits:
        actives[visit["day"]] += visit["players"]
        lapsed[visit["lapses"]] += visit["players"]
    changes = (actives[day] - lapsed[day] for day in wide.days)
    monthly = dict(zip(wide.days, itertools.accumulate(changes), strict=True))
    lengths = scope.rows(
        store,
        f"""
        SELECT {day_of("start")} AS day, count() AS sessions,
            quantileExactInclusiveIf(0.5)(seconds / 60, NOT open) AS median,
            avgIf(seconds / 60, NOT open) AS mean
        FROM sessions
        WHERE {scope.selected} AND start >= {moment("since")} AND start < {moment("until")}
        GROUP BY day
        """,
    )
    sessions = {row["day"]: (row["sessions"], row["median"], row["mean"]) for row in lengths}
    game = scope.game
    today, whole_month = game.today, game.calendar.day(game.began) + MONTH - 1
    return [
        Day(
            day_date(day),
            day < today,
            actives[day],
            monthly[day] if day >= whole_month else None,
            *sessions.get(day, (0, None, None)),
        )
        for day in scope.days
    ]


def cohorts(store: Store, scope: Scope, veteran_days: int) -> list[Cohort]:
    """Each day's new players, and the share of them who were active 1, 7 and 30 days later.

    A share is None until its day is over. Tags are those of a player's first session.
    """
    game = scope.game
    today, settled = game.today, game.began + veteran_days * DAY
    wide = replace(scope, last_day=scope.last_day + max(RETURN_DAYS), tags={})
    returned = ", ".join(f"countIf(has(days, day + {later}))" for later in RETURN_DAYS)
    first_tags = f"""(server, player) IN (
        SELECT server, player FROM sessions GROUP BY server, player
        HAVING argMin({scope.tagged()}, start))"""
    rows = replace(wide, tags=scope.tags).rows(
        store,
        f"""
        SELECT day, count() AS players, [{returned}] AS returned
        FROM (
            SELECT server, player, {day_of("assumeNotNull(coalesce(created, first_seen))")} AS day
            FROM players
            WHERE {scope.on_server} AND first_seen IS NOT NULL
                AND coalesce(created, first_seen) >= {moment("since")}
                AND ifNull(created >= {moment("began")}, first_seen >= {moment("settled")})
                AND {first_tags if scope.tags else "true"}
        ) AS joiners
        LEFT JOIN ({_active_days(wide)}) AS activity USING (server, player)
        GROUP BY day
        """,
        began=game.began,
        settled=settled,
    )
    by_day = {row["day"]: row for row in rows}
    unsure_until = game.calendar.day(settled) if veteran_days else scope.first_day

    def cohort(day: int) -> Cohort:
        if (row := by_day.get(day)) is None:
            return Cohort(day_date(day), None if day < unsure_until else 0, None, None, None)
        shares = (
            count / row["players"] if day + later < today else None
            for later, count in zip(RETURN_DAYS, row["returned"], strict=True)
        )
        return Cohort(day_date(day), row["players"], *shares)

    return [cohort(day) for day in scope.days]


def daily_flow(store: Store, scope: Scope) -> Rows:
    """Each day's sessions, by the player's flow state at their end."""
    rows = scope.rows(
        store,
        f"""
        SELECT {day_of("start")} AS day, countIf(state = 'flow') AS flow,
            countIf(state = 'boredom') AS boredom, countIf(state = 'anxiety') AS anxiety
        FROM (
            SELECT server, player, start, end FROM sessions
            WHERE {scope.selected} AND start >= {moment("since")} AND start < {moment("until")}
        ) AS played
        ASOF JOIN (SELECT server, player, at, state FROM flow_states WHERE {scope.on_server}) AS f
            ON played.server = f.server AND played.player = f.player AND played.end >= f.at
        GROUP BY day ORDER BY day
        """,
    )
    return [row | {"day": day_date(row["day"])} for row in rows]


def _active_days(scope: Scope) -> str:
    """Each player's `days`, in order: all that a session touches, and those of late events."""
    return f"""
        SELECT server, player, arraySort(groupUniqArrayArray(range(first, last + 1))) AS days
        FROM (
            SELECT server, player, {day_of("start")} AS first, {day_of("end")} AS last
            FROM sessions
            WHERE {scope.selected} AND end >= {moment("since")} AND start < {moment("until")}
            UNION ALL
            SELECT server, player, {day_of("ts")} AS first, first AS last
            FROM events_data
            WHERE late AND {scope.on_server} AND ts >= {moment("since")} AND ts < {moment("until")}
                AND {scope.tagged_event}
        )
        GROUP BY server, player
    """
