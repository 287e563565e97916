"""What a checkpoint costs, and how long it holds up a worker, with every model on.

The log is one day of a crowded world. For the cost, an engine takes all of it; then a share of
its players each repeat their last event, and the changes are taken. For the pause, a real worker
gets it at half its top rate, and a probe within notes every wait between two batches and every
garbage collection, whatever the cause. The people stage runs in the same worker, so its work and
its checkpoints count as pauses.
"""

import time
from pathlib import Path
from random import Random
from statistics import median

import click
import orjson

from benchmarks.engine_work import Host, fresh_process
from benchmarks.logs import simulated
from benchmarks.paced import at_half_the_top_rate
from benchmarks.targets import Target, markdown, runs_option, show_medians, verdict
from schemas.event_parser import parse_event

SHARES = (0, 0.001, 0.01, 0.1, 1)
REPEATS = 3
PROPORTION = 0.05
"""The most that a checkpoint of 1% of the players may cost, beside one of them all."""
TARGET_MS = 250
LONGEST = "The longest pause, ms"


def show_costs(log: Path) -> None:
    host, last_events = Host(), {}
    with log.open("rb") as file:
        host.feed(file)
        file.seek(0)
        for event in map(orjson.loads, file):
            last_events[event["player"]], now = event, event["ts"]
    host.save()

    rng, everyone = Random(1), list(last_events.values())
    sizes, times, flushes = ({share: [] for share in SHARES} for _ in range(3))
    for share in SHARES * REPEATS:
        # With the clock standing still, no timer changes anyone else.
        for event in rng.sample(everyone, round(share * len(everyone))):
            again = parse_event(orjson.dumps(event | {"ts": now, "id": f"again-{rng.random()}"}))
            host.engine.process(again, again.ts)
        host.engine.take_finished_rows()
        began = time.process_time()
        host.flush()
        flushes[share].append(time.process_time() - began)
        began = time.process_time()
        changes = host.engine.take_changes()
        times[share].append(time.process_time() - began)
        sizes[share].append(sum(len(key) + len(value or b"") for key, value in changes.items()))
        del changes

    of_all = max(median(cost[0.01]) / median(cost[1]) for cost in (sizes, times))
    markdown(
        f"Simulated, {len(everyone):,} players. In bytes and in time, 1% of them cost at most "
        f"{of_all:.1%} of what all do, where {PROPORTION:.0%} is allowed: "
        f"{verdict(of_all <= PROPORTION)}.",
        ["Players changed", "Bytes", "CPU time to take them", "And to encode their open rows"],
        [
            [
                f"{s:.1%}",
                f"{median(sizes[s]):,}",
                *(f"{median(t[s]) * 1000:,.1f} ms" for t in (times, flushes)),
            ]
            for s in SHARES
        ],
    )


def show_pause(
    log: Path, top_rate: float | None, seconds: float, settings: tuple[str, ...], runs: int
) -> None:
    longest = []
    for _ in range(runs):
        seen = at_half_the_top_rate(log, top_rate, seconds, settings)
        if not seen.checkpoints:
            raise click.ClickException("no checkpoint was made: give more --players or --seconds")
        pauses = sorted((pause * 1000 for pause in seen.pauses), reverse=True)
        click.echo(f"{seen}. The longest pauses, in ms: {[round(each) for each in pauses[:5]]}")
        longest.append(pauses[0])
        top_rate = 2 * seen.per_second
    target = Target(LONGEST, most=TARGET_MS, against=None)
    show_medians("Simulated.", {"One worker, with both stages": {LONGEST: longest}}, [target])


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["cost", "pause"]))
@click.option("--players", default=30_000, show_default=True)
@click.option("--top-rate", type=float, help="The worker's events a second; else it is measured.")
@click.option("--seconds", default=45.0, show_default=True, help="Or until the log ends.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="For the worker.")
@runs_option
def main(
    only: str | None,
    players: int,
    top_rate: float | None,
    seconds: float,
    settings: tuple[str, ...],
    runs: int,
) -> None:
    log = simulated(players, 1)
    if only != "pause":
        with fresh_process() as process:
            process.submit(show_costs, log).result()
    if only != "cost":
        show_pause(log, top_rate, seconds, settings, runs)


if __name__ == "__main__":
    main()
