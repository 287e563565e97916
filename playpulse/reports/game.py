"""What every report must know of a store: its servers, its day and its present."""

from collections.abc import Mapping

import msgspec

from processors.calendar import Calendar
from processors.world import WITNESSES
from schemas.settings.churn import ChurnSettings
from schemas.settings.game import DaySettings, MoneySettings
from schemas.time import DAY
from sinks.store import Store


class Game(msgspec.Struct, frozen=True):
    servers: list[str]
    began: int
    """The start of the first activity. Like `now`, it is 0 in an empty store."""
    now: int
    """The newest event's time, which is the present for every report."""
    day: DaySettings
    horizon_days: int
    currency: str
    shards: int = 1
    """Into how many parts each world is split by player."""

    @property
    def calendar(self) -> Calendar:
        return Calendar(self.day)

    @property
    def today(self) -> int:
        return self.calendar.day(self.now)


def describe_game(store: Store, day: Mapping[str, str] | None = None) -> Game:
    """`day` holds the fields of the day boundary that replace the engine's."""
    worlds = store.query("SELECT server, settings FROM analysis_settings ORDER BY server").rows
    engine = msgspec.json.decode(worlds[0][1]) if worlds else {}
    ((began, players),) = store.query(
        "SELECT toUnixTimestamp64Milli(min(first_seen)), count() FROM players"
    ).rows
    now = _newest(store, min(players, WITNESSES))
    return Game(
        servers=[server for server, _ in worlds],
        began=min(began or now, now),
        now=now,
        day=DaySettings(**engine.get("day", {}) | dict(day or {})),
        horizon_days=engine.get("churn", {}).get("horizon_days", ChurnSettings().horizon_days),
        currency=engine.get("money", {}).get("currency", MoneySettings().currency).upper(),
        shards=count_shards(store),
    )


def count_shards(store: Store) -> int:
    return int(store.query("SELECT greatest(max(shards), 1) FROM analysis_settings").rows[0][0])


def moment(name: str) -> str:
    """SQL for the time that a parameter gives in milliseconds."""
    return f"fromUnixTimestamp64Milli(toInt64(%({name})s), 'UTC')"


def _newest(store: Store, witnesses: int) -> int:
    """Passes over the events of a device or two whose clocks are days ahead of the rest."""
    # Repeated rows change none of these answers, and the table is far quicker than its view.
    latest = "SELECT toUnixTimestamp64Milli(max(ts)) FROM events_data"
    newest: int = store.query(latest).rows[0][0]
    for _ in range(witnesses - 1):
        params = {"since": newest - DAY, "until": newest, "enough": witnesses}
        last_day = f"FROM events_data WHERE ts BETWEEN {moment('since')} AND {moment('until')}"
        seen = store.query(f"SELECT DISTINCT player {last_day} LIMIT %(enough)s", params).rows
        if len(seen) >= witnesses:
            break
        ((first,),) = store.query(f"SELECT toUnixTimestamp64Milli(min(ts)) {last_day}", params).rows
        ((before,),) = store.query(f"{latest} WHERE ts < {moment('since')}", params).rows
        if not before or first - before <= DAY:
            break
        newest = before
    return newest
