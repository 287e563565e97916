"""A cheap way to a real alert: a rule on two failures in a row, with the models switched off."""

import time

from tests.live.checks import event, produce

ANALYSES = "groups mentoring flow enjoyment sabaf forecasts walls anomalies churn"
STREAK = [
    *(f"{analysis}.enabled=false" for analysis in ANALYSES.split()),
    "rules.streak.trigger=failure_streak",
    "rules.streak.failures=2",
]
QUICK = [
    "kafka.partitions=2",
    "kafka.tick_seconds=0.5",
    "kafka.flush_seconds=0.3",
    "kafka.checkpoint_seconds=1",
]


def endpoint(name, **keys):
    return [f"delivery.endpoints.{name}.{key}={value}" for key, value in keys.items()]


def streaks(players, ago=0):
    return [event(p, ts=time.time() - ago, outcome="failure") for p in players for _ in range(2)]


def fire(live, players, ago=0):
    produce(live, streaks(players, ago), key=b"main")
