"""Resident memory with every model on: for each of a million players, and over a long run.

A million players take too long to simulate. So a game is played until only 5% of all who ever
played were active in its last day. Its checkpoint of the day before is restored into many
engines, each from bytes of its own, with the checksums that a worker keeps of it, and each plays
that last day. The growth of the process is then the cost of a world, fixed-size models included.
The same for a game of a tenth the players separates the two: the difference is put down to the
players. Strings that Python interns are shared among the copies, and so are counted once.

For the long run, the same players play the same four weeks again and again, with new event ids.
"""

import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click
import msgspec
import orjson

from benchmarks.engine_work import Host, fresh_process, resident
from benchmarks.live import compile_kernels
from benchmarks.logs import DAYS, PLAYERS, by_day, simulated
from benchmarks.long_run import LAP_DAYS, LAP_PLAYERS, show_long_run
from benchmarks.targets import markdown, verdict
from processors import engine
from schemas.settings.kafka import KafkaSettings

MILLION = 1_000_000
GAME_DAYS = 10 * DAYS
ACTIVE_SHARE = 0.05
TARGET_BYTES = 4_096
FLUSHES = 100

SORT = """
import re, sys
from playpulse.progress import spooled
with spooled(sys.argv[1:], None, False) as spool:
    records = sum(1 for _ in spool.records())
# Not ru_maxrss, which a child inherits from its parent.
print(records, re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""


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


def eve_of(log: Path, day: int) -> tuple[bytes, list[bytes]]:
    """The checkpoint before that day, and the day's events."""
    host, days = Host(), by_day(log)
    host.saved = {}
    for _ in range(day):
        host.feed(next(days))
    host.save()
    return msgspec.msgpack.encode(host.saved), next(days)


def bytes_of_a_copy(checkpoint: bytes, last_day: list[bytes], players: int, copies: int) -> float:
    # Its share of what the engines of a million players, in the default partitions, keep awake.
    engine.ALWAYS_AWAKE = engine.ALWAYS_AWAKE * KafkaSettings().partitions * players // MILLION
    stride = len(last_day) // FLUSHES + 1

    def copy() -> Host:
        saved = msgspec.msgpack.decode(checkpoint)
        host = Host(engine.Engine.restore(saved))
        list(host.pieces.cut(saved))
        del saved
        for first in range(0, len(last_day), stride):
            host.feed(last_day[first : first + stride])
            host.flush()
        host.save()
        return host

    # The first loads the kernels, and grows the heap by what a restore needs for a moment.
    engines = [copy()]
    before = resident()
    engines += (copy() for _ in range(copies))
    return (resident() - before) / copies


def show_players(players: int, restored: int) -> None:
    logs = [simulated(players // 10, GAME_DAYS), simulated(players, GAME_DAYS)]
    day, large = typical_day(logs[1])
    counts, rows, held = [next(islice(censuses(logs[0]), day, None)), large], [], []
    copies = max(round(restored / counts[1].players), 1)
    for log, count in zip(logs, counts, strict=True):
        checkpoint, last_day = eve_of(log, day)
        with fresh_process() as process:
            task = process.submit(bytes_of_a_copy, checkpoint, last_day, count.players, copies)
            held.append(task.result())
        each = [f"{size / count.players:,.0f}" for size in (held[-1], len(checkpoint))]
        rows.append([f"{count.players:,}", f"{count.active / count.players:.1%}", *each])
        click.echo(f"A world of {count.players:,} players holds {held[-1] / 1e6:.1f} MB")
    further = (held[1] - held[0]) / (counts[1].players - counts[0].players)
    fixed = held[1] - further * counts[1].players
    each = further + fixed / MILLION
    markdown(
        f"Simulated, on day {day + 1}, over {copies} copies of each world. A world takes "
        f"{fixed / 1e6:.1f} MB, and {further:,.0f} bytes a player. By calculation a million take "
        f"{each:,.0f} bytes each, against {TARGET_BYTES:,}: {verdict(each <= TARGET_BYTES)}.",
        ["Players", "Active that day", "Resident bytes each, models included", "In a checkpoint"],
        rows,
    )


def show_sorting() -> None:
    """Copies of one log, end to end, are as unsorted as a log can be."""
    text, rows = simulated(LAP_PLAYERS, LAP_DAYS).read_bytes(), []
    for copies in (1, 10):
        with tempfile.NamedTemporaryFile(suffix=".jsonl") as log:
            Path(log.name).write_bytes(text * copies)
            answer = subprocess.check_output([sys.executable, "-c", SORT, log.name])
        records, kilobytes = map(int, answer.split())
        rows.append([f"{records:,}", f"{kilobytes // 1024}"])
    markdown("Reading and sorting a simulated log.", ["Records", "Peak MB"], rows)


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["players", "long-run", "sorting"]))
@click.option("--players", default=PLAYERS, show_default=True, help="Of the larger game.")
@click.option("--restored", default=100_000, show_default=True, help="Players in all its copies.")
@click.option("--laps", default=26, show_default=True, type=click.IntRange(2), help="Of 4 weeks.")
def main(only: str | None, players: int, restored: int, laps: int) -> None:
    if only != "sorting":
        compile_kernels()
    if only in (None, "players"):
        show_players(players, restored)
    if only in (None, "long-run"):
        with fresh_process() as process:
            process.submit(show_long_run, laps).result()
    if only in (None, "sorting"):
        show_sorting()


if __name__ == "__main__":
    main()
