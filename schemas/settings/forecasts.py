"""Settings of next-level forecasts, the level curve and difficulty walls."""

from typing import Annotated, Literal

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Count, NonNegative, Positive, Section, Share

Few = Annotated[int, Meta(ge=1, le=10)]
Pool = Annotated[int, Meta(ge=1, le=1_000)]


class ForecastSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
    history: Annotated[Few, doc("How many complete levels a forecast is made from")] = 3
    weights: Annotated[
        Literal["decaying", "even"],
        doc("How those levels count. `decaying` is 0.5, 0.25, 0.25, the newest first"),
    ] = "decaying"
    per_class: Annotated[
        bool, doc("Whether means, regressions and neighbours are kept apart for each class")
    ] = False
    neighbors: Annotated[Pool, doc("How many neighbours a forecast is made from")] = 6
    pool: Annotated[Pool, doc("Neighbours are sought among this many newest finishers")] = 200
    min_examples: Annotated[
        Count, doc("Examples needed for a level's mean, and for each term of its regression")
    ] = 5
    outlier_deviations: Annotated[
        Positive,
        doc(
            "An efficiency this many standard deviations from its level's, in log scale, and off "
            "by a factor of two or more, is scored but not learnt"
        ),
    ] = 4
    slump_margin: Annotated[
        NonNegative,
        doc("A slump is below `low` by this share of the distance from `low` to the forecast"),
    ] = 0.5
    max_levels: Annotated[
        Count,
        doc("Levels (per class, if apart) that are remembered. The least recently finished go"),
    ] = 2_000
    xp_table: Annotated[
        dict[str, Positive],
        doc("For each level, the XP that leads out of it. Else the median earned there is used"),
    ] = {}
    curve_tolerance: Annotated[
        Positive, doc("The audit flags a level whose time is off by a factor of 1 plus this")
    ] = 0.2

    def __post_init__(self) -> None:
        if self.neighbors > self.pool:
            raise ValueError(f"neighbors is {self.neighbors}, more than the pool of {self.pool}")
        for level in self.xp_table:
            if not (level.isascii() and level.isdigit() and len(level) <= 10):
                raise ValueError(f"xp_table has the key {level!r:.40}; give levels, as in 12 = 900")

    @property
    def required_xp(self) -> dict[int, float]:
        return {int(level): xp for level, xp in self.xp_table.items()}


class WallSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
    by_task: Annotated[
        bool, doc("Also look for walls among tasks, in a game whose tasks are stages in a row")
    ] = False
    players: Annotated[Pool, doc("A place is judged by this many of its newest players")] = 100
    min_players: Annotated[Pool, doc("A place with fewer players is not judged")] = 10
    reach: Annotated[Few, doc("A place is compared with this many on each side of it")] = 3
    min_gap: Annotated[Share, doc("A wall's success is at least this far below theirs")] = 0.05
    min_odds: Annotated[
        Positive, doc("The odds of failing at a wall are at least this many times theirs")
    ] = 2
    max_places: Annotated[
        Count, doc("Levels, and tasks, that are remembered. The least recently played go")
    ] = 5_000

    def __post_init__(self) -> None:
        if self.min_players > self.players:
            raise ValueError(f"min_players is {self.min_players}, more than {self.players} players")
