"""Clusters of the players at each level, and placing a player in them."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from playpulse.segments.arrays import Array, squared_distances
from playpulse.segments.curves import Key
from playpulse.segments.fits import TooLittleData, fitting_time, inherit_names
from playpulse.segments.variables import TELLING, VARIABLES, describe, variables_of
from schemas.settings.segments import ClusterSettings
from schemas.tables.segments import FORMAT, LevelClusterRow
from sinks.store import Store

MOST_CLUSTERS = 8
MOST_BANDS = 100
STAYS_PER_LEVEL = 2_000
MOST_STAYS = 300_000
SMALLEST_SHARE = 0.05
"""Of its band, for a cluster. Fewer are outliers, which the anomaly scores are for."""
_FARTHEST = 4.0


class Placement(msgspec.Struct):
    level: int
    name: str
    description: str


class Scale(NamedTuple):
    """How a band's variables are standardised. Within it, each may drift with the level."""

    names: list[str]
    first_level: int
    means: Array
    slopes: Array
    deviations: Array

    @classmethod
    def fit(cls, names: list[str], levels: Array, values: Array) -> Self:
        """Leaves out the variables that the log doesn't give, or that don't vary."""
        design = np.column_stack([np.ones(len(levels)), levels - levels[0]])
        kept, figures = [], []
        for name, column in zip(names, _in_logs(names, values).T, strict=True):
            if (known := ~np.isnan(column)).any():
                line = np.linalg.lstsq(design[known], column[known])[0]
                if (deviation := (column - design @ line)[known].std()) > 1e-9:
                    kept.append(name)
                    figures.append([*line, deviation])
        return cls(kept, int(levels[0]), *np.array(figures).reshape(-1, 3).T)

    @classmethod
    def of(cls, row: LevelClusterRow) -> Self:
        names = list(row.means)
        parts = (_vector(part, names) for part in (row.means, row.slopes, row.deviations))
        return cls(names, row.first_level, *parts)

    def standardise(self, levels: Array, values: Array) -> Array:
        """What is unknown stands at the mean, and nothing far enough out to sway a centre."""
        usual = self.means + np.outer(levels - self.first_level, self.slopes)
        scores = np.nan_to_num((_in_logs(self.names, values) - usual) / self.deviations)
        return np.asarray(np.clip(scores, -_FARTHEST, _FARTHEST))


def fit_level_clusters(
    store: Store, settings: ClusterSettings, most: int, previous: list[LevelClusterRow]
) -> list[LevelClusterRow]:
    names = variables_of(settings.variables)
    newest = f"ORDER BY end DESC, server, player LIMIT {STAYS_PER_LEVEL} BY level"
    levels, values = _stays(store, names, f"{newest} LIMIT {MOST_STAYS}")
    if len(levels) < settings.players:
        raise TooLittleData(
            f"clusters need {settings.players:,} levels that players have finished or played long "
            f"at, with play time, and the store has {len(levels):,}: send tasks with `level`, or "
            "lower clusters.players"
        )
    shared = {"fitted": fitting_time(previous), "format": FORMAT, "variables": settings.variables}
    rows = [
        LevelClusterRow(**shared, **fields)  # type: ignore[arg-type]
        for band in _bands(levels, max(settings.players, len(levels) // MOST_BANDS))
        for fields in _cluster_band(names, levels[band], values[band], most, previous)
    ]
    if not rows:
        raise TooLittleData(f"players don't differ in any of {', '.join(names)}: send more fields")
    return sorted(rows, key=lambda row: (row.first_level, row.name))


def place_levels(store: Store, fit: list[LevelClusterRow], key: Key) -> list[Placement]:
    """The nearest cluster at each of a player's 100 highest levels."""
    names = list(VARIABLES)
    own = "AND server = %(server)s AND player = %(player)s ORDER BY level DESC LIMIT 100"
    placements = []
    for level, values in zip(*_stays(store, names, own, server=key[0], player=key[1]), strict=True):
        band = _band_at(fit, level)
        scale = Scale.of(band[0])
        own_values = values[None, [names.index(name) for name in scale.names]]
        point = scale.standardise(np.array([min(level, band[0].last_level)]), own_values)
        centres = np.array([_vector(row.centre, scale.names) for row in band])
        nearest = band[((centres - point) ** 2 @ _vector(band[0].weights, scale.names)).argmin()]
        placements.append(Placement(int(level), nearest.name, nearest.description))
    return placements


def _cluster_band(
    names: list[str], levels: Array, values: Array, most: int, previous: list[LevelClusterRow]
) -> Iterator[dict[str, Any]]:
    # scikit-learn takes seconds to import, and placing a player has no need of it.
    from playpulse.segments.xmeans import xmeans

    scale = Scale.fit(names, levels, values)
    if not scale.names:
        return
    values = values[:, [names.index(name) for name in scale.names]]
    scores = scale.standardise(levels, values)
    centred = scores - scores.mean(axis=0)
    weights = abs(np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1])
    points = scores * np.sqrt(weights)
    smallest = max(round(SMALLEST_SHARE * len(points)), 2)
    labels = squared_distances(points, xmeans(points, most, smallest)).argmin(axis=1)
    clusters = sorted((labels == label for label in np.unique(labels)), key=lambda c: -c.sum())
    centres = np.array([scores[members].mean(axis=0) for members in clusters])

    def named(numbers: Array) -> dict[str, float]:
        return dict(zip(scale.names, numbers.tolist(), strict=True))

    before = _band_at(previous, np.median(levels)) if previous else []
    old = np.array([_vector(row.centre, scale.names) for row in before]).reshape(-1, len(weights))
    distances = ((centres[:, None] - old) ** 2).sum(axis=2)
    letters = inherit_names(distances, [row.name for row in before])
    for members, centre, letter in zip(clusters, centres, letters, strict=True):
        medians = {
            name: float(np.nanmedian(column))
            for name, column in zip(scale.names, values[members].T, strict=True)
            if not np.isnan(column).all()
        }
        yield {
            "name": letter,
            "description": describe(named(centre), medians),
            "first_level": scale.first_level,
            "last_level": int(levels[-1]),
            "stays": int(members.sum()),
            "medians": medians,
            "centre": named(centre),
            "means": named(scale.means),
            "slopes": named(scale.slopes),
            "deviations": named(scale.deviations),
            "weights": named(weights),
        }


def _stays(store: Store, names: list[str], choice: str, **params: str) -> tuple[Array, Array]:
    """The levels, lowest first, and the variables of the chosen rows. Unknown is NaN."""
    columns = ", ".join(VARIABLES[name].sql for name in names)
    rows = store.query(f"SELECT level, {columns} FROM levels WHERE {TELLING} {choice}", params).rows
    table = np.array(rows, float).reshape(-1, len(names) + 1)
    table = table[table[:, 0].argsort(kind="stable")]
    return table[:, 0], table[:, 1:]


def _bands(levels: Array, size: int) -> Iterator[slice]:
    """Runs of whole levels, each of at least `size` stays."""
    start = 0
    while start < len(levels):
        end = int(np.searchsorted(levels, levels[start + size - 1], side="right"))
        end = end if len(levels) - end >= size else len(levels)
        yield slice(start, end)
        start = end


def _band_at(fit: list[LevelClusterRow], level: float) -> list[LevelClusterRow]:
    """The clusters of the band that holds this level, or of the nearest."""
    nearest = min(fit, key=lambda row: max(row.first_level - level, level - row.last_level))
    return [row for row in fit if row.first_level == nearest.first_level]


def _in_logs(names: list[str], values: Array) -> Array:
    rates = [VARIABLES[name].is_rate for name in names]
    return np.where(rates, np.log(np.where(values > 0, values, np.nan)), values)


def _vector(numbers: dict[str, float], names: list[str]) -> Array:
    return np.array([numbers.get(name, 0.0) for name in names])
