"""Fitting basis curves, comparing the methods, and placing a player in a fit."""

from itertools import combinations
from typing import Annotated

import msgspec
import numpy as np

from playpulse.reports.game import Game
from playpulse.segments.arrays import Array, squared_distances
from playpulse.segments.curves import Curves, Frame, Key, choose_frame, read_curves
from playpulse.segments.factors import Basis, factorise
from playpulse.segments.fits import TooLittleData, fitting_time, inherit_names
from schemas.fields import doc
from schemas.settings.segments import Alignment
from schemas.tables.segments import FORMAT, ArchetypeRow, CurveMethod, Measure
from sinks.store import Store

LEAST_PLAYERS = 10
LEAST_DAYS = 3
_ROUNDING = 1e-4


class Comparison(msgspec.Struct):
    method: CurveMethod
    curves: int
    error: Annotated[float, doc("Root mean square, per player and day")]
    separation: Annotated[float | None, doc("The mean over pairs of curves of their RMS distance")]
    shape_separation: Annotated[float | None, doc("The same with each curve's mean taken out")]
    possible: Annotated[int, doc("How many of the curves a player could have")]
    sizes: Annotated[list[int], doc("The players for whom each curve weighs most, largest first")]


class Mix(msgspec.Struct):
    curve: Annotated[list[float], doc("Their own, for the fit's days that they have had")]
    weights: Annotated[dict[str, float], doc("By the basis curves' names")]


def curves_to_fit(store: Store, game: Game, align: Alignment) -> tuple[Frame, Curves]:
    frame = choose_frame(store, game, align)
    curves = read_curves(store, game, frame)
    if not (whole := curves.known == frame.days).all():
        players = [key for key, kept in zip(curves.players, whole, strict=True) if kept]
        curves = Curves(players, curves.values[whole], curves.known[whole])
    if len(curves.players) < LEAST_PLAYERS or frame.days < LEAST_DAYS:
        raise TooLittleData(
            f"curves need {LEAST_PLAYERS} players and {LEAST_DAYS} days, and the store gives "
            f"{len(curves.players):,} and {frame.days:,}: add more of the log"
        )
    if not np.ptp(curves.values, axis=0).any():
        raise TooLittleData(
            "all players have the same curve: send `level`, or activity with `start` or `duration`"
        )
    return frame, curves


def fit_archetypes(
    frame: Frame, curves: Curves, method: CurveMethod, k: int, previous: list[ArchetypeRow]
) -> list[ArchetypeRow]:
    basis = factorise(curves.values, method, k)
    mixes = basis.mixes(curves.values)
    sizes = np.bincount(abs(mixes).argmax(axis=1), minlength=len(basis.curves))
    error, fitted = basis.error(curves.values, mixes), fitting_time(previous)
    order = np.argsort(-sizes, kind="stable")
    rows = []
    for at, name in zip(order, _names(frame, basis.curves[order], previous), strict=True):
        server, player = curves.players[basis.rows[at]] if basis.rows else (None, None)
        curve = basis.curves[at]
        rows.append(
            ArchetypeRow(
                fitted=fitted,
                format=FORMAT,
                name=name,
                description=_describe(curve, frame.measure, method),
                method=method,
                measure=frame.measure,
                align=frame.align,
                first_day=frame.first_day,
                curve=curve.tolist(),
                origin=basis.origin.tolist() if method == "pca" else [],
                possible=is_possible(curve, frame.measure),
                players=int(sizes[at]),
                error=error,
                server=server,
                player=player,
            )
        )
    return sorted(rows, key=lambda row: row.name)


def is_possible(curve: Array, measure: Measure) -> bool:
    """Levels never fall, a day has 24 hours, and neither is negative."""
    slack = _ROUNDING * abs(curve).max()
    excess = curve - 24 if measure == "hours" else np.maximum.accumulate(curve) - curve
    return bool(curve.min() >= -slack and excess.max() <= slack)


def compare(fit: list[ArchetypeRow]) -> Comparison:
    curves = np.array([row.curve for row in fit])
    return Comparison(
        method=fit[0].method,
        curves=len(fit),
        error=fit[0].error,
        separation=_separation(curves),
        shape_separation=_separation(curves - curves.mean(axis=1, keepdims=True)),
        possible=sum(row.possible for row in fit),
        sizes=sorted((row.players for row in fit), reverse=True),
    )


def place_curve(store: Store, game: Game, fit: list[ArchetypeRow], key: Key) -> Mix | None:
    """A player's mix, whether or not they were fitted. A newcomer's is from their days so far."""
    first = fit[0]
    frame = Frame(first.measure, first.align, first.first_day, len(first.curve))
    curves = read_curves(store, game, frame, key)
    if not curves.players or (days := int(curves.known[0])) < 1:
        return None
    origin = np.array(first.origin[:days] or [0.0] * days)
    basis = Basis(first.method, np.array([row.curve[:days] for row in fit]), origin)
    (mix,) = basis.mixes(curves.values[:, :days]).tolist()
    weights = {row.name: weight for row, weight in zip(fit, mix, strict=True)}
    return Mix(curves.values[0, :days].tolist(), weights)


def _separation(curves: Array) -> float | None:
    distances = [np.sqrt(np.mean((one - other) ** 2)) for one, other in combinations(curves, 2)]
    return float(np.mean(distances)) if distances else None


def _names(frame: Frame, curves: Array, previous: list[ArchetypeRow]) -> list[str]:
    """Curves are paired with the previous fit's over the days that both cover."""
    for old in previous[:1]:
        first = max(frame.first_day, old.first_day)
        days = min(frame.first_day + frame.days, old.first_day + len(old.curve)) - first
        if (old.measure, old.align) == (frame.measure, frame.align) and days > 0:
            before = np.array([row.curve[first - old.first_day :][:days] for row in previous])
            distances = squared_distances(curves[:, first - frame.first_day :][:, :days], before)
            return inherit_names(distances, [row.name for row in previous])
    return inherit_names(np.zeros((len(curves), 0)), [])


def _describe(curve: Array, measure: Measure, method: CurveMethod) -> str:
    if method in ("nmf", "pca"):
        peak = int(abs(curve).argmax())
        unit = "levels" if measure == "level" else "hours"
        return f"adds up to {curve[peak]:,.1f} {unit}, on day {peak + 1:,}"
    if measure == "hours":
        return f"{curve.mean():.1f} hours a day, and most on day {curve.argmax() + 1:,}"
    if round(curve[0]) == round(curve[-1]):
        return f"stays at level {curve[0]:,.0f}"
    halfway = np.argmax(curve >= (curve[0] + curve[-1]) / 2) + 1
    return f"level {curve[0]:,.0f} to {curve[-1]:,.0f}, halfway by day {halfway:,}"
