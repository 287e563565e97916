"""The five factorisations of Dura Online's levelling curves, as a table and a picture.

python -m benchmarks.archetypes FOLDER_OF_REAL_LOGS
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from matplotlib.figure import Figure

from benchmarks.runs import show, switched_off
from playpulse.reports.game import describe_game
from playpulse.segments.archetypes import compare, curves_to_fit, fit_archetypes
from playpulse.segments.curves import Curves, Frame
from playpulse.segments.refit import CURVE_METHODS
from schemas.tables.segments import ArchetypeRow
from sinks.store import open_store

ROOT = Path(__file__).parent.parent
PICTURE = ROOT / "docs" / "images" / "archetypes.png"
TITLES = {"sivm": "SIVM", "kmeans": "k-means", "cmeans": "c-means", "nmf": "NMF", "pca": "PCA"}
K = 8
ABSURD_LEVEL = 1_000


def dura_curves(folder: Path) -> tuple[Frame, Curves]:
    with TemporaryDirectory() as temporary:
        location = f"{temporary}/store"
        replay = ["replay", folder / "dura-levels.csv.gz", "--store", location]
        replay += ["--mapping", ROOT / "examples" / "mappings" / "dura-levels.toml"]
        replay += [f"--set={assignment}" for assignment in switched_off(but=())]
        subprocess.run([sys.executable, "-m", "playpulse", *replay], check=True, stdout=sys.stderr)
        with open_store(location) as store:
            return curves_to_fit(store, describe_game(store), "calendar")


def fit_all(frame: Frame, curves: Curves) -> list[list[ArchetypeRow]]:
    fits = [fit_archetypes(frame, curves, method, K, []) for method in CURVE_METHODS]
    title = f"Real: {len(curves.players)} characters over {frame.days} days"
    show(title, [msgspec.structs.asdict(compare(fit)) for fit in fits])
    return fits


def draw(fits: list[list[ArchetypeRow]]) -> None:
    figure = Figure(figsize=(14, 8), layout="constrained")
    for fit, plots in zip(fits, figure.subplots(len(fits), K, sharex=True), strict=True):
        plots[0].set_ylabel(TITLES[fit[0].method], fontsize=12, fontweight="bold")
        for row, plot in zip(fit, plots, strict=True):
            plot.plot(row.curve, color="#5b5fea" if row.possible else "#e5567a", linewidth=1.4)
            plot.set_title(f"{row.name}: {row.players} players", fontsize=9, loc="left")
            plot.tick_params(labelsize=8)
            plot.spines[["top", "right"]].set_visible(False)
            if row.method not in ("nmf", "pca"):
                plot.set_ylim(0, 1.1 * max(row.curve))
    figure.supxlabel("Level by day. Blue: a curve that a player could have. Red: not.", fontsize=11)
    figure.savefig(PICTURE, dpi=90)


def main(folder: str) -> None:
    frame, curves = dura_curves(Path(folder))
    fit_all(frame, curves)
    sane = np.flatnonzero(curves.values.max(axis=1) < ABSURD_LEVEL)
    players = [curves.players[row] for row in sane]
    draw(fit_all(frame, Curves(players, curves.values[sane], curves.known[sane])))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
