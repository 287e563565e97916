"""One chaos run, from an empty deployment to the checker's verdict."""

import uuid
from collections.abc import Callable
from pathlib import Path
from random import Random

from benchmarks.chaos.checker import Verdict, check
from benchmarks.chaos.faults import PARTITIONS, Chaos, Fault
from benchmarks.chaos.feed import Feed
from scripts.deployment import ROOT, Deployment
from scripts.servers import Server

SETTINGS = [
    f"kafka.partitions={PARTITIONS}",
    "kafka.tick_seconds=1",
    "kafka.flush_seconds=2",
    "kafka.checkpoint_seconds=2",
    "kafka.buffer_rows=2000",
    # Labels mature within the run, and alerts from a simulated past are published.
    "churn.horizon_days=2",
    "alerts.expiry_minutes=20000000",
    "alerts.max_per_person=1000",
    "rules.high_churn_risk.min_risk=0.2",
    "rules.high_churn_risk.cooldown_days=1",
    # So that every worker has alerts to commit every few seconds.
    "rules.setback.trigger=failure_streak",
    "rules.setback.failures=1",
    "rules.setback.cooldown_days=0",
]


def run(
    faults: list[Fault],
    seed: int,
    kafka: Server,
    clickhouse: Server,
    logs: Path,
    outage_seconds: float = 60,
    fault: str = "",
    report: Callable[[str], None] = print,
) -> Verdict:
    """`fault` is Python that runs in each worker first."""
    store = f"clickhouse://{clickhouse.address}/chaos_{uuid.uuid4().hex[:12]}"
    with Deployment(kafka.address, store, logs, SETTINGS) as live:
        live.config = ROOT / "examples" / "rules.toml"
        with Feed(kafka.address, live.topics().events, PARTITIONS, seed) as feed:
            chaos = Chaos(live, feed, kafka, clickhouse, Random(seed), outage_seconds, fault)
            chaos.run(faults, report)
        live.wait_until_saved()
        chaos.stop(*chaos.workers)
        verdict = check(live, feed.ledger)
    kinds = ", ".join(f"{kind} {count}" for kind, count in chaos.done.most_common())
    verdict.facts.insert(0, f"{chaos.done.total()} faults: {kinds}")
    return verdict
