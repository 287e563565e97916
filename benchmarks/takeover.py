"""How soon a dead worker's partition is processed again: `python -m benchmarks.takeover [PLAYERS]`.

All players are in one world, so one worker must load them all, beside the partition that it has.
Every analysis is on. Each player has played one short session in the last day.
"""

import asyncio
import signal
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson
from aiokafka import AIOKafkaProducer

from scripts import servers
from scripts.deployment import Deployment, WorkerProcess
from streams.kafka.producer import batches
from streams.kafka.records import Message, partition_of

TARGET_SECONDS = 20
SETTINGS = ["kafka.partitions=2", "kafka.checkpoint_seconds=10"]
HOME = partition_of("main", 2)


def sessions(players: range, began: float, seconds: float) -> Iterator[Message]:
    for number in players:
        ts = began + seconds * (number - players.start) / len(players)
        who = {"ts": ts, "player": f"c{number}", "account": f"a{number}", "level": number % 60 + 1}
        login = {"type": "presence", "class": f"class{number % 8}", "tags": {"platform": "pc"}}
        task = {"kind": "kill", "task": f"t{number % 200}", "outcome": "success", "xp": 50}
        for index, fields in enumerate((login, task, task)):
            yield Message(b"main", orjson.dumps({"id": f"{ts}-{index}", **who, **fields}))


def send(live: Deployment, messages: Iterable[Message]) -> None:
    async def run(topic: str) -> None:
        async with AIOKafkaProducer(bootstrap_servers=live.broker, max_batch_size=1 << 19) as game:
            for batch in batches(game.create_batch, messages):
                await (await game.send_batch(batch, topic, partition=HOME))

    asyncio.run(run(live.topics().events))


def accepted(worker: WorkerProcess) -> float:
    return worker.metric("playpulse_records_total", outcome="accepted")


def loads(worker: WorkerProcess) -> dict[str, float]:
    return {s: worker.metric("playpulse_loads_total", state=s) for s in ("kept", "restored")}


def measure(live: Deployment, players: int) -> bool:
    def share() -> bool:
        running = [worker for worker in live.workers if worker.expected_to_run]
        return all(w.ready() and w.metric("playpulse_partitions") == 1 for w in running)

    workers = [live.start_worker(), live.start_worker()]
    live.wait_for(share)
    send(live, sessions(range(players), time.time() - 86_400, 86_000))
    live.wait_until_saved(3600)
    heir, victim = sorted(workers, key=accepted)
    held = "the victim" if victim.metric("playpulse_people_stage") else "the heir"
    megabytes = victim.metric("playpulse_checkpoint_bytes_total") / 1e6
    print(f"{players:,} players; their checkpoints wrote {megabytes:,.0f} MB", flush=True)

    print(f"The people stage is with {held}", flush=True)

    before, cpu = loads(heir), heir.metric("process_cpu_seconds_total")
    logged, killed = len(heir.log), time.monotonic()
    victim.stop(signal.SIGKILL)
    send(live, sessions(range(1000), time.time() - 10, 10))
    live.wait_for(lambda: "Assigned partitions" in heir.log[logged:], pause=0.05)
    assigned = time.monotonic() - killed
    live.wait_for(lambda: accepted(heir) >= 3000, pause=0.1)
    seconds = time.monotonic() - killed
    cpu = heir.metric("process_cpu_seconds_total") - cpu
    print(
        f"After SIGKILL: reassigned in {assigned:.1f} s, and new events processed in "
        f"{seconds:.1f} s (target {TARGET_SECONDS}), for {cpu:.1f} s of the heir's CPU",
        flush=True,
    )

    live.start_worker()
    live.wait_for(share)
    kept, restored = (count - before[state] for state, count in loads(heir).items())
    print(f"In two rebalances the heir kept {kept:.0f} partitions and loaded {restored:.0f}")
    return seconds <= TARGET_SECONDS and kept >= 2 and restored == 1


def main() -> None:
    players = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    with (
        servers.kafka_server() as kafka,
        servers.clickhouse_server() as clickhouse,
        tempfile.TemporaryDirectory() as folder,
    ):
        store = f"clickhouse://{clickhouse.address}/takeover"
        with Deployment(kafka.address, store, Path(folder), SETTINGS) as live:
            met = measure(live, players)
    sys.exit(0 if met else "The target is missed.")


if __name__ == "__main__":
    main()
