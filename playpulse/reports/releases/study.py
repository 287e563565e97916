"""A comparison's periods as SQL, which every measure reads its rows through."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.structs import replace

from playpulse.reports.excerpt import Excerpt
from playpulse.reports.people import SOMEONE, with_person
from playpulse.reports.releases.estimate import Column, Comparison
from playpulse.reports.releases.periods import Match, Pair, like_hours
from playpulse.reports.releases.timeline import Rollout, releases, rollouts, tag_names
from playpulse.reports.scope import Scope
from playpulse.reports.tags_in_force import between, events_in
from schemas.errors import SettingsError
from schemas.fields import doc
from schemas.time import to_text

SESSIONS = 20_000
"""With over twice this many in its periods, a comparison is made from a sample of people."""
MAX_PLATFORMS = 12

QUARTER = "intDiv(4 * ({} - opens), greatest(closes - opens, 1))"
"""In which quarter of its period a time lies."""


class Periods(msgspec.Struct):
    platform: str
    since: Annotated[str, doc("The build's period")]
    until: str
    previous: Annotated[str | None, doc("The build that it is set beside, if any")]
    previous_since: str | None
    previous_until: str | None
    match: Annotated[Match | None, doc("What the two periods have in common, besides their length")]


class Compared(msgspec.Struct):
    build: Annotated[str | None, doc("Null if the log has no builds")]
    periods: list[Periods]
    rows: list[Comparison]
    note: Annotated[str | None, doc("What the figures leave out")] = None


class Study:
    """One build, by default the newest, beside `against` or the one before it on each platform."""

    def __init__(
        self,
        store: Excerpt,
        scope: Scope,
        build: str | None,
        against: str | None,
        *,
        events: bool = False,
        pairing: Callable[[Rollout, Rollout | None, int], Pair] = like_hours,
    ) -> None:
        game, found = scope.game, rollouts(store, scope)
        self.build = build or next((one.build for one in releases(scope, found)), None)
        for name in filter(None, (build, against)):
            if name not in {one.build for one in found}:
                raise SettingsError(f"no build {name!r:.80} was out on this server and platform")
        kept = max(game.began, game.expired.results.before, events * game.expired.events.before)
        chosen = sorted(
            (one for one in found if one.build == self.build), key=lambda o: -o.sessions
        )
        self.pairs = []
        for new in chosen[:MAX_PLATFORMS]:
            earlier = {(old.platform, old.build): old for old in found[: found.index(new)]}
            old = earlier.get((new.platform, against or new.previous or "")) if new.is_new else None
            self.pairs.append(pairing(new, old, kept))
        self.pairs = [pair for pair in self.pairs if pair.after.since < pair.after.until]
        if len(chosen) > MAX_PLATFORMS:
            store.tell(f"the build's {MAX_PLATFORMS} largest platforms")
        others = {k: v for k, v in scope.tags.items() if k not in tag_names(scope).values()}
        self.store, self.scope = store, replace(scope, tags=others)
        self.periods = [period for pair in self.pairs for period in (pair.before, pair.after)]
        self.spans = [(one.since, one.until) for one in self.periods if one.until]
        self.sampled = self._whose = "true"

    def one_in(self, measure: str, enough: int) -> int:
        """How many times the sessions of these periods have `enough` of a measure."""
        during = " OR ".join(between(*span, "end") for span in _merged(self.spans))
        sql = f"SELECT sum({measure}) AS n FROM sessions_data WHERE {self.scope.on_server}"
        return int(self.scope.rows(self.store, f"{sql} AND ({during})")[0]["n"]) // enough

    def sample_people(self) -> None:
        if (one_in := self.one_in("1", SESSIONS)) > 1:
            self.store.tell(f"a fixed sample of one person in {one_in:,}")
            self.sampled = f"modulo(xxHash64(person), {one_in}) = 0"
            theirs = f"SELECT server, player FROM identities_data WHERE {self.sampled}"
            self._whose = f"(server, player) IN ({theirs})"

    def sample_players(self, one_in: int) -> None:
        """Far quicker over many events than a sample of people."""
        self._whose = self.store.sample_players(one_in)

    def placed(self, rows: str) -> str:
        """Repeats rows that have `tags` for both periods of their platform, whatever their time.

        It adds `platform`, `after`, `on_build`, and the period's `opens`, `closes` and `past`.
        """
        return f"""
            WITH 2 * platform + after - 1 AS period
            SELECT * EXCEPT tags, indexOf(%(platforms)s, tags[%(platform_tag)s]) AS platform, after,
                tags[%(build_tag)s] = arrayElement(%(builds)s, period) AS on_build,
                toInt64(arrayElement(%(opens)s, period)) AS opens,
                toInt64(arrayElement(%(closes)s, period)) AS closes,
                toInt64(arrayElement(%(pasts)s, platform)) AS past
            FROM ({rows}) ARRAY JOIN [0, 1] AS after WHERE platform > 0
        """

    def with_who(self, rows: str) -> str:
        return f"SELECT *, {SOMEONE} AS who FROM ({with_person(rows)}) WHERE {self.sampled}"

    @property
    def whose(self) -> str:
        return f"{self.scope.on_server} AND {self._whose}"

    @property
    def sessions(self) -> str:
        """Those of the periods and their past, with `began` and `ended` in milliseconds."""
        since = min(since for since, _ in self.spans) - max(pair.past for pair in self.pairs)
        played = f"""
            SELECT server, player, owner, tags, open, seconds, successes, failures,
                toUnixTimestamp64Milli(start) AS began, toUnixTimestamp64Milli(end) AS ended
            FROM sessions WHERE {self.whose} AND {self.scope.tagged()}
                AND ended >= {since} AND began < {max(until for _, until in self.spans)}
        """
        return self.placed(self.with_who(played))

    def events(self, columns: str, wanted: str, *, rare: bool = False) -> str:
        """Those of the periods, with `at` in milliseconds."""
        names = ["build_tag", "platform_tag", *(f"tag{at}" for at in range(len(self.scope.tags)))]
        bound = [f"%({name})s" for name in names]
        found = events_in(_merged(self.spans), columns, wanted, self.whose, bound, rare=rare)
        timed = f"""
            SELECT *, toUnixTimestamp64Milli(ts) AS at FROM ({found}) WHERE {self.scope.tagged()}
        """
        return (
            f"SELECT * FROM ({self.placed(self.with_who(timed))}) WHERE at >= opens AND at < closes"
        )

    def with_habit(self, rows: str, habit: str) -> str:
        """Adds `habit`: an aggregate of the person's sessions before the period, or else NULL."""
        return f"""
            SELECT * FROM ({rows}) AS during LEFT JOIN (
                SELECT who, platform, after, toNullable({habit}) AS habit FROM ({self.sessions})
                WHERE ended >= opens - past AND ended < opens GROUP BY who, platform, after
            ) AS earlier USING (who, platform, after)
        """

    def read(self, rows: str, strata: str, *more: str, **params: Any) -> list[Any]:
        """The columns `who`, `after`, `on_build`, a number for the `strata`, and `more`."""
        like = f"xxHash32(toString((platform, {strata})))"
        columns = ["bitShiftRight(xxHash64(who), 12)", "after", "toUInt8(on_build)", like, *more]
        lists = (f"groupArray({column}) AS list{at}" for at, column in enumerate(columns))
        (row,) = self.scope.rows(
            self.store,
            f"SELECT {', '.join(lists)} FROM ({rows})",
            platforms=[pair.platform for pair in self.pairs],
            pasts=[pair.past for pair in self.pairs],
            builds=[period.build for period in self.periods],
            opens=[period.since for period in self.periods],
            closes=[period.until for period in self.periods],
            **tag_names(self.scope) | params,
        )
        return list(row.values())

    def answer(self, rows: list[Comparison], note: str | None = None) -> Compared:
        def describe(pair: Pair) -> Periods:
            build, *times = pair.before
            before = (build, *map(to_text, times)) if pair.match else (None, None, None)
            since, until = to_text(pair.after.since), to_text(pair.after.until)
            return Periods(pair.platform, since, until, before[0], before[1], before[2], pair.match)

        return Compared(self.build, [describe(pair) for pair in self.pairs], rows, note)


def numbers(*lists: list[Any]) -> list[Column]:
    return [np.array(values, float) for values in lists]


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for since, until in sorted(spans):
        if merged and since <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(until, merged[-1][1]))
        else:
            merged.append((since, until))
    return merged
