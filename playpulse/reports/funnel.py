"""How far players get, by level or by stage, and where they stop."""

from collections.abc import Mapping
from typing import Any

import msgspec

from playpulse.reports.game import describe_game, moment
from schemas.errors import SettingsError
from schemas.tables.walls import Unit
from schemas.time import DAY
from sinks.store import Store


class Step(msgspec.Struct):
    """`reached` is the sum of the four counts after it."""

    place: int | str
    """The level or the task."""
    segment: str | None
    """The class or the tag's value in a split funnel; None for players who have none."""
    reached: int
    completed: int
    still_playing: int
    left_here: int
    """Stopped here, and have cancelled or been away for the churn horizon."""
    moved_on: int
    """Went to another task without a success at this one. Always 0 for a level."""
    attempts: int
    success: float | None
    median_seconds: float | None
    """The play time of those who completed it. Levels only."""
    wall: bool


# Both give a row for each player and place. `latest` marks where the player was last.
_VISITS: dict[Unit, str] = {
    "level": """
        SELECT server, player, level AS place, class, tags, `left` AS done, NOT `left` AS latest,
            successes, failures, if(complete, seconds, NULL) AS spent, level AS position
        FROM levels
    """,
    "task": """
        SELECT visit.server AS server, visit.player AS player, place,
            coalesce(own_class, who.class) AS class, mapUpdate(who.tags, own_tags) AS tags,
            done, latest, successes, failures, CAST(NULL, 'Nullable(Float64)') AS spent, position
        FROM (
            SELECT server, player, assumeNotNull(task) AS place,
                argMax(class, (ts, version)) AS own_class, argMax(tags, (ts, version)) AS own_tags,
                countIf(outcome = 'success') AS successes, countIf(outcome = 'failure') AS failures,
                successes > 0 OR (failures = 0 AND countIf(outcome IS NULL) > 0) AS done,
                max((ts, version)) AS newest, min((ts, version)) AS oldest,
                newest = max(newest) OVER (PARTITION BY server, player) AS latest,
                row_number() OVER (PARTITION BY server, player ORDER BY oldest) AS position
            FROM (
                SELECT * FROM events_data
                WHERE type = 'task' AND task IS NOT NULL AND (%(kind)s IS NULL OR kind = %(kind)s)
                LIMIT 1 BY server, ts, version
            )
            GROUP BY server, player, place
        ) AS visit
        JOIN players AS who ON visit.server = who.server AND visit.player = who.player
    """,
}


def funnel(
    store: Store,
    by: Unit = "level",
    *,
    split: str | None = None,
    server: str | None = None,
    class_: str | None = None,
    tags: Mapping[str, str] | None = None,
    kind: str | None = None,
    places: int = 2_000,
) -> list[Step]:
    """The steps in the order that players meet them, up to the first `places` of each segment.

    `split` is `class` or `tag:NAME`. `kind` keeps a funnel by task to one kind of task.
    """
    if by not in _VISITS:
        raise SettingsError(f"a funnel is by level or by task, not by {by!r:.40}")
    game = describe_game(store)
    where, params = matching(server, class_, tags)
    params |= {"kind": kind, "places": places, "by": by, "tag": (split or "").removeprefix("tag:")}
    params["absent_since"] = max(game.now - game.horizon_days * DAY, 0)
    rows = store.query(
        f"""
        WITH (server, player) IN (
            SELECT server, player FROM players
            LEFT JOIN (
                SELECT server, player, max(ts) AS cancelled FROM events_data
                WHERE type = 'cancel' GROUP BY server, player
            ) AS cancels USING (server, player)
            WHERE last_seen <= {moment("absent_since")} OR cancelled >= last_seen
        ) AS gone
        SELECT place, {_segment(split)} AS segment, count() AS reached, countIf(done) AS completed,
            countIf(NOT done AND latest AND NOT gone) AS still_playing,
            countIf(NOT done AND latest AND gone) AS left_here,
            countIf(NOT done AND NOT latest) AS moved_on,
            sum(successes + failures) AS attempts, sum(successes) / nullIf(attempts, 0) AS success,
            quantileExactInclusive(0.5)(spent) AS median_seconds,
            toBool(max((server, toString(place)) IN (
                SELECT server, place FROM walls WHERE unit = %(by)s AND cleared IS NULL
            ))) AS wall
        FROM ({_VISITS[by]}) WHERE {where}
        GROUP BY place, segment
        ORDER BY segment, quantileExact(0.5)(position), reached DESC, place
        LIMIT %(places)s BY segment
        """,
        params,
    ).dicts()
    return msgspec.convert(rows, list[Step])


def matching(
    server: str | None, class_: str | None, tags: Mapping[str, str] | None
) -> tuple[str, dict[str, Any]]:
    """A condition on the columns `server`, `class` and `tags`, and the parameters that it names."""
    params: dict[str, Any] = {"server": server, "class": class_}
    tests = [f"{column} = %({column})s" for column, value in params.items() if value]
    for at, (name, value) in enumerate((tags or {}).items()):
        tests.append(f"tags[%(tag{at})s] = %(value{at})s")
        params |= {f"tag{at}": name, f"value{at}": value}
    return " AND ".join(tests) or "true", params


def _segment(split: str | None) -> str:
    if not split:
        return "CAST(NULL, 'Nullable(String)')"
    if split == "class":
        return "class"
    if split.startswith("tag:"):
        return "nullIf(tags[%(tag)s], '')"
    raise SettingsError(f"a funnel is split by class or by tag:NAME, not by {split!r:.40}")
