"""The CPU time and peak memory that a player costs who visits once and never returns.

Newcomers arrive evenly over two weeks, and each sends a login and two tasks. The log goes on for
two churn horizons, until the last of their scores has its outcome. A few regulars play throughout,
since a clock follows only the bulk of the devices. Two such logs differ only in their number of
visitors, and each is replayed at the default settings. A visitor's cost is the slope between the
two, over all the command's processes, the embedded store included.
"""

import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random

import click

from benchmarks.live import compile_kernels
from benchmarks.releases import Release, alone_option, contenders
from benchmarks.targets import Target, in_turns, runs_option, show_medians
from benchmarks.usage import Usage, until_the_end
from benchmarks.visits import Party, in_order
from playpulse.simulator import Scenario
from schemas.settings import Analysis
from schemas.time import DAY, HOUR

EVENTS = 3
QUIET_DAYS, ARRIVAL_DAYS = 2, 14
VISITORS_A_REGULAR, LEAST_REGULARS, DAILY_CHANCE = 50, 100, 0.6
CPU, MEMORY = "CPU for each visitor, µs", "Peak memory for each visitor, bytes"
TARGET = 1 / 4


def write_log(log: Path, visitors: int, regulars: int) -> None:
    rng, start, visits = Random(1), Scenario().start_ms, []
    days = QUIET_DAYS + ARRIVAL_DAYS + 2 * Analysis().churn.horizon_days + 1
    for number in range(regulars):
        regular = Party(rng, [f"r{number}"], rng.randint(5, 60), start - 100 * DAY)
        for day in range(days):
            if rng.random() < DAILY_CHANCE:
                at = start + day * DAY + rng.randrange(DAY - HOUR)
                visits.append(list(regular.visit(at, EVENTS)))
    for number in range(visitors):
        at = start + QUIET_DAYS * DAY + number * ARRIVAL_DAYS * DAY // visitors
        visits.append(Party(rng, [f"v{number}"], 1, at).visit(at, EVENTS))
    with log.open("wb") as file:
        file.writelines(line + b"\n" for _, line in in_order(visits))


def replay(release: Release, log: Path, visitors: int) -> Usage:
    with tempfile.TemporaryDirectory() as store:
        process = release.start("replay", log, "--store", store, stdout=subprocess.DEVNULL)
        used = until_the_end(process)
        if process.returncode:
            raise click.ClickException(f"the replay of {release.name} failed")
        sql = "SELECT uniqExact(player), count() FROM churn_outcomes WHERE player LIKE 'v%'"
        answer = release.run("query", "--store", store, "--format", "csv", sql)
    labelled, outcomes = map(int, answer.splitlines()[-1].split(","))
    if labelled != visitors:
        raise click.ClickException(f"{release.name} labelled {labelled:,} of {visitors:,} visitors")
    click.echo(
        f"{release.name}, {visitors:,} visitors with {outcomes:,} outcomes: "
        f"{used.cpu_seconds:.1f} s of CPU, and {used.memory / 1e6:,.0f} MB at the peak"
    )
    return used


@click.command(help=__doc__)
@click.option("--visitors", default=50_000, show_default=True, help="The smaller log has a fifth.")
@runs_option
@alone_option
def main(visitors: int, runs: int, alone: bool) -> None:
    releases, sizes = contenders(alone), (visitors // 5, visitors)
    figures = {release.name: defaultdict(list) for release in releases}
    with tempfile.TemporaryDirectory() as folder:
        logs = {size: Path(folder, f"{size}.jsonl") for size in sizes}
        for size, log in logs.items():
            write_log(log, size, max(visitors // VISITORS_A_REGULAR, LEAST_REGULARS))
        compile_kernels(*releases)
        for release in in_turns(releases, runs):
            few, many = (replay(release, log, size) for size, log in logs.items())
            more = sizes[1] - sizes[0]
            figures[release.name][CPU].append((many.cpu_seconds - few.cpu_seconds) * 1e6 / more)
            figures[release.name][MEMORY].append((many.memory - few.memory) / more)
    title = f"Simulated, from {sizes[0]:,} visitors to {sizes[1]:,}."
    show_medians(title, figures, [Target(CPU, most=TARGET), Target(MEMORY, most=TARGET)])


if __name__ == "__main__":
    main()
