"""Errors, revenue and failures, from events."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from playpulse.reports.releases.estimate import Column, Rows, clearest_first
from playpulse.reports.releases.study import QUARTER, Compared, Study, numbers
from playpulse.reports.revenue import NO_REFUND
from playpulse.reports.tags_in_force import between
from schemas.time import DAY

MAX_ERRORS = 50
MAX_STAGES = 200
ATTEMPTS = 100_000
"""With over twice this many in the periods, failures are counted in a sample of players."""

_PURCHASE = f"type = 'purchase' AND {NO_REFUND}"


def errors(study: Study) -> Compared:
    """The share of player-days with any error, and with each, so that a loop counts once."""
    study.sample_people()
    events = study.events("event", "type = 'error'", rare=True)
    days = _player_days(study, events, "ifNull(event, '')", f"groupUniqArray({MAX_ERRORS})(value)")
    *lists, had = study.read(days, "quarter, habit", "happened")
    keys = numbers(*lists)
    rows = Rows(keys, np.ones(len(had)))
    named, note = _commonest(
        ((name, at) for at, names in enumerate(had) for name in names),
        keys[2],
        MAX_ERRORS,
        "errors",
    )
    each = [
        rows.compare(name, np.bincount(places, minlength=len(had)).astype(float), len(named))
        for name, places in named.items()
    ]
    overall = rows.compare(None, np.array([bool(names) for names in had], float))
    return study.answer([overall, *clearest_first(each)], note)


def revenue(study: Study) -> Compared:
    """For each player-day. Refunds are left out, since they may be of an older build's sales."""
    study.sample_people()
    events = study.events("revenue", _PURCHASE, rare=True)
    summed = "(ifNull(sum(value), 0), countIf(is_event), countIf(is_event AND value IS NULL))"
    days = _player_days(study, events, "revenue", summed)
    since = min(since for since, _ in study.spans) - max(pair.past for pair in study.pairs)
    bought = f"""
        SELECT server, player, owner, ts FROM events_data
        WHERE {_PURCHASE} AND {between(since, max(study.spans)[0])} AND {study.whose}
    """
    rows = f"""
        SELECT *, arrayExists(time -> time >= opens - past AND time < opens, times) AS payer
        FROM ({days}) AS days LEFT JOIN (
            SELECT who, groupUniqArray(toUnixTimestamp64Milli(ts)) AS times
            FROM ({study.with_who(bought)}) GROUP BY who
        ) AS paid USING who
    """
    totals = ("happened.1", "happened.2", "happened.3")
    *keys, money, purchases, unrated = numbers(*study.read(rows, "quarter, habit, payer", *totals))
    design = Rows(keys, np.ones_like(money))
    compared = [design.compare("revenue", money), design.compare("paying", np.sign(purchases))]
    apart = int(unrated @ keys[2])
    note = (
        f"Purchases left out of revenue, for want of `money.rates`: {apart:,}." if apart else None
    )
    return study.answer(compared, note)


def failures(study: Study) -> Compared:
    """The mean of people's shares of failed attempts, so that retries give nobody more weight."""
    study.sample_players(study.one_in("successes + failures", ATTEMPTS))
    events = study.events("task, level, outcome", "type = 'task' AND outcome != 'draw'")
    tried = f"""
        SELECT who, platform, after, on_build,
            coalesce(task, concat('level ', toString(level)), '') AS stage,
            countIf(outcome = 'failure') AS failed, count() AS attempts
        FROM ({events}) GROUP BY who, platform, after, on_build, stage
    """
    skill = "floor(4 * sum(failures) / nullIf(sum(successes + failures), 0))"
    columns = ("failed", "attempts", "toString(stage)")
    *lists, stages = study.read(study.with_habit(tried, skill), "habit, stage", *columns)
    *keys, failed, attempts = numbers(*lists)
    named, note = _commonest(
        zip(stages, range(len(stages)), strict=True), keys[2], MAX_STAGES, "stages"
    )
    overall, *each = (
        Rows([key[at] for key in keys], np.ones(len(at))).compare(
            name, failed[at] / attempts[at], among, (failed[at], attempts[at])
        )
        for name, at, among in [
            (None, np.arange(len(stages)), 1),
            *((name, np.array(places), len(named)) for name, places in named.items()),
        ]
    )
    return study.answer([overall, *clearest_first(each)], note)


def _player_days(study: Study, events: str, value: str, summary: str) -> str:
    """Each 24 hours of a period in which a person had a session or one of the events on a build.

    `happened` is the `summary` of the events' `value`. A crash at launch is in no session.
    `habit` is a band of the person's play time before the period, or NULL if they had none.
    """
    key = "who, platform, after, on_build, opens, closes, past"
    # Sessions before the period make a day of their own, so that one reading also gives the habit.
    days = f"""
        SELECT {key}, {QUARTER.format("min(at)")} AS quarter, {summary} AS happened,
            min(at) >= opens AS during, sum(earlier) AS earlier_seconds
        FROM (
            SELECT {key}, at, {value} AS value, true AS is_event, NULL AS earlier FROM ({events})
            UNION ALL
            SELECT {key},
                if(ended < opens, opens - {DAY}, greatest(began, opens + {DAY} * toInt64(day))),
                NULL, false, if(ended < opens, seconds, NULL)
            FROM ({study.sessions})
            ARRAY JOIN range(toUInt32(intDiv(greatest(began - opens, 0), {DAY})),
                toUInt32(intDiv(greatest(least(ended, closes - 1) - opens, 0), {DAY}) + 1)) AS day
            WHERE ended >= opens - past AND began < closes
        ) GROUP BY {key}, intDiv(at - opens, {DAY})
    """
    played = "sum(earlier_seconds) OVER (PARTITION BY who, platform, after)"
    habits = f"SELECT *, floor(log2(1 + {played} / 1800) / 2) AS habit FROM ({days})"
    return f"SELECT * FROM ({habits}) WHERE during"


def _commonest(
    named: Iterable[tuple[str, int]], on_build: Column, most: int, noun: str
) -> tuple[dict[str, list[int]], str | None]:
    """The rows of each of the names that are commonest on the two builds."""
    places = defaultdict[str, list[int]](list)
    for name, at in named:
        places[name].append(at)
    sizes = {name: size for name in places if (size := on_build[places[name]].sum())}
    kept = sorted(sizes, key=lambda name: (-sizes[name], name))[:most]
    note = (
        f"These are the {most} commonest of {len(sizes):,} {noun}." if len(sizes) > most else None
    )
    return {name: places[name] for name in kept}, note
