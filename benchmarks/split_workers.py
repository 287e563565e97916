"""The workers' CPU per event, summed, as more of them share one split world.

Every run has the same log and shards. The log's first third warms the workers up, and is not
measured. They share one core, and the servers have another.
"""

import asyncio
import time
from collections.abc import Sequence

import click

from benchmarks.cores import MEASURED, pinned, pinned_servers
from benchmarks.live import compile_kernels, deployment
from benchmarks.logs import simulated
from benchmarks.speedometer import Speedometer
from benchmarks.targets import markdown, verdict
from schemas.event_parser import parse_event
from scripts.deployment import Deployment
from streams.event_queue import Queue, publish
from streams.kafka.producer import new_producer
from streams.send import ROUND_RECORDS

WORKERS = (1, 2, 4)
SHARDS = 4
LEVEL = 1.25
"""The cost counts as level up to this many times that of one worker."""


def total(live: Deployment, metric: str) -> float:
    return sum(worker.metric(metric) for worker in live.workers)


def feed(live: Deployment, lines: Sequence[bytes]) -> float:
    """Returns the workers' CPU seconds, from the first line's sending to the last one's row."""
    topics, rounds = live.topics(), []
    # Keyed beforehand, so that the workers never wait for the sender.
    for first in range(0, len(lines), ROUND_RECORDS):
        queue = Queue(topics)
        for line in lines[first : first + ROUND_RECORDS]:
            queue.add(parse_event(line), line)
        rounds.append(queue.take())

    async def send() -> None:
        async with new_producer(topics) as producer:
            for messages in rounds:
                await publish(producer, topics.events, messages)

    def stored() -> int:
        return int(live.query("SELECT count() FROM events_data")[0][0])

    wanted, before = stored() + len(lines), total(live, "process_cpu_seconds_total")
    asyncio.run(send())
    live.wait_for(lambda: stored() >= wanted, 3600, pause=0.1)
    return total(live, "process_cpu_seconds_total") - before


def cpu_per_event(
    live: Deployment, workers: int, lines: Sequence[bytes], speed: Speedometer
) -> tuple[float, float]:
    """In seconds, and in parses of a line by a bare `orjson.loads` loop at the time."""
    with pinned(MEASURED):
        for _ in range(workers):
            live.start_worker()
    each = SHARDS // workers
    live.wait_for(lambda: all(w.metric("playpulse_partitions") == each for w in live.workers))
    third = len(lines) // 3
    feed(live, lines[:third])
    began = time.monotonic()
    cost = feed(live, lines[third:]) / len(lines[third:])
    click.echo(f"{workers} workers: {cost * 1e6:.1f} µs", err=True)
    return cost, cost * speed.over_the_last(time.monotonic() - began)


@click.command(help=__doc__)
@click.option("--players", default=600, show_default=True)
@click.option("--days", default=45, show_default=True)
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="One setting.")
def main(players: int, days: int, assignments: tuple[str, ...]) -> None:
    log = simulated(players, days)
    lines, speed, seconds, costs = log.read_bytes().splitlines(), Speedometer(log), {}, {}
    settings = ["kafka.key=player", f"kafka.partitions={SHARDS}", *assignments]
    compile_kernels()
    with pinned_servers() as servers:
        for workers in WORKERS:
            with deployment(*servers, settings) as live:
                seconds[workers], costs[workers] = cpu_per_event(live, workers, lines, speed)
    rows = [
        [str(n), f"{seconds[n] * 1e6:.1f}", *(f"{by[n] / by[1]:.2f}" for by in (seconds, costs))]
        for n in WORKERS
    ]
    title = f"One world of {players:,} simulated players, {len(lines):,} events, {SHARDS} shards"
    ratios = "Against one worker", "The same, adjusted for the machine's speed"
    markdown(title, ("Workers", "µs of CPU per event", *ratios), rows)
    level = max(costs.values()) <= LEVEL * costs[1]
    click.echo(f"At most {LEVEL} times the cost of one worker, adjusted: {verdict(level)}")


if __name__ == "__main__":
    main()
