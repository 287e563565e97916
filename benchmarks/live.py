"""Events a second of one live worker: `python -m benchmarks.live LOG [KEY=VALUE...]`.

The log is sent before the worker starts. The time runs from when the worker has loaded its
partitions until ClickHouse holds every event. Both servers share the machine with the worker.
"""

import sys
import tempfile
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from scripts import servers
from scripts.deployment import Deployment


class Rate(NamedTuple):
    events: int
    seconds: float
    cpu_seconds: float
    """The worker's own, over all its threads."""

    @property
    def per_second(self) -> float:
        return self.events / self.seconds


def measure(log: Path, broker: str, clickhouse: str, settings: Sequence[str] = ()) -> Rate:
    """One run, on servers that are up. Each address is `host:port`.

    The first in a checkout includes compiling the models' kernels.
    """
    store = f"clickhouse://{clickhouse}/benchmark_{uuid.uuid4().hex[:12]}"
    # The last rows wait for a timed flush, which at its default would be much of a short run.
    settings = ["kafka.flush_seconds=0.5", *settings]
    with (
        tempfile.TemporaryDirectory() as folder,
        Deployment(broker, store, Path(folder), settings) as live,
    ):
        sending = live.run("send", log.resolve())
        if sending.returncode:
            raise RuntimeError(sending.stderr)
        records = sum(live.ends().values())

        worker = live.start_worker()
        # Its own log says when, since a busy worker is slow to answer a request.
        live.wait_for(lambda: "resumes at offset" in worker.log, pause=0.005)
        began, cpu = time.perf_counter(), worker.metric("process_cpu_seconds_total")
        live.wait_for(lambda: worker.metric("playpulse_records_total") >= records, 3600, pause=0.25)
        events = round(worker.metric("playpulse_records_total", outcome="accepted"))
        live.wait_for(lambda: live.query("SELECT count() FROM events_data")[0][0] >= events)
        seconds = time.perf_counter() - began
        return Rate(events, seconds, worker.metric("process_cpu_seconds_total") - cpu)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with servers.kafka_server() as kafka, servers.clickhouse_server() as clickhouse:
        # The first run compiles the models' kernels and warms the broker.
        for _ in range(2):
            rate = measure(Path(sys.argv[1]), kafka.address, clickhouse.address, sys.argv[2:])
    print(
        f"{rate.events:,} events in {rate.seconds:.1f} s: {rate.per_second:,.0f} a second, "
        f"and {rate.cpu_seconds / rate.events * 1e6:.1f} µs of the worker's CPU each"
    )


if __name__ == "__main__":
    main()
