"""One core for what is measured, and another for the servers and the benchmark itself."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import click

from scripts import servers

_allowed = sorted(os.sched_getaffinity(0))
MEASURED, OTHER = _allowed[0], _allowed[-1]


@contextmanager
def pinned(*cores: int) -> Iterator[None]:
    """Pin this thread. A process that it starts meanwhile stays pinned, with all its threads."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextmanager
def pinned_servers() -> Iterator[tuple[str, str]]:
    """The addresses of a throwaway Kafka and ClickHouse, which share a core with the caller."""
    if MEASURED == OTHER:
        click.echo("With only one core, the servers slow down what is measured.", err=True)
    with pinned(OTHER), servers.kafka_server() as kafka, servers.clickhouse_server() as clickhouse:
        yield kafka.address, clickhouse.address
