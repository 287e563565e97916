"""Where a replay's CPU time goes, and how much of it more cores could not share.

Each simulated log is replayed by the whole command into a new embedded store, in one process and
then in several. The two stores must hold the same rows and the same state.

The shares are of the second run's CPU time. The command's main thread can't spread: it starts up,
routes the records, and runs the people stage. Nor can the play stage of a log that has one server.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click

from benchmarks.live import compile_kernels
from benchmarks.logs import DAYS, PLAYERS, simulated
from benchmarks.targets import markdown, verdict
from playpulse.replay_start import usable_cores
from schemas.tables import all_tables
from sinks.ddl import data_table
from sinks.store import open_store
from streams.replay.checkpoint import Checkpoint

TARGET = 0.15
PARTS = {
    "readers": "Reading, checking and sorting",
    "play": "The play stage, with its parsing and encoding",
    "threads": "ClickHouse and other threads",
    "start": "Main thread: start-up",
    "people": "Main thread: the people stage",
    "main": "Main thread: routing, merging and checkpoints",
}


def timed_replay(log: Path, store: Path, processes: int) -> dict[str, float]:
    program = [sys.executable, "-m", "benchmarks.replay_probe", "replay", str(log)]
    options = ["--store", str(store), "--set", f"replay.processes={processes}"]
    began = time.perf_counter()
    printed = subprocess.check_output([*program, *options])
    return dict(json.loads(printed.splitlines()[-1]), wall=time.perf_counter() - began)


def digests(folder: Path) -> dict[str, Any]:
    with open_store(str(folder)) as store:
        found: dict[str, Any] = {"state": Checkpoint(store).records()}
        for table in all_tables():
            digest = "count(), sum(cityHash64(toJSONString(tuple(*))))"
            found[table.name] = store.query(f"SELECT {digest} FROM {data_table(table)} FINAL").rows
    return found


def measure(log: Path, processes: int) -> tuple[dict[str, float], dict[str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        stores = Path(folder, "one"), Path(folder, "several")
        alone, spread = timed_replay(log, stores[0], 1), timed_replay(log, stores[1], processes)
        expected, found = map(digests, stores)
    if differing := [name for name in expected if found[name] != expected[name]]:
        raise click.ClickException(f"{processes} processes changed {', '.join(differing)}")
    click.echo(f"{log.name}: {found['events'][0][0]:,} events, and the same results.")
    return alone, spread


@click.command(help=__doc__)
@click.option("--players", default=PLAYERS, show_default=True)
@click.option("--days", default=DAYS, show_default=True)
@click.option("--servers", "games", multiple=True, default=[1, 4], show_default=True)
@click.option("--processes", type=click.IntRange(2), default=max(usable_cores(), 2))
def main(players: int, days: int, games: list[int], processes: int) -> None:
    compile_kernels()
    columns = []
    for servers in games:
        alone, spread = measure(simulated(players, days, servers), processes)
        total = sum(spread[part] for part in PARTS)
        serial = ["start", "people", "main", *(["play"] if servers == 1 else [])]
        share = sum(spread[part] for part in serial) / total
        columns.append(
            {title: f"{spread[part] / total:.0%}" for part, title in PARTS.items()}
            | {
                f"Can't spread (target {TARGET:.0%})": f"{share:.0%}, {verdict(share <= TARGET)}",
                "The busiest play process": f"{spread['busiest'] / total:.0%}",
                "CPU seconds": f"{total:.1f}",
                "CPU seconds in one process": f"{sum(alone[part] for part in PARTS):.1f}",
                "Rate, against one process": f"{alone['wall'] / spread['wall']:.2f}",
            }
        )
    markdown(
        f"Simulated, {players:,} players over {days} days, in {processes} processes.",
        ["Share of the CPU time", *(f"Servers: {servers}" for servers in games)],
        [[title, *(column[title] for column in columns)] for title in columns[0]],
    )


if __name__ == "__main__":
    main()
