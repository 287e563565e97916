"""The last hours, minute by minute, beside the same hours a week earlier."""

from collections import Counter

import msgspec

from playpulse.reports.breakdown import Breakdown
from playpulse.reports.people import SOMEONE, with_first_tags, with_person
from playpulse.reports.scope import Rows, Scope
from playpulse.reports.spelling import check_tag
from playpulse.reports.tags_in_force import TagsThen, between
from schemas.time import DAY, HOUR, MINUTE, to_text
from sinks.store import Store

MEASURES = ("actives", "failures", "errors", "revenue")
MAX_SLOTS = 180
STEP_MINUTES = (1, 2, 5, 10)
MAX_SERIES = 5
WEEK = 7 * DAY


class Series(msgspec.Struct):
    value: str | None
    """The tag's value: empty for players without one, and None for all the rarer values."""
    points: list[float]


class Measure(msgspec.Struct):
    series: list[Series]
    last_week: list[float] | None
    """The total seven days earlier, if the log goes back that far."""


class Minutes(msgspec.Struct):
    times: list[str]
    step_minutes: int
    measures: dict[str, Measure]
    unconverted_purchases: int


def last_hours(store: Store, scope: Scope, hours: int, split: str) -> Minutes:
    """The hours end now, or with the scope's last day. `split` names a tag."""
    if split:
        check_tag(store, split)
    game = scope.game
    step = next(minutes for minutes in STEP_MINUTES if hours * 60 <= minutes * MAX_SLOTS) * MINUTE
    end = min(game.now, game.calendar.begins(scope.last_day + 1) - 1)
    slots = hours * HOUR // step
    since = (end // step + 1 - slots) * step
    weeks = [0, 1] if game.began <= since - WEEK else [0]
    found = _counts(store, scope, since, end + 1, step, split, weeks)
    rows, earlier = ([row for row in found if row["weeks_ago"] == ago] for ago in (0, 1))

    sizes = Counter[str]()
    for row in rows:
        sizes[row["value"]] += row.get("actives", 0)
    shown = sorted(sizes, key=lambda value: (-sizes[value], value))[:MAX_SERIES]
    groups: dict[str | None, Rows] = {value: [] for value in shown}
    for row in rows:
        groups.setdefault(row["value"] if row["value"] in shown else None, []).append(row)

    def points(rows: Rows, measure: str) -> list[float]:
        totals = [0.0] * slots
        for row in rows:
            totals[row["slot"]] += row.get(measure) or 0
        return totals

    def measure(name: str) -> Measure:
        events, results = (expiry.before for expiry in game.expired)
        # An event may take its tags from its session.
        kept = results if name == "actives" else max(events, results if scope.tags or split else 0)
        series = [Series(value, points(part, name)) for value, part in groups.items()]
        return Measure(
            series if since >= kept else [],
            points(earlier, name) if 1 in weeks and since - WEEK >= kept else None,
        )

    return Minutes(
        times=[to_text(since + slot * step) for slot in range(slots)],
        step_minutes=step // MINUTE,
        measures={name: measure(name) for name in MEASURES},
        unconverted_purchases=sum(row.get("unconverted", 0) for row in rows),
    )


def _counts(
    store: Store, scope: Scope, since: int, until: int, step: int, split: str, weeks: list[int]
) -> Rows:
    """For these hours and the same ones some `weeks_ago`, at once. Only today's are split."""
    spans = [(since - ago * WEEK, until - ago * WEEK) for ago in weeks]
    during = " OR ".join(between(*span) for span in spans)
    at = "toUnixTimestamp64Milli({})".format
    overlaps = " OR ".join(f"{at('end')} >= {a} AND {at('start')} < {b}" for a, b in spans)
    played = f"{scope.on_server} AND ({overlaps})"

    def shifted(time: str) -> str:
        return f"{at(time)} + weeks_ago * {WEEK}"

    def slot(time: str) -> str:
        return f"intDiv(clamp({shifted(time)}, {since}, {until - 1}) - {since}, {step})"

    visits = f"SELECT person, server, player, start, end, tags FROM visits WHERE {played}"
    tags = TagsThen(scope, Breakdown(split, current=bool(split)))
    events = f"""
        SELECT server, player, owner, ts, type, amount, revenue AS paid, {tags.own()} AS own
        FROM events_data WHERE {scope.on_server} AND ({during})
            AND (type IN ('error', 'purchase') OR type = 'task' AND outcome = 'failure')
        LIMIT 1 BY server, ts, version
    """
    first_tags = "CAST(map(), 'Map(String, String)')"
    if split or scope.tags:
        people = f"SELECT *, {SOMEONE} AS who FROM ({with_person(events)})"
        visits, events = with_first_tags(visits), with_first_tags(tags.select(people, played))
        first_tags = "first_tags"
    actives = f"""
        WITH mapUpdate({first_tags}, tags) AS all_tags
        SELECT weeks_ago, slot, named AS value, uniqExact(who) AS actives FROM (
            SELECT weeks_ago, if(weeks_ago = 0, all_tags[%(breakdown)s], '') AS named,
                {SOMEONE} AS who, range({slot("start")}, {slot("end")} + 1) AS slots
            FROM ({visits}) ARRAY JOIN {weeks} AS weeks_ago
            WHERE {scope.matches("all_tags")}
                AND {shifted("end")} >= {since} AND {shifted("start")} < {until}
        ) ARRAY JOIN slots AS slot GROUP BY weeks_ago, slot, named
    """
    value = "if(e.value = '', first_tags[%(breakdown)s], e.value)" if split else "''"
    happenings = f"""
        SELECT toUInt8({at("ts")} < {since}) AS weeks_ago, {slot("ts")} AS slot,
            if(weeks_ago = 0, {value}, '') AS value,
            countIf(type = 'task') AS failures, countIf(type = 'error') AS errors,
            sum(paid) AS revenue,
            countIf(type = 'purchase' AND amount IS NOT NULL AND paid IS NULL) AS unconverted
        FROM ({events}) AS e GROUP BY weeks_ago, slot, value
    """
    return [
        row
        for sql in (actives, happenings)
        for row in scope.rows(store, f"{sql} ORDER BY weeks_ago LIMIT 200000", breakdown=split)
    ]
