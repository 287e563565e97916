"""What a worker costs in real time, while a crowd is online who each send an event a minute.

A worker of this checkout and one of release 0.1.0 run in the same minutes, at the default settings,
on real Kafka and ClickHouse. Their idle CPU and memory are measured before the first event. Both
then get the same history, and the same live events as they fall due: visits.py describes those.
Once both have caught up, each run lasts from one checkpoint of this checkout's worker to a later
one, and for a minute at least. So it pays for its checkpoints however seldom they come.

Bytes are keys and values before any compression, unless they are "on disk". Those are the batches
as they were sent: checkpoints are compressed, and the events are not. The state is that of both
stages. The memory is the worker's growth since it was idle, so it includes those who have just left
or are yet to come, and what taking the history has left behind.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks import live
from benchmarks.releases import Release, ReleaseWorker, alone_option, contenders
from benchmarks.sender import Sender
from benchmarks.targets import Figures, Target, runs_option, show_medians
from benchmarks.usage import Usage, usage
from benchmarks.visits import SERVER, steady_crowd
from schemas.time import MINUTE, SECOND
from schemas.wall_clock import now_millis
from scripts import servers
from scripts.deployment import Deployment
from streams.kafka.records import partition_of

TOPICS = {"Events": ["events"], "State": ["state", "people-state"], "Summaries": ["summaries"]}
CPU, SHARE = "CPU for each event, net of idle, µs", "State's bytes against the events', on disk"
TARGETS = [Target(CPU, most=1 / 3), Target(SHARE, most=1, against=None)]
SETTLING_SECONDS, IDLE_SECONDS, LEAST_RUN_SECONDS = 5, 30, 60
MINUTES_A_STEP = 11
"""The longest that catching up may take, or the wait for a checkpoint."""
# Compaction would remove records before they are counted.
UNCOMPACTED = f"log.cleaner.min.compaction.lag.ms={600 * MINUTE}"


class Reading(NamedTuple):
    at: int
    used: Usage
    on_disk: dict[str, int]


class Contender:
    def __init__(self, release: Release, deployed: Deployment, kafka: Path) -> None:
        self.name, self.deployed, self._kafka = release.name, deployed, kafka
        self.worker = deployed.start_worker(kind=partial(ReleaseWorker, release))
        self._readings: list[Reading] = []
        self._starts: dict[str, dict[int, int]] = {}

    def read(self) -> None:
        """From outside, since a request would cost the worker some CPU."""
        on_disk = {
            kind: sum(
                segment.stat().st_size
                for topic in topics
                for segment in self._kafka.glob(f"data/{self.deployed.prefix}.{topic}-*/*.log")
            )
            for kind, topics in TOPICS.items()
        }
        self._readings.append(Reading(now_millis(), usage(self.worker.process.pid), on_disk))

    def catch_up(self, events: int, seconds: float) -> None:
        """Until the play stage has taken so many events, and the people stage their summaries."""
        metric, wait = self.worker.metric, partial(self.deployed.wait_for, seconds=seconds, pause=1)
        wait(lambda: metric("playpulse_records_total", outcome="accepted") >= events)
        wait(lambda: metric("playpulse_lag_records", partition="people") < 100)

    def await_checkpoint(self) -> None:
        home = partition_of(SERVER, self.deployed.topics().partitions)
        before = self.deployed.saved()[home]
        self.deployed.wait_for(lambda: self.deployed.saved()[home] > before, MINUTES_A_STEP * 60, 1)

    def skip_history(self) -> None:
        self._starts = {each: self.deployed.ends(each) for kind in TOPICS.values() for each in kind}

    def figures(self, online: int) -> Figures:
        """The first two readings were of the idle worker. Each further pair is a run."""
        started, idle, *readings = self._readings
        idle_cpu = (idle.used.cpu_seconds - started.used.cpu_seconds) / (idle.at - started.at)
        records = {kind: list(self._records(topics)) for kind, topics in TOPICS.items()}
        figures = defaultdict(list)
        for first, last in pairwise(readings):
            sizes = {
                kind: [size for at, size in written if first.at <= at < last.at]
                for kind, written in records.items()
            }
            # A tick has no bytes.
            events, span = sum(map(bool, sizes["Events"])), last.at - first.at
            cpu = last.used.cpu_seconds - first.used.cpu_seconds - idle_cpu * span
            run = {"Seconds": span / SECOND, "Events": events, CPU: cpu * 1e6 / events}
            grown = {kind: last.on_disk[kind] - first.on_disk[kind] for kind in TOPICS}
            run[SHARE] = grown["State"] / grown["Events"]
            run["The same before compression"] = sum(sizes["State"]) / sum(sizes["Events"])
            for kind in TOPICS:
                run[f"{kind}, bytes for each event"] = sum(sizes[kind]) / events
                run[f"{kind}, the same on disk"] = grown[kind] / events
            run["Idle CPU, % of a core"] = idle_cpu * SECOND * 100
            run["Idle memory, MB"] = idle.used.memory / 1e6
            run["Memory for each one online, bytes"] = (
                last.used.memory - idle.used.memory
            ) / online
            for name, figure in run.items():
                figures[name].append(figure)
        return figures

    def _records(self, topics: list[str]) -> Iterator[tuple[int, int]]:
        for topic in topics:
            for each in self.deployed.read(topic, self._starts[topic]):
                yield each.timestamp, len(each.key or b"") + len(each.value or b"")


def read_after(seconds: float, workers: list[Contender]) -> None:
    time.sleep(seconds)
    for worker in workers:
        worker.read()


def measure(workers: list[Contender], online: int, runs: int) -> None:
    for worker in workers:
        worker.deployed.wait_for(worker.worker.ready)
    read_after(SETTLING_SECONDS, workers)
    read_after(IDLE_SECONDS, workers)
    began, minutes = now_millis(), (2 + runs) * MINUTES_A_STEP
    sender = Sender([each.deployed for each in workers], steady_crowd(online, began, minutes))
    with ThreadPoolExecutor(1) as thread:
        sending = thread.submit(asyncio.run, sender.run())
        try:
            while not (sender.in_real_time.wait(1) or sending.done()):
                pass
            click.echo(f"Sent {sender.sent:,} events of history", err=True)
            # The second round is for what was sent during the first.
            for worker in 2 * workers:
                worker.catch_up(sender.sent, MINUTES_A_STEP * 60)
            for worker in workers:
                worker.skip_history()
            click.echo(f"Caught up after {(now_millis() - began) / SECOND:.0f} s", err=True)
            for run in range(runs + 1):
                time.sleep(LEAST_RUN_SECONDS - 3 * SETTLING_SECONDS if run else 0)
                workers[0].await_checkpoint()
                # The other stage's checkpoint may come at about the same time.
                read_after(SETTLING_SECONDS, workers)
            for worker in workers:
                worker.catch_up(sender.sent, 10)
        finally:
            sender.stop()
            sending.result()
    if now_millis() > began + minutes * MINUTE:
        raise click.ClickException("the crowd had begun to leave: try fewer --online")


@click.command(help=__doc__)
@click.option("--online", default=20_000, show_default=True)
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="For this checkout.")
@runs_option
@alone_option
def main(online: int, settings: tuple[str, ...], runs: int, alone: bool) -> None:
    releases = contenders(alone)
    live.compile_kernels(*releases)
    with ExitStack() as stack:
        kafka = stack.enter_context(servers.kafka_server(properties=UNCOMPACTED))
        addresses = kafka.address, stack.enter_context(servers.clickhouse_server()).address
        workers = []
        for release, own in zip(releases, (settings, ()), strict=False):
            deployed = stack.enter_context(live.deployment(*addresses, own, base=()))
            workers.append(Contender(release, deployed, kafka.folder))
        measure(workers, online, runs)
        figures = {worker.name: worker.figures(online) for worker in workers}
    show_medians(f"Simulated, with {online:,} online in real time.", figures, TARGETS)


if __name__ == "__main__":
    main()
