"""Bytes for each player in the engine and in a checkpoint, and the memory that sorting takes."""

import gc
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import click

from benchmarks.runs import only, show
from benchmarks.throughput import write_log
from playpulse.simulator import Game, Scenario
from processors.engine import Engine
from schemas.event_parser import parse_event
from schemas.settings import Analysis
from schemas.time import DAY

SORT = """
import re, sys
from playpulse.progress import spooled
with spooled(sys.argv[1:], None, False) as spool:
    records = sum(1 for _ in spool.records())
# Not ru_maxrss, which a child inherits from its parent.
print(records, re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""


def per_player(scenario: Scenario, settings: Analysis) -> dict[str, float]:
    """The whole state, models included, is measured as it is restored, and shared among players."""
    engine = Engine(settings)
    for number, line in enumerate(Game(scenario, keep_truth=False).lines()):
        event = parse_event(line)
        engine.process(event, event.ts)
        if number % 50_000 == 0:
            engine.take_rows()
    saved = {key: value for key, value in engine.take_changes().items() if value is not None}
    players = [p for world in engine.worlds.values() for p in world.players.items.values()]
    tracemalloc.start()
    restored = Engine.restore(saved)
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    now = max(world.now for world in restored.worlds.values())
    return {
        "players": len(players),
        "active_in_a_day": sum((p.last_seen or 0) > now - DAY for p in players) / len(players),
        "bytes_in_memory": round(held / len(players)),
        "bytes_saved": round(
            sum(len(key) + len(value) for key, value in saved.items()) / len(players)
        ),
    }


def sorting(copies: int, lines: list[bytes], folder: str) -> dict[str, int]:
    """Copies of one log, end to end, are as unsorted as a log can be."""
    log = Path(folder, "copies.jsonl")
    with log.open("wb") as file:
        for _ in range(copies):
            file.writelines(lines)
    records, kilobytes = subprocess.check_output([sys.executable, "-c", SORT, log]).split()
    return {"records": int(records), "peak_megabytes": int(kilobytes) // 1024}


@click.command(help=__doc__)
@click.option("--players", default=400)
@click.option("--days", default=45)
def main(players: int, days: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        lines = (
            write_log(Path(folder, "game.jsonl"), Scenario(250, 30)).read_bytes().splitlines(True)
        )
        show("Reading and sorting", [sorting(copies, lines, folder) for copies in (1, 10)])
    scenario = Scenario(players, days)
    analyses = {"sessions, levels, churn": only("churn"), "all": Analysis()}
    rows = [{"analyses": name} | per_player(scenario, each) for name, each in analyses.items()]
    show("State, simulated", rows)


if __name__ == "__main__":
    main()
