"""What is remembered about one player. NaN stands for a forecast that could not be made."""

import msgspec

from schemas.tables.forecasts import Metric, XpSource


class Forecast(msgspec.Struct, gc=False, array_like=True):
    """All that was expected of a player on entering a level."""

    level: int
    candidates: tuple[float, ...]
    """In the order of `CANDIDATES`."""
    footing: str
    """Which blend `best` came from."""
    best: float
    low: float
    high: float
    slumped: bool = False


class Track(msgspec.Struct, gc=False, omit_defaults=True):
    """One index of one player, at their last complete levels that have it, the newest first."""

    levels: list[int] = []
    variables: list[float] = []
    """For each of those levels the index, then its `TRAITS`."""
    forecast: Forecast | None = None


class ForecastState(msgspec.Struct, gc=False, omit_defaults=True):
    level: int = 0
    """The level that all of this is about."""
    at: int = 0
    entered_step: int = 0
    tracks: dict[Metric, Track] = {}
    last_millis: int = 0
    last_xp: float = 0.0
    """The play time and XP of their last complete level."""
    xp_required: float | None = None
    xp_source: XpSource | None = None
