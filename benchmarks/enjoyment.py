"""The fun and quit models beside the majority class: `python -m benchmarks.enjoyment`."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.runs import only, rows_of, show, switched_off
from playpulse.evaluation.enjoyment import report
from playpulse.simulator import Game, Scenario
from schemas.tables.flow import EnjoymentPrediction
from sinks.store import open_store

ROOT = Path(__file__).parent.parent
ANALYSES = ("flow", "enjoyment")


def simulated(scenario: Scenario) -> None:
    lines = Game(scenario, keep_truth=False).lines()
    with TemporaryDirectory() as folder, open_store(folder) as store:
        store.insert(rows_of(lines, only(*ANALYSES), EnjoymentPrediction))
        show("Simulated", report(store)[0].rows)


def outriders(data: Path) -> None:
    logs = [data / "outriders.csv.gz", data / "outriders-survey.csv.gz"]
    if not all(log.exists() for log in logs):
        click.echo("Outriders is skipped: set PLAYPULSE_REAL_DATA to its folder", err=True)
        return
    with TemporaryDirectory() as folder:
        options = [f"--set={assignment}" for assignment in switched_off(ANALYSES)]
        options += ["--mapping", ROOT / "examples/mappings/outriders.toml", "--store", folder]
        replay = [sys.executable, "-m", "playpulse", "replay", *logs, *options]
        subprocess.run(replay, check=True, stdout=sys.stderr)
        with open_store(folder) as store:
            show("Outriders (real)", report(store)[0].rows)


@click.command(help=__doc__)
@click.option("--players", default=1_000)
@click.option("--days", default=45)
@click.option("--seed", default=1)
def main(players: int, days: int, seed: int) -> None:
    outriders(Path(os.environ.get("PLAYPULSE_REAL_DATA", ROOT.parent / "shared" / "data")))
    simulated(Scenario(players, days, seed))


if __name__ == "__main__":
    main()
