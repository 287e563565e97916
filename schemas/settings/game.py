"""Settings that describe the game: its ids, its day, its money and its sessions."""

from datetime import date, time
from typing import Annotated
from zoneinfo import available_timezones

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Count, Positive, Section

MAX_DATED_RATES = 20_000
"""The settings are logged as one Kafka record."""


class EventSettings(Section, frozen=True):
    placeholder_players: Annotated[
        tuple[str, ...],
        doc(
            "Ids that many devices share, in any letter case; their events are dead letters. "
            "`0` stands for every id of only zeros and dashes"
        ),
    ] = ("guest", "0", "null", "none", "undefined", "unknown", "anonymous")
    combat_kinds: Annotated[
        tuple[str, ...], doc("The kinds of task that are fights. A task with no `kind` is one too")
    ] = ("kill", "pvp", "match", "raid", "boss")
    max_hold_hours: Annotated[
        float,
        Meta(ge=0, le=12),
        doc("The longest that a server holds its timers back for clients that upload late"),
    ] = 2
    max_servers: Annotated[Count, doc("Distinct servers in one replay or partition")] = 20_000
    max_tasks: Annotated[Count, doc("Distinct `task` values on a server")] = 1_000_000
    max_kinds: Annotated[Count, doc("Distinct `kind` values on a server")] = 2_000
    max_tags: Annotated[
        Count, doc("Distinct names in `tags`, `counts` and `motivations` on a server")
    ] = 2_000


class DaySettings(Section, frozen=True):
    timezone: Annotated[str, doc("The zone of every daily figure, such as `Asia/Shanghai`")] = "UTC"
    starts_at: Annotated[str, doc("The local time at which a new day begins")] = "00:00"

    def __post_init__(self) -> None:
        if self.timezone != "UTC" and self.timezone not in available_timezones():
            raise ValueError(f"timezone {self.timezone!r} is no IANA name, such as Asia/Shanghai")
        try:
            time.fromisoformat(self.starts_at.zfill(5))
        except ValueError:
            raise ValueError(f"starts_at {self.starts_at!r} is no time, such as 06:00") from None

    @property
    def start_minute(self) -> int:
        start = time.fromisoformat(self.starts_at.zfill(5))
        return start.hour * 60 + start.minute


class MoneySettings(Section, frozen=True):
    currency: Annotated[str, doc("The currency that sums are reported in")] = "USD"
    rates: Annotated[
        dict[str, Positive],
        doc("What one unit of another currency is worth. One with no rate is counted apart"),
    ] = {}
    dated_rates: Annotated[
        dict[str, dict[date, Positive]],
        doc("The same for each currency from each date on, in UTC. They come before `rates`"),
    ] = {}
    rates_table: Annotated[str, doc("A [file](../data/money.md#rates-by-date) of such rates")] = ""
    rates_per: Annotated[
        str, doc("If that file gives the units that one of some currency buys: that currency")
    ] = ""

    def __post_init__(self) -> None:
        if sum(map(len, self.dated_rates.values())) > MAX_DATED_RATES:
            raise ValueError(f"dated_rates has over {MAX_DATED_RATES:,} rates, the limit")


class SessionSettings(Section, frozen=True):
    idle_minutes: Annotated[Positive, doc("A longer pause ends a session")] = 30
    max_span_hours: Annotated[
        Positive,
        doc("One event's span is cut to this length, and a `login` waits as long for its `logout`"),
    ] = 12
