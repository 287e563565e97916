"""The faults. Each waits for proof that it has happened, and then for the workers to recover."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from signal import SIGCONT, SIGKILL, SIGSTOP, SIGTERM
from typing import NamedTuple

from benchmarks.chaos.feed import Feed
from benchmarks.chaos.forks import ForkedWorker
from benchmarks.chaos.traps import STEPS
from scripts.deployment import Deployment
from scripts.servers import Server

PARTITIONS = 4
MARKERS_SECONDS = 2
ANY_MOMENT = "at a random moment"


class Fault(NamedTuple):
    kind: str
    step: str = ""


def schedule(count: int, random: Random) -> list[Fault]:
    """The first 18 hold every kind, and a kill at every step. The servers fail once in 100."""
    faults: list[Fault] = []
    while len(faults) < count:
        deck = [Fault("kill", step) for step in (*STEPS, ANY_MOMENT)]
        deck += [Fault("freeze", "before an insert"), Fault("add"), Fault("remove")]
        deck += [Fault("change a rule"), Fault("compact")]
        if len(faults) // 100 >= faults.count(Fault("kill ClickHouse")):
            deck += [Fault("kill ClickHouse"), Fault("restart the broker")]
        if faults:
            deck += [Fault("kill", ANY_MOMENT), Fault("freeze", ANY_MOMENT)]
            deck += [Fault("freeze", step) for step in random.sample(STEPS, 3)]
        random.shuffle(deck)
        faults += deck
    return faults[:count]


@dataclass
class Chaos:
    live: Deployment
    feed: Feed
    kafka: Server
    clickhouse: Server
    random: Random
    outage_seconds: float
    fault: str = ""
    """Python that runs in each worker first."""
    workers: list[ForkedWorker] = field(default_factory=list)
    done: Counter[str] = field(default_factory=Counter)

    def run(self, faults: list[Fault], report: Callable[[str], None]) -> None:
        for _ in range(3):
            self._start()
        self._settle()
        waiting = faults[:]
        while waiting:
            now = [waiting.pop(0)]
            if now[0].step:
                # Several workers at once, so that one recovery meets another fault.
                now += [fault for fault in waiting if fault.step][: len(self.workers) - 1]
                for fault in now[1:]:
                    waiting.remove(fault)
                self._strike(now)
            else:
                getattr(self, "_" + now[0].kind.lower().replace(" ", "_"))()
            self._settle()
            for fault in now:
                self.done[fault.kind] += 1
                report(f"{self.done.total():4} {fault.kind} {fault.step}")

    def stop(self, *workers: ForkedWorker) -> None:
        for worker in workers:
            self.workers.remove(worker)
            worker.process.send_signal(SIGTERM)
        for worker in workers:
            # On a starved machine a stop can reach its time limit, which is only one more crash.
            if (status := worker.wait()) and "did not answer while stopping" not in worker.log:
                raise AssertionError(
                    f"a worker stopped with status {status}:\n{worker.log[-5000:]}"
                )

    def _strike(self, faults: list[Fault]) -> None:
        struck = list(zip(self.random.sample(self.workers, len(faults)), faults, strict=True))
        for worker, (kind, step) in sorted(struck, key=lambda pair: pair[1].step == ANY_MOMENT):
            self.workers.remove(worker)
            worker.expected_to_run = kind == "freeze"
            signal = SIGKILL if kind == "kill" else SIGSTOP
            if step == ANY_MOMENT:
                time.sleep(self.random.uniform(0, 1.5))
                worker.process.send_signal(signal)
            else:
                worker.arm(step, signal)
        armed = [(worker, fault.step) for worker, fault in struck if fault.step != ANY_MOMENT]
        frozen = [worker for worker, fault in struck if fault.kind == "freeze"]
        self.live.wait_for(
            lambda: all(w.sprung or step == STEPS[-1] for w, step in armed), pause=0.02
        )
        if frozen:
            self.feed.erase_someone.set()  # Their rows may be in a sleeper's hands.
        for _ in range(len(struck) - len(frozen)):
            self._start()
        if not self.workers:
            self._start()
        self.live.wait_for(lambda: all(worker.sprung for worker, _ in armed))
        if frozen:
            self._settle()
            for worker in frozen:
                worker.process.send_signal(SIGCONT)
            self.workers += frozen
        if len(self.workers) > 3:
            self.stop(self.workers[0])

    def _add(self) -> None:
        if len(self.workers) == 3:
            self._remove()
        self._start()

    def _remove(self) -> None:
        if len(self.workers) == 2:
            self._start()
            self._settle()
        self.stop(self.random.choice(self.workers))

    def _change_a_rule(self) -> None:
        """For one worker, so the rule also changes whenever a partition comes to it or leaves."""
        self.live.settings.append(f"rules.high_churn_risk.min_risk={self.random.uniform(0.1, 0.4)}")
        self.stop(self.random.choice(self.workers))
        self._start()

    def _compact(self) -> None:
        """From now on the broker compacts every few seconds. All state is then loaded anew."""
        config = {"cleanup.policy": "compact", "segment.ms": "5000", "delete.retention.ms": "5000"}
        config["min.cleanable.dirty.ratio"] = "0.1"
        self.live.configure("state", config)

        def oldest_marks() -> dict[int, int]:
            records = reversed(self.live.read("state"))
            return {record.partition: record.offset for record in records if record.key == b"mark"}

        before = oldest_marks()
        self.live.wait_for(lambda: all(n > before[p] for p, n in oldest_marks().items()), pause=2)
        count = len(self.workers)
        self.stop(*self.workers)
        for _ in range(count):
            self._start()

    def _restart_the_broker(self) -> None:
        """With transactions open, but none half decided: Kafka itself can lose those.

        docs/guarantees.md describes that fault.
        """
        for worker in self.workers:
            worker.process.send_signal(SIGSTOP)
        time.sleep(MARKERS_SECONDS)
        self.kafka.kill()
        for worker in self.workers:
            worker.process.send_signal(SIGCONT)
        self.kafka.start()
        self._wait_for_checkpoints()

    def _kill_clickhouse(self) -> None:
        self.clickhouse.kill()
        try:
            time.sleep(self.outage_seconds)
            self.live.wait_for(
                lambda: all("ClickHouse" in w.get("/readyz")[1] for w in self.workers)
            )
        finally:
            self.clickhouse.start()
        self._wait_for_checkpoints()

    def _start(self) -> None:
        self.workers.append(self.live.start_worker(fault=self.fault, kind=ForkedWorker))

    def _held(self) -> float:
        return sum(worker.metric("playpulse_partitions") for worker in self.workers)

    def _all_ready(self) -> bool:
        return all(worker.ready() for worker in self.workers)

    def _settle(self) -> None:
        """Until the workers share all partitions. They need not have caught up."""
        self.live.wait_for(lambda: self._all_ready() and self._held() == PARTITIONS, pause=0.3)

    def _wait_for_checkpoints(self) -> None:
        name = "playpulse_checkpoints_total"
        before = [worker.metric(name) for worker in self.workers]
        pairs = list(zip(self.workers, before, strict=True))
        self.live.wait_for(lambda: all(worker.metric(name) > n for worker, n in pairs), pause=0.3)
