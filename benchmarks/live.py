"""Events a second of one live worker: `python -m benchmarks.live LOG [KEY=VALUE...]`.

The log is sent before the worker starts. The time runs from when the worker has loaded its
partitions until ClickHouse holds every event, and the people stage has caught up. The worker has
one core, and the servers another.
"""

import asyncio
import os
import re
import sys
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import orjson

from benchmarks.cores import MEASURED, pinned, pinned_servers
from benchmarks.logs import simulated
from benchmarks.releases import CHECKOUT, Release
from scripts.deployment import Deployment
from streams.event_queue import publish
from streams.kafka.producer import new_producer
from streams.kafka.records import Message, partition_of
from streams.send import ROUND_RECORDS

# At their defaults, a run of half a minute would pay for no checkpoint, and would spend a tenth
# of its time waiting for the last rows' flush.
SHORT_RUN = ("kafka.checkpoint_seconds=10", "kafka.flush_seconds=1")


class Rate(NamedTuple):
    events: int
    seconds: float
    cpu_seconds: float
    """The measured program's own, over all its threads and processes."""

    @property
    def per_second(self) -> float:
        return self.events / self.seconds

    def __str__(self) -> str:
        return (
            f"{self.events:,} events in {self.seconds:.1f} s: {self.per_second:,.0f} a second, "
            f"and {self.cpu_seconds / self.events * 1e6:.1f} µs of CPU each"
        )


def replay(release: Release, log: Path, settings: Sequence[str] = ()) -> Rate:
    """The whole command, on all cores, into a new embedded store."""
    assignments = [f"--set={setting}" for setting in settings]
    with tempfile.TemporaryDirectory() as store:
        began, cpu = time.perf_counter(), sum(os.times()[2:4])
        summary = release.run("replay", log.resolve(), "--store", store, "--json", *assignments)
        seconds = time.perf_counter() - began
    return Rate(orjson.loads(summary)["accepted"], seconds, sum(os.times()[2:4]) - cpu)


def compile_kernels(*releases: Release) -> None:
    """Numba compiles each kernel once and keeps it, which is no part of any rate."""
    for release in releases or [CHECKOUT]:
        replay(release, simulated(200, 14), ["churn.horizon_days=2"])


@contextmanager
def deployment(
    broker: str, clickhouse: str, settings: Sequence[str], base: Sequence[str] = SHORT_RUN
) -> Iterator[Deployment]:
    store = f"clickhouse://{clickhouse}/benchmark_{uuid.uuid4().hex[:12]}"
    with (
        tempfile.TemporaryDirectory() as folder,
        Deployment(broker, store, Path(folder), [*base, *settings]) as live,
    ):
        yield live


def fill(live: Deployment, partition: int, messages: Iterable[Message]) -> None:
    topics, waiting = live.topics(), iter(messages)

    async def send() -> None:
        async with new_producer(topics) as producer:
            while some := list(islice(waiting, ROUND_RECORDS)):
                await publish(producer, topics.events, {partition: some})

    asyncio.run(send())


def home(live: Deployment, log: Path) -> tuple[bytes, int]:
    """The key and the partition of a log of one world."""
    with log.open("rb") as file:
        server = orjson.loads(next(file))["server"]
    return server.encode(), partition_of(server, live.topics().partitions)


def send_world(live: Deployment, log: Path) -> None:
    """Quicker than `playpulse send`, for a log of one world that is in order."""
    key, partition = home(live, log)
    with log.open("rb") as file:
        fill(live, partition, (Message(key, line.rstrip()) for line in file))


def drain(live: Deployment, records: int | None = None) -> Rate:
    """Start a worker, and time it through all that was sent.

    `records` is their count, if the topic holds time marks too.
    """
    records = sum(live.ends().values()) if records is None else records
    with pinned(MEASURED):
        worker = live.start_worker()
    # Its own log says when, since a busy worker is slow to answer a request.
    live.wait_for(lambda: "Resuming partition" in worker.log, pause=0.005)
    began, cpu = time.perf_counter(), worker.metric("process_cpu_seconds_total")
    live.wait_for(lambda: worker.metric("playpulse_records_total") >= records, 3600, pause=0.25)
    events = round(worker.metric("playpulse_records_total", outcome="accepted"))
    stored = "SELECT count() FROM events_data"
    live.wait_for(lambda: live.query(stored)[0][0] >= events, pause=0.05)
    live.wait_for(
        lambda: worker.metric("playpulse_lag_records", partition="people") < 100, pause=0.05
    )
    seconds = time.perf_counter() - began
    return Rate(events, seconds, worker.metric("process_cpu_seconds_total") - cpu)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    compile_kernels()
    with pinned_servers() as servers, deployment(*servers, sys.argv[2:]) as live:
        if (sending := live.run("send", Path(sys.argv[1]).resolve())).returncode:
            sys.exit(sending.stderr)
        sent = re.findall(r"([\d,]+) sent", sending.stdout)
        print(drain(live, sum(int(count.replace(",", "")) for count in sent)))


if __name__ == "__main__":
    main()
