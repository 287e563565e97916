"""What is remembered about one player. NaN stands for a forecast that could not be made."""

from dataclasses import dataclass, field

from mypy_extensions import mypyc_attr

from processors.saving import Saved
from schemas.tables.forecasts import Metric, XpSource


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Forecast(Saved):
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


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Track(Saved):
    """One index of one player, at their last complete levels that have it, the newest first."""

    levels: list[int] = field(default_factory=list)
    variables: list[float] = field(default_factory=list)
    """For each of those levels the index, then its `TRAITS`."""
    forecast: Forecast | None = None


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class ForecastState(Saved):
    level: int = 0
    """The level that all of this is about."""
    at: int = 0
    entered_step: int = 0
    tracks: dict[Metric, Track] = field(default_factory=dict)
    last_millis: int = 0
    last_xp: float = 0.0
    """The play time and XP of their last complete level."""
    xp_required: float | None = None
    xp_source: XpSource | None = None
