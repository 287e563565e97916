"""One world of a million players, 5% of them active in a day, and the memory that it takes.

So many take too long to simulate. A smaller game is played until only 5% of all who ever played
are active in a day. Each player's records in its checkpoint are then copied under new ids, and all
the copies play the next day. The memory is the growth of the process over the restore and that day.
"""

import json
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click
import orjson

from benchmarks.engine_work import Host, fresh_process, resident
from benchmarks.logs import DAYS, by_day, simulated
from benchmarks.targets import markdown, verdict
from online_models.warm_up import warm_up
from processors.engine import Engine
from schemas.settings import Analysis

GAME_DAYS = 10 * DAYS
ACTIVE_SHARE = 0.05
TARGET_BYTES = 4_096
MARK = "~wxyz"
"""Ends every id, and is replaced by the number of the copy."""


class Census(NamedTuple):
    players: int
    active: int


def censuses(log: Path) -> Iterator[Census]:
    """At the end of each day."""
    known = set()
    for lines in islice(by_day(log), GAME_DAYS):
        known |= (active := {orjson.loads(line)["player"] for line in lines})
        yield Census(len(known), len(active))


def typical_day(log: Path) -> tuple[int, Census]:
    """The first with at least the target's active share, in a week that averages no more."""
    week = deque([1.0] * 7, maxlen=7)
    for day, count in enumerate(censuses(log)):
        week.append(count.active / max(count.players, 1))
        if fmean(week) <= ACTIVE_SHARE <= week[-1]:
            return day, count
    raise click.ClickException(f"the active share never falls to {ACTIVE_SHARE:.0%}")


def marked(lines: list[bytes]) -> Iterator[bytes]:
    for event in map(orjson.loads, lines):
        ids = {
            name: event[name] + MARK
            for name in ("player", "account", "partner", "group")
            if name in event
        }
        yield orjson.dumps(event | ids)


def eve_of(log: Path, day: int) -> tuple[dict[str, bytes], list[bytes]]:
    """The checkpoint before that day, and the day's events."""
    host, days = Host(), by_day(log)
    host.saved = {}
    for _ in range(day):
        host.feed(marked(next(days)))
    host.save()
    saved = host.saved
    # A party's id is a hash, so it gets the mark in place of its last digits.
    for party in [json.loads(name)[2] for name in saved if '"groups/streaks"' in name]:
        new = party[: -len(MARK)] + MARK
        saved = {
            name.replace(party, new): value.replace(party.encode(), new.encode())
            for name, value in saved.items()
        }
    return saved, list(marked(next(days)))


def measure(saved: dict[str, bytes], last_day: list[bytes], copies: int) -> list[float]:
    """The bytes of the checkpoint, after the restore and after the day; and the day's rate."""
    warm_up(Analysis())
    mark, numbers = MARK.encode(), [b"~%04d" % copy for copy in range(copies)]
    before = resident()
    records = {
        name.replace(MARK, number.decode()): value.replace(mark, number)
        for name, value in saved.items()
        for number in (numbers if MARK in name else numbers[:1])
    }
    size = sum(len(name) + len(value) for name, value in records.items())
    host = Host(Engine.restore(records))
    deque(host.pieces.cut(records), maxlen=0)
    del records
    restored, began = resident() - before, time.process_time()
    host.feed(line.replace(mark, number) for line in last_day for number in numbers)
    host.save()
    return [size, restored, resident() - before, host.events / (time.process_time() - began)]


def show_million(game_players: int, players: int) -> None:
    log = simulated(game_players, GAME_DAYS)
    day, count = typical_day(log)
    copies = -(-players // count.players)
    with fresh_process() as process:
        *sizes, rate = process.submit(measure, *eve_of(log, day), copies).result()
    each = [size / (copies * count.players) for size in sizes]
    markdown(
        f"Simulated: {copies:,} copies of {count.players:,} players on day {day + 1}, "
        f"{count.active / count.players:.1%} of them active, at {rate:,.0f} events a second. "
        f"The target is {TARGET_BYTES:,} bytes each: {verdict(each[-1] <= TARGET_BYTES)}.",
        ["In a checkpoint", "Resident when restored", "Resident after the day"],
        [[f"{size:,.0f}" for size in each]],
    )
