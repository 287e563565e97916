"""Simulated logs, kept in the user's cache folder between runs."""

import os
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import groupby, repeat
from pathlib import Path

import click

from playpulse.simulator import Game, Scenario
from schemas.time import to_millis

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "playpulse", "benchmarks")
PLAYERS, DAYS = 3_000, 45


def simulated(players: int, days: int, servers: int = 1) -> Path:
    """The default scenario. Delete the cache's logs after a change to the simulator."""
    several = f"-{servers}-servers" if servers > 1 else ""
    log = CACHE / f"{players}-players-{days}-days{several}.jsonl"
    if not log.exists():
        click.echo(f"Simulating {log}", err=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        unfinished = log.with_suffix(f".{os.getpid()}")
        try:
            with unfinished.open("wb") as file:
                scenario = Scenario(players, days, servers=servers)
                file.writelines(Game(scenario, keep_truth=False).lines())
            unfinished.rename(log)
        finally:
            unfinished.unlink(missing_ok=True)
    return log


def millis(text: str) -> int:
    return to_millis(datetime.fromisoformat(text))


def by_day(log: Path) -> Iterator[list[bytes]]:
    """A simulated log's lines for each day of its scenario, and then empty days without end."""
    today = Scenario().start.date()
    with log.open("rb") as file:
        # Each line begins like {"ts":"2026-01-05.
        for text, lines in groupby(file, key=lambda line: line[7:17]):
            day = date.fromisoformat(text.decode())
            yield from repeat([], (day - today).days)
            yield list(lines)
            today = day + timedelta(days=1)
    yield from repeat([])
