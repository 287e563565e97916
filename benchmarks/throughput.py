"""Events a second of replay and of one live worker, beside a bare `orjson.loads` loop.

All three take the same simulated log in one run. Replay is timed as the whole command, from its
start to its exit, into a new embedded store.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import click
import orjson

from benchmarks import live
from benchmarks.runs import show, switched_off
from playpulse.simulator import Game, Scenario
from scripts import servers

ANALYSES = {"sessions, levels, churn": switched_off(but=("churn",)), "all": []}


def write_log(path: Path, scenario: Scenario) -> Path:
    with path.open("wb") as file:
        file.writelines(Game(scenario, keep_truth=False).lines())
    return path


def bare_loop(log: Path) -> float:
    began = time.perf_counter()
    with log.open("rb") as file:
        for line in file:
            orjson.loads(line)
    return time.perf_counter() - began


def replay(log: Path, settings: Sequence[str]) -> float:
    with tempfile.TemporaryDirectory() as store:
        command = [sys.executable, "-m", "playpulse", "replay", str(log), "--store", store]
        began = time.perf_counter()
        subprocess.run(
            [*command, *(f"--set={s}" for s in settings)], check=True, capture_output=True
        )
        return time.perf_counter() - began


@click.command(help=__doc__)
@click.option("--players", default=600)
@click.option("--days", default=45)
@click.option("--live/--no-live", "with_worker", default=True, help="The worker needs Java.")
def main(players: int, days: int, with_worker: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Numba compiles each kernel once and keeps it, which is no part of the rate.
        replay(
            write_log(Path(folder, "warm-up.jsonl"), Scenario(200, 14)), ["churn.horizon_days=2"]
        )
        log = write_log(Path(folder, "game.jsonl"), Scenario(players, days))
        events = log.read_bytes().count(b"\n")
        bare = sorted(bare_loop(log) for _ in range(3))[1]
        seconds = {("orjson.loads", ""): bare}
        seconds |= {("replay", name): replay(log, settings) for name, settings in ANALYSES.items()}
        if with_worker:
            with servers.kafka_server() as kafka, servers.clickhouse_server() as clickhouse:
                for name, settings in ANALYSES.items():
                    rate = live.measure(log, kafka.address, clickhouse.address, settings)
                    seconds["worker", name] = rate.seconds
    show(
        f"Simulated, {events:,} events. Replay's target is 0.1 of the loop's rate.",
        [
            {
                "run": run,
                "analyses": name,
                "per_second": round(events / spent),
                "of_loop": bare / spent,
            }
            for (run, name), spent in seconds.items()
        ],
    )


if __name__ == "__main__":
    main()
