"""Making and storing fits, and telling what they found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import get_args

from playpulse.reports.game import describe_game
from playpulse.segments.archetypes import Comparison, compare, curves_to_fit, fit_archetypes
from playpulse.segments.fits import TooLittleData, newest_fit, save_fit
from playpulse.segments.level_clusters import MOST_CLUSTERS, fit_level_clusters
from playpulse.tabular import table_lines
from schemas.settings.segments import ClusterSettings
from schemas.tables.segments import ArchetypeRow, CurveMethod, LevelClusterRow
from sinks.store import Store

CURVE_METHODS: tuple[CurveMethod, ...] = get_args(CurveMethod)
METHODS = ("xmeans", *CURVE_METHODS)


@dataclass
class Fits:
    clusters: list[LevelClusterRow] = field(default_factory=list)
    archetypes: dict[str, list[ArchetypeRow]] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    """Why the store could not support a fit that was asked for."""


def refit(
    store: Store, settings: ClusterSettings, methods: Sequence[str] = METHODS, k: int | None = None
) -> Fits:
    """Fit by each method, in place of its previous fit. `k` is the most clusters or curves."""
    fits = Fits()
    if "xmeans" in methods:
        try:
            previous = newest_fit(store, LevelClusterRow)
            fits.clusters = fit_level_clusters(store, settings, k or MOST_CLUSTERS, previous)
            save_fit(store, fits.clusters)
        except TooLittleData as why:
            fits.skipped.append(str(why))
    if chosen := [method for method in CURVE_METHODS if method in methods]:
        try:
            frame, curves = curves_to_fit(store, describe_game(store), settings.align)
        except TooLittleData as why:
            fits.skipped.append(str(why))
            return fits
        for method in chosen:
            before = newest_fit(store, ArchetypeRow, method=method)
            fit = fit_archetypes(frame, curves, method, k or settings.archetypes, before)
            save_fit(store, fit, method=method)
            fits.archetypes[method] = fit
    return fits


def fit_lines(fits: Fits) -> Iterator[str]:
    if fits.clusters:
        yield f"Clusters by level (xmeans, variables: {fits.clusters[0].variables})"
        rows = [[_levels(row), row.name, row.stays, row.description] for row in fits.clusters]
        yield from table_lines(["levels", "name", "stays", "description"], rows)
        yield ""
    compared = {method: compare(fit) for method, fit in fits.archetypes.items()}
    for method, fit in fits.archetypes.items():
        measure = "Levelling curves" if fit[0].measure == "level" else "Daily play time"
        days = "calendar days" if fit[0].align == "calendar" else "days since first seen"
        yield f"{measure} over {len(fit[0].curve):,} {days} ({method})"
        columns = ["name", "players", "possible", "description"]
        columns += ["server", "player"] if method == "sivm" else []
        yield from table_lines(columns, [[getattr(row, name) for name in columns] for row in fit])
        if fault := compared[method].poor:
            yield f"This fit is poor: {fault}."
        yield ""
    if compared:
        columns = [name for name in Comparison.__struct_fields__ if name != "poor"]
        rows = [[getattr(row, name) for name in columns] for row in compared.values()]
        yield from table_lines(columns, rows, "-")


def _levels(row: LevelClusterRow) -> str:
    alone = row.first_level == row.last_level
    return str(row.first_level) if alone else f"{row.first_level}-{row.last_level}"
