"""Resident memory with every model on: for each of a million players, and over a long run.

million.py and long_run.py say how.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.engine_work import fresh_process
from benchmarks.live import compile_kernels
from benchmarks.logs import PLAYERS, simulated
from benchmarks.long_run import LAP_DAYS, LAP_PLAYERS, show_long_run
from benchmarks.million import show_million
from benchmarks.targets import markdown

SORT = """
import re, sys
from playpulse.progress import spooled
with spooled(sys.argv[1:], None, False) as spool:
    records = sum(1 for _ in spool.records())
# Not ru_maxrss, which a child inherits from its parent.
print(records, re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""


def show_sorting() -> None:
    """Copies of one log, end to end, are as unsorted as a log can be."""
    text, rows = simulated(LAP_PLAYERS, LAP_DAYS).read_bytes(), []
    for copies in (1, 10):
        with tempfile.NamedTemporaryFile(suffix=".jsonl") as log:
            Path(log.name).write_bytes(text * copies)
            answer = subprocess.check_output([sys.executable, "-c", SORT, log.name])
        records, kilobytes = map(int, answer.split())
        rows.append([f"{records:,}", f"{kilobytes // 1024}"])
    markdown("Reading and sorting a simulated log.", ["Records", "Peak MB"], rows)


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["players", "long-run", "sorting"]))
@click.option("--players", default=PLAYERS, show_default=True, help="Of the simulated game.")
@click.option("--copied", default=1_000_000, show_default=True, help="Players in all its copies.")
@click.option("--laps", default=26, show_default=True, type=click.IntRange(2), help="Of 4 weeks.")
@click.option("--runs", default=1, show_default=True, help="Of the million players.")
def main(only: str | None, players: int, copied: int, laps: int, runs: int) -> None:
    if only != "sorting":
        compile_kernels()
    if only in (None, "players"):
        show_million(players, copied, runs)
    if only in (None, "long-run"):
        with fresh_process() as process:
            process.submit(show_long_run, laps).result()
    if only in (None, "sorting"):
        show_sorting()


if __name__ == "__main__":
    main()
