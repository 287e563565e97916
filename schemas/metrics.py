"""Every Prometheus metric of a worker. They are updated per batch, never per record."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)

disable_created_metrics()  # type: ignore[no-untyped-call]
REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(name, meaning, labels, namespace="playpulse", registry=REGISTRY)


def _gauge(name: str, meaning: str, *labels: str) -> Gauge:
    return Gauge(name, meaning, labels, namespace="playpulse", registry=REGISTRY)


def _seconds(name: str, meaning: str) -> Histogram:
    buckets = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)
    return Histogram(name, meaning, namespace="playpulse", buckets=buckets, registry=REGISTRY)


RECORDS = _counter(
    "records_total", "Records handled: accepted, duplicate, rejected or forwarded", "outcome"
)
LATE_EVENTS = _counter("late_events_total", "Activity from well before its player's newest session")
ALERTS = _counter(
    "alerts_total", "Raised alerts: published, or withheld as expired or paused", "outcome"
)
PAUSED = _gauge("alerts_paused", "1 while the kill switch is on")
ALERT_SECONDS = _seconds("alert_seconds", "From the append of an event to the commit of its alerts")

DELIVERIES = _counter(
    "deliveries_total", "Alerts delivered, failed, expired or paused", "endpoint", "status"
)
WEBHOOK_REQUESTS = _counter(
    "webhook_requests_total", "Requests: ok or failed", "endpoint", "outcome"
)
PENDING_DELIVERIES = _gauge("pending_deliveries", "Alerts taken up and not ended", "endpoint")
DELIVERY_SECONDS = _seconds("delivery_seconds", "From an alert's publication to its delivery")

PROCESS_UP = _gauge("process_up", "1 if this one of a worker's processes answered", "process")
PARTITIONS = _gauge("partitions", "Partitions that this worker has loaded and runs")
PEOPLE_STAGE = _gauge("people_stage", "1 while this worker has loaded and runs the people stage")
SUMMARIES = _counter("summaries_total", "Summaries and marks that the people stage has taken")
LAG = _gauge("lag_records", "Offsets from what was processed to the partition's end", "partition")
DELAY = _gauge("delay_seconds", "From append to processing, for the last record", "partition")
STALLED = _gauge("stalled_seconds", "Time since the slowest partition last made progress")

ROWS = _counter("rows_total", "Rows inserted into ClickHouse")
BUFFERED_ROWS = _gauge("buffered_rows", "Rows that wait for ClickHouse")
STORE_TROUBLE = _gauge("store_trouble", "1 while ClickHouse fails or does not answer")
INSERT_SECONDS = _seconds("insert_seconds", "The time of one flush to ClickHouse")
INSERT_FAILURES = _counter("insert_failures_total", "Flushes that failed and were tried again")

CHECKPOINTS = _counter("checkpoints_total", "Checkpoints committed")
CHECKPOINT_BYTES = _counter("checkpoint_bytes_total", "Bytes of state that they wrote")
TRANSACTION_SECONDS = _seconds("transaction_seconds", "The time of one Kafka transaction")
KAFKA_FAILURES = _counter("kafka_failures_total", "Faults that made a partition fence and reload")
ENGINE_FAILURES = _counter(
    "engine_failures_total", "Records and timers that were left out for making the engine raise"
)
LOADS = _counter("loads_total", "Partitions taken over: fresh, restored or kept in memory", "state")
PEOPLE_LOADS = _counter("people_loads_total", "The same for the people stage", "state")

# Prometheus sees no increase in a counter that first appears above zero.
for outcome in ("accepted", "duplicate", "rejected", "forwarded"):
    RECORDS.labels(outcome)
for outcome in ("published", "expired", "paused"):
    ALERTS.labels(outcome)
