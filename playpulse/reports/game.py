"""What every report must know of a store: its servers, its day and its present."""

from collections.abc import Mapping

import msgspec

from processors.runtime.arrivals import first_day, last_day
from processors.runtime.bulk import CROWD
from processors.runtime.calendar import Calendar
from schemas.settings.churn import ChurnSettings
from schemas.settings.game import DaySettings, MoneySettings, SessionSettings
from schemas.settings.patch_watch import PatchWatchSettings
from schemas.tables.retention import Expiry
from schemas.time import DAY, MINUTE, SECOND
from sinks.horizons import NOTHING_EXPIRED, Expired, read_expired
from sinks.store import Store

_ARRIVALS = f"""
    SELECT intDiv(at, {DAY}) AS day, count(), min(at) FROM (
        SELECT toUnixTimestamp64Milli(least(first_seen, first_event)) AS at FROM players_data FINAL
    ) WHERE at IS NOT NULL GROUP BY day
"""
PRESENT = """(SELECT * FROM clocks
    WHERE newest <= (SELECT max(newest) FROM clocks WHERE server = '') + INTERVAL 1 DAY)"""
"""The clocks that tell the present. The game's moves by the minute, and servers' give the rest."""
_DAYS = f"""
    SELECT intDiv(toUnixTimestamp64Milli(ts), {DAY}) AS day, toUnixTimestamp64Milli(max(ts)),
        groupUniqArray({CROWD})(player)
    FROM events_data WHERE type != 'erase' GROUP BY day
"""


class Game(msgspec.Struct, frozen=True):
    servers: list[str]
    began: int
    """When the bulk of the log begins. Like `now`, it is 0 in an empty store."""
    now: int
    """The newest event's time, which is the present for every report."""
    day: DaySettings
    horizon_days: int
    currency: str
    shards: int = 1
    """Into how many parts each world is split by player."""
    expired: Expired = NOTHING_EXPIRED
    hold: int = 0
    """For this long after its time, an event may still be on its way."""
    idle: int = 0
    """A pause this long ends a session."""
    build_tag: str = ""
    platform_tag: str = ""

    @property
    def calendar(self) -> Calendar:
        return Calendar(self.day)

    @property
    def today(self) -> int:
        return self.calendar.day(self.now)

    @property
    def first_open_day(self) -> int:
        """The days before it are over, and have all their uploads."""
        return self.calendar.day(max(self.now - self.hold, 0))

    @property
    def absent_since(self) -> int:
        """Whoever has not played since then is gone."""
        return max(self.now - self.horizon_days * DAY, 0)

    def is_longer(self, days: int) -> bool:
        """Whether the log touches more game days than these."""
        return self.today - self.calendar.day(self.began) >= days

    def first_whole_day(self, expiry: Expiry) -> int:
        """The log's first day of which retention has deleted no such rows."""
        calendar = self.calendar
        opening = calendar.day(self.began)
        return max(opening, calendar.day(expiry.before - 1) + 1) if expiry.before else opening


def describe_game(store: Store, day: Mapping[str, str] | None = None) -> Game:
    """`day` holds the fields of the day boundary that replace the engine's."""
    worlds = store.query("SELECT server, settings FROM analysis_settings ORDER BY server").rows
    engine = msgspec.json.decode(worlds[0][1]) if worlds else {}
    present = f"SELECT toUnixTimestamp64Milli(max(newest)), max(hold_seconds) FROM {PRESENT}"
    ((now, hold),) = store.query(present).rows
    arrivals = store.query(_ARRIVALS).rows
    if now and sum(count for _, count, _ in arrivals) < CROWD:
        now = _end_of_small_log(store, now)
    arrivals = [row for row in arrivals if row[2] <= now]
    opening = first_day({day: count for day, count, _ in arrivals}) if arrivals else None
    began = next((first for day, _, first in arrivals if day == opening), now)
    expired, watch = read_expired(store), engine.get("patch_watch", {})
    idle = engine.get("sessions", {}).get("idle_minutes", SessionSettings().idle_minutes)
    return Game(
        servers=[server for server, _ in worlds],
        began=began,
        now=now,
        day=DaySettings(**engine.get("day", {}) | dict(day or {})),
        horizon_days=engine.get("churn", {}).get("horizon_days", ChurnSettings().horizon_days),
        currency=engine.get("money", {}).get("currency", MoneySettings().currency).upper(),
        shards=count_shards(store),
        expired=expired,
        hold=hold * SECOND,
        idle=round(idle * MINUTE),
        build_tag=watch.get("build_tag", PatchWatchSettings().build_tag),
        platform_tag=watch.get("platform_tag", PatchWatchSettings().platform_tag),
    )


def _end_of_small_log(store: Store, clock: int) -> int:
    days = store.query(_DAYS).rows
    last = last_day({day: players for day, _, players in days}, clock // DAY)
    return next((newest for day, newest, _ in days if day == last > clock // DAY), clock)


def count_shards(store: Store) -> int:
    return int(store.query("SELECT greatest(max(shards), 1) FROM analysis_settings").rows[0][0])


def moment(name: str) -> str:
    """SQL for the time that a parameter gives in milliseconds."""
    return f"fromUnixTimestamp64Milli(toInt64(%({name})s), 'UTC')"


def unexpired_players(expiry: Expiry) -> str:
    """SQL that is true of the rows of players who have lost none to retention."""
    if not expiry.before:
        return "true"
    return f"""(server, player) IN (
        SELECT server, player FROM players_data FINAL
        WHERE toUnixTimestamp64Milli(first_seen) >= {expiry.before})"""
