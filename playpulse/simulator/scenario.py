"""What to simulate."""

from datetime import UTC, datetime

import msgspec

from schemas.errors import SettingsError
from schemas.event_parser import YEAR_2000
from schemas.time import DAY, to_millis

LIMITS = {"players": 1_000_000, "days": 3_650, "servers": 1_000}


class Scenario(msgspec.Struct, frozen=True):
    """The same scenario always gives the same events, all within `days` of `start`."""

    players: int = 1_000
    days: int = 45
    seed: int = 1
    servers: int = 1
    start: datetime = datetime(2026, 1, 5, tzinfo=UTC)
    bots: int = 0

    def __post_init__(self) -> None:
        for name, limit in LIMITS.items():
            if not 1 <= (value := getattr(self, name)) <= limit:
                raise SettingsError(f"{name} is {value}; give a number from 1 to {limit:,}")
        if not 0 <= self.bots <= self.players:
            raise SettingsError(
                f"bots is {self.bots}; give a number from 0 to that of players, {self.players:,}"
            )
        if self.servers > self.players:
            raise SettingsError(
                f"{self.servers} servers need at least as many players, not {self.players}"
            )
        if self.start.tzinfo is None:
            raise SettingsError(f"start {self.start} has no time zone; give it one, such as UTC")
        if self.start_ms < YEAR_2000:
            raise SettingsError(f"start is {self.start.date()}; give a date in 2000 or later")

    @property
    def start_ms(self) -> int:
        return to_millis(self.start)

    @property
    def end_ms(self) -> int:
        return self.start_ms + self.days * DAY
