"""SQL for the tags that a character had at each event, since games seldom tag every one.

`TagsThen` goes by sessions, and is quick over any span. A session has only its last tags, so where
the minute of a change matters, `events_in` reads the events before.
"""

from collections.abc import Sequence

from playpulse.reports.breakdown import Breakdown
from playpulse.reports.people import STORED_PEOPLE
from playpulse.reports.scope import Scope
from schemas.time import HOUR

LOOK_BACK = 12 * HOUR
"""An event has the tags of events up to this much older. Failing those, it has its session's."""


def between(since: int, until: int, time: str = "ts") -> str:
    """The two times are in milliseconds, and `until` is left out."""
    at = "fromUnixTimestamp64Milli(toInt64({:d}), 'UTC')".format
    return f"({time} >= {at(since)} AND {time} < {at(until)})"


def events_in(
    spans: Sequence[tuple[int, int]],
    columns: str,
    wanted: str,
    whose: str,
    names: Sequence[str],
    *,
    rare: bool = False,
) -> str:
    """Gives `server`, `player`, `owner`, `ts`, the `columns`, and `tags` with those in `names`.

    Each name is SQL, such as a parameter. `whose` may test `server` and `player`.
    If the `wanted` events are `rare`, it is quicker to read them apart. The rows are the same.
    """
    chosen = f"({wanted}) AND ({' OR '.join(between(*span) for span in spans)})"
    kept = f"server, player, owner, ts, {columns}"
    if not names:
        return f"""
            SELECT {kept}, CAST(map(), 'Map(String, String)') AS tags FROM events_data
            WHERE {chosen} AND {whose} LIMIT 1 BY server, ts, version
        """
    earlier = " OR ".join(between(since - LOOK_BACK, until) for since, until in spans)

    def each(template: str, separator: str = ", ") -> str:
        return separator.join(template.format(at=at, name=name) for at, name in enumerate(names))

    own = each("tags[{name}] AS own{at}")
    lacking = f"""(server, player) IN (
        SELECT server, player FROM events_data
        WHERE {chosen} AND {whose} AND ({each("tags[{name}] = ''", " OR ")}))"""
    telling = f"""({earlier}) AND {lacking} AND ({each("tags[{name}] != ''", " OR ")})"""
    tests = [f"{whose} AND ({chosen} OR {telling})"]
    if rare:
        tests = [f"{chosen} AND {whose}", f"{telling} AND NOT ifNull({chosen}, false)"]
    read = " UNION ALL ".join(
        f"""SELECT {kept}, version, ifNull({chosen}, false) AS counted, {own} FROM events_data
        WHERE {test} LIMIT 1 BY server, ts, version"""
        for test in tests
    )
    latest = each(
        "anyLastIf(own{at}, own{at} != '') OVER so_far AS latest{at}, "
        "maxIf(ts, own{at} != '') OVER so_far AS sent{at}"
    )
    in_force = each(
        f"{{name}}, if(sent{{at}} >= ts - INTERVAL {LOOK_BACK} MILLISECOND, "
        "latest{at}, played{at})"
    )
    return f"""
        SELECT {kept}, mapFilter((_, value) -> value != '', map({in_force})) AS tags
        FROM (
            SELECT * FROM (
                SELECT {kept}, counted, {latest} FROM ({read})
                WINDOW so_far AS (
                    PARTITION BY server, player ORDER BY ts, version ROWS UNBOUNDED PRECEDING)
            ) WHERE counted
        ) AS happened
        ASOF LEFT JOIN (
            SELECT server, player, start AS ts, {each("tags[{name}] AS played{at}")}
            FROM sessions WHERE {whose} AND {lacking}
        ) AS played USING (server, player, ts)
    """


class TagsThen:
    """An event's tags are its own, else its character's latest session's, else its person's first.

    A character's newest would put last month's purchase under this week's build.
    """

    def __init__(self, scope: Scope, breakdown: Breakdown) -> None:
        self._filters, self._current = len(scope.tags), breakdown.current
        self._names = [f"%(tag{at})s" for at in range(self._filters)]
        self._names += ["%(breakdown)s"] * breakdown.current

    def own(self) -> str:
        """SQL for a row's values of the tags that matter here, as a tuple."""
        values = ", ".join(f"tags[{name}]" for name in self._names)
        return f"tuple({values or 0})"

    def select(self, events: str, whose: str) -> str:
        """Of a SELECT with `who`, `server`, `player`, `ts` and `own`, the rows in the scope.

        It adds the breakdown's `value`. Only the sessions of which `whose` is true are read.
        """
        if not self._names:
            return f"SELECT * EXCEPT own, '' AS value FROM ({events})"
        then = "if(own.{0} != '', own.{0}, played.{0})".format
        tests = [
            f"""if({then(at + 1)} != '', {then(at + 1)} = %(value{at})s, who IN (
                SELECT person FROM {STORED_PEOPLE}
                WHERE first_tags[%(tag{at})s] = %(value{at})s))"""
            for at in range(self._filters)
        ]
        value = then(len(self._names)) if self._current else "''"
        return f"""
            SELECT * EXCEPT (own, played), {value} AS value
            FROM ({events}) AS happened
            ASOF LEFT JOIN (
                SELECT server, player, start AS ts, {self.own()} AS played
                FROM sessions WHERE {whose}
            ) AS sessions USING (server, player, ts)
            WHERE {" AND ".join(tests) or "true"}
        """
