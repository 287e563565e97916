"""One world of a million players, 5% of them active in a day, and the memory that it takes.

So many take too long to simulate. A smaller game is played until only 5% of all who ever played
are active in a day. Each player's records in both stages' checkpoints are then copied under new
ids. An engine restores those, and flushes until it has nothing more to put away. A new process
restores that engine's checkpoint, and all the copies play the next day. The memory is the growth of
that process over the restore and the day.
"""

import json
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click
import msgspec
import orjson

from benchmarks.copies import MARK, Origins, copied, numbers, origins_in, unchunked
from benchmarks.engine_work import Host, fresh_process, resident
from benchmarks.logs import DAYS, by_day, simulated
from benchmarks.targets import Target, show_medians
from online_models.warm_up import warm_up
from playpulse.simulator.names import server_name
from processors.engine import PEOPLE, Engine
from schemas.settings import Analysis

GAME_DAYS = 10 * DAYS
ACTIVE_SHARE = 0.05
TARGET_BYTES = 4_096
AFTER = "Resident after the day"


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


def eve_of(log: Path, day: int) -> tuple[dict[str, bytes], Origins, list[bytes]]:
    """The checkpoint before that day, its people, and the day's events."""
    host, days = Host(), by_day(log)
    host.saved = {}
    for _ in range(day):
        host.feed(marked(next(days)))
    host.save()
    saved = unchunked(host.saved)
    # A party's id is a hash, so it gets the mark in place of its last digits.
    for party in [json.loads(name)[2] for name in saved if '"groups/streaks"' in name]:
        new = party[: -len(MARK)] + MARK
        saved = {
            name.replace(party, new): value.replace(party.encode(), new.encode())
            for name, value in saved.items()
        }
    return saved, origins_in(host.engine.people), list(marked(next(days)))


def population(engine: Engine) -> list[int]:
    return [len(engine.play.worlds[server_name(0)].characters), len(engine.people.game.people)]


def write_copies(saved: dict[str, bytes], origins: Origins, copies: int, checkpoint: Path) -> None:
    wanted = [copies * count for count in population(Engine.restore(saved))]
    records = copied(saved, origins, copies)
    host = Host(Engine.restore(records))
    if (found := population(host.engine)) != wanted:
        raise click.ClickException(f"the copies have {found} characters and people, not {wanted}")
    host.saved = records
    while host.save():
        pass
    checkpoint.write_bytes(msgspec.msgpack.encode(records))


def measure(checkpoint: Path, last_day: list[bytes], copies: int, players: int) -> dict[str, float]:
    warm_up(Analysis())
    mark, marks = MARK.encode(), [number.encode() for number in numbers(copies)]
    before = resident()
    records = msgspec.msgpack.decode(checkpoint.read_bytes())
    size = sum(len(name) + len(value) for name, value in records.items())
    of_people = sum(len(n) + len(value) for n, value in records.items() if n.startswith(PEOPLE))
    host = Host(Engine.restore(records))
    for name, value in records.items():
        host.pieces.cut({name: value})
    del records
    restored, began = resident() - before, time.process_time()
    host.feed(line.replace(mark, number) for line in last_day for number in marks)
    host.save()
    rate = host.events / (time.process_time() - began)
    return {
        "In a checkpoint": size / players,
        "The people stage's part of that": of_people / players,
        "Resident when restored": restored / players,
        AFTER: (resident() - before) / players,
        "That day's events for each second of CPU": rate,
    }


def show_million(game_players: int, players: int, runs: int) -> None:
    log = simulated(game_players, GAME_DAYS)
    day, count = typical_day(log)
    saved, origins, last_day = eve_of(log, day)
    copies, figures = -(-players // count.players), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = Path(folder, "checkpoint")
        with fresh_process() as process:
            process.submit(write_copies, saved, origins, copies, checkpoint).result()
        for _ in range(runs):
            with fresh_process() as process:
                run = process.submit(measure, checkpoint, last_day, copies, copies * count.players)
            for name, figure in run.result().items():
                figures[name].append(figure)
    show_medians(
        f"Simulated: {copies:,} copies of {count.players:,} players on day {day + 1}, "
        f"{count.active / count.players:.1%} of them active.",
        {"Bytes for each player": figures},
        [Target(AFTER, most=TARGET_BYTES, against=None)],
    )
