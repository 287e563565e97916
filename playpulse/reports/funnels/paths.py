"""SQL for how far each person got through a funnel's steps."""

from typing import Any

from playpulse.reports.breakdown import Breakdown
from playpulse.reports.excerpt import Excerpt
from playpulse.reports.game import moment
from playpulse.reports.people import SOMEONE, with_person
from playpulse.reports.revenue import NO_REFUND
from playpulse.reports.scope import Rows, Scope
from playpulse.reports.tags_in_force import TagsThen
from schemas.time import HOUR

MAX_STEPS = 10
EVENTS = 400_000
"""With over twice this many events among its steps, a funnel is made from a sample of people."""

_MARK = 1 << MAX_STEPS
"""An event is one number: its time times this, plus a bit for each step that it can serve.

So a row that is stored twice counts once, and events of one instant count in any order.
"""
_NAMED = "(type IN %(steps)s OR event IN %(steps)s)"
"""Quicker over all events than each step's test. A refund passes it, and gets no step's bit."""


def _test(at: int, step: str) -> str:
    """A refund is stored as a purchase, but is no step toward paying."""
    paid = f" AND {NO_REFUND}" if step == "purchase" else ""
    return f"((type = %(step{at})s OR ifNull(event = %(step{at})s, false)){paid})"


class Paths:
    """A person enters at their first event of the first step, on the scope's days and server.

    Each further step is their earliest other event of that name, anywhere, that is no older than
    the step before and within the window of their entry.
    """

    def __init__(
        self,
        store: Excerpt,
        scope: Scope,
        steps: list[str],
        window_hours: float | None,
        breakdown: Breakdown,
    ) -> None:
        game = scope.game
        self.steps = steps
        self._store, self._breakdown = store, breakdown
        self._scope = scope.unexpired(game.expired.events)
        self._window = None if window_hours is None else round(window_hours * HOUR)
        self._ends = game.calendar.begins(game.today + 1)
        if self._window is not None:
            self._ends = min(self._ends, game.calendar.begins(scope.last_day + 1) + self._window)
        self._tests = [_test(at, step) for at, step in enumerate(steps)]
        self._during = f"ts >= {moment('since')} AND ts < {moment('ends')}"
        self._one_in = 1

    def sample(self) -> None:
        """From now on keep to some people, if the steps have many events."""
        # The index tells the days nearly enough, and saves reading every event's time.
        sql = f"SELECT count() AS events FROM events_data WHERE indexHint({self._during})"
        (found,) = self._rows(f"{sql} AND {_NAMED}")
        if (one_in := found["events"] // EVENTS) > 1:
            self._one_in = one_in
            self._store.tell(f"a fixed sample of one person in {one_in:,}")

    def is_known(self, at: int) -> bool:
        """Whether any stored event could serve a step, which counts from 0."""
        return bool(self._rows(f"SELECT 1 FROM events_data WHERE {self._tests[at]} LIMIT 1"))

    def rows(self, select: str, rest: str, **params: Any) -> Rows:
        """Selects from a row for each `who` and `group`.

        It has the `times` of the steps that they reached, in milliseconds, whether they are
        `waiting` with their window still open, and the `server` and `player` of their entry.
        """
        return self._rows(f"{select} FROM ({self._paths()}) {rest}", **params)

    def _rows(self, sql: str, **params: Any) -> Rows:
        steps = {f"step{at}": step for at, step in enumerate(self.steps)}
        bound = steps | {"steps": self.steps, "ends": self._ends, "breakdown": self._breakdown.tag}
        return self._scope.rows(self._store, sql, **bound | params)

    def _paths(self) -> str:
        scope, tags = self._scope, TagsThen(self._scope, self._breakdown)
        sampled = whose = "true"
        if self._one_in > 1:
            sampled = f"modulo(xxHash64(person), {self._one_in}) = 0"
            whose = f"player IN (SELECT player FROM identities_data WHERE {sampled})"
        bits = " + ".join(f"{1 << at} * {test}" for at, test in enumerate(self._tests))
        characters = f"""
            WITH toInt64(toUnixTimestamp64Milli(ts) * {_MARK} + {bits}) AS mark,
                bitTest(mark, 0) AND ts < {moment("until")} AND {scope.on_server} AS enters
            SELECT server, player, owner, groupArray(mark) AS own_marks,
                minIf(mark, enters) AS entry, argMinIf({tags.own()}, mark, enters) AS entry_tags
            FROM events_data PREWHERE {self._during} AND {_NAMED} AND {whose}
            GROUP BY server, player, owner
        """
        people = f"""
            SELECT {SOMEONE} AS who, groupArrayArray(own_marks) AS marks,
                minIf(entry, entry > 0) AS mark0,
                argMinIf((toString(server), player, entry_tags), (entry, player, owner), entry > 0)
                    AS first
            FROM ({with_person(characters)}) WHERE {sampled} GROUP BY who HAVING mark0 > 0
        """
        chain = f"""
            SELECT who, marks, mark0, first.1 AS server, first.2 AS player, first.3 AS own,
                intDiv(mark0, {_MARK}) AS entered
            FROM ({people})
        """
        closes = "%(ends)s" if self._window is None else f"entered + {self._window}"
        for at in range(1, len(self.steps)):
            unused = " AND ".join(f"m != mark{earlier}" for earlier in range(at))
            chain = f"""
                SELECT *, arrayMin(arrayFilter(m -> bitTest(m, {at}) AND mark{at - 1} > 0
                    AND intDiv(m, {_MARK}) BETWEEN intDiv(mark{at - 1}, {_MARK}) AND {closes}
                    AND {unused}, marks)) AS mark{at}
                FROM ({chain})
            """
        times = ", ".join(f"intDiv(mark{at}, {_MARK})" for at in range(len(self.steps)))
        heard = scope.game.now - scope.game.hold
        entries = f"""
            SELECT who, server, player, own, fromUnixTimestamp64Milli(entered, 'UTC') AS ts,
                arrayFilter(time -> time > 0, [{times}]) AS times,
                {"false" if self._window is None else f"{closes} > {heard}"} AS waiting
            FROM ({chain})
        """
        return self._breakdown.grouped(tags.select(entries, f"{scope.on_server} AND {whose}"))
