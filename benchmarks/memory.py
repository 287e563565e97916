"""Resident memory with every model on: for each of a million players, and over a long run.

A million players take too long to simulate. So a game is played until only 5% of all who ever
played were active in its last day. Its checkpoint of the day before is restored into many
engines, each from bytes of its own, and each plays that last day. The growth of the process is
then the cost of a world, fixed-size models included. The same for a game of a tenth the players
separates the two: the difference is put down to the players. Strings that Python interns are
shared among the copies, and so are counted once.

For the long run, the same players play the same four weeks again and again, with new event ids.
"""

import gc
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import click
import msgspec
import orjson

from benchmarks.engine_work import Host, fresh_process
from benchmarks.live import compile_kernels
from benchmarks.logs import DAYS, PLAYERS, by_day, millis, simulated
from benchmarks.targets import markdown, verdict
from processors.engine import Engine
from schemas.time import DAY, to_text

MILLION = 1_000_000
ACTIVE_SHARE = 0.05
TARGET_BYTES = 4_096
LAP_DAYS, LAP_PLAYERS = 28, 200
FLAT = 0.02
"""The most that memory and the checkpoint may grow over the second half of the long run."""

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


def resident() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def censuses(log: Path) -> list[Census]:
    """At the end of each day."""
    known, days = set(), []
    for lines in by_day(log):
        known |= (active := {orjson.loads(line)["player"] for line in lines})
        days.append(Census(len(known), len(active)))
    return days


def typical_day(days: list[Census]) -> int:
    """The first whose active share, and that of the week up to it, are both about the target's."""
    shares = [day.active / day.players for day in days]
    for day in range(6, len(days)):
        if sum(shares[day - 6 : day + 1]) / 7 <= ACTIVE_SHARE <= shares[day]:
            return day
    raise click.ClickException(f"the active share never falls to {ACTIVE_SHARE:.0%}")


def eve_of(log: Path, day: int) -> tuple[bytes, list[bytes]]:
    """The checkpoint before that day, and the day's events."""
    host, days = Host(), by_day(log)
    host.saved = {}
    for _ in range(day):
        host.feed(next(days))
    host.save()
    return msgspec.msgpack.encode(host.saved), next(days)


def bytes_of_a_copy(checkpoint: bytes, last_day: list[bytes], copies: int) -> float:
    def copy() -> Engine:
        host = Host(Engine.restore(msgspec.msgpack.decode(checkpoint)))
        host.feed(last_day)
        host.save()
        return host.engine

    # The first loads the kernels, and grows the heap by what a restore needs for a moment.
    engines = [copy()]
    before = resident()
    engines += (copy() for _ in range(copies))
    return (resident() - before) / copies


def show_players(players: int, restored: int) -> None:
    logs = [simulated(players // 10, 10 * DAYS), simulated(players, 10 * DAYS)]
    day = typical_day(large := censuses(logs[1]))
    counts, rows, held = [censuses(logs[0])[day], large[day]], [], []
    copies = max(round(restored / counts[1].players), 1)
    for log, count in zip(logs, counts, strict=True):
        checkpoint, last_day = eve_of(log, day)
        with fresh_process() as process:
            held.append(process.submit(bytes_of_a_copy, checkpoint, last_day, copies).result())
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


def show_long_run(laps: int) -> None:
    with simulated(LAP_PLAYERS, LAP_DAYS).open("rb") as file:
        events = [(millis(event["ts"]), event) for event in map(orjson.loads, file)]

    def again(ts: int, event: dict, lap: int) -> bytes:
        fresh = {"ts": to_text(ts + lap * LAP_DAYS * DAY), "id": f"{event['id']}-{lap}"}
        # Standing parties keep their ids, but those of strangers' groups never return.
        if event.get("group", "").startswith("g"):
            fresh["group"] = f"{event['group']}-{lap}"
        return orjson.dumps(event | fresh)

    host, sizes, rows = Host(), {}, []
    host.saved = {}
    for lap in range(1, laps + 1):
        host.feed(again(ts, event, lap) for ts, event in events)
        if lap in (1, laps // 4, laps // 2, 3 * laps // 4, laps):
            host.save()
            sizes[lap] = resident(), sum(len(key) + len(value) for key, value in host.saved.items())
            megabytes = [f"{size / 1e6:,.2f}" for size in sizes[lap]]
            rows.append([f"{lap * LAP_DAYS:,}", f"{host.events:,}", *megabytes])
            click.echo(f"Day {rows[-1][0]}: {megabytes[0]} MB resident")
    growth = [end / middle - 1 for middle, end in zip(sizes[laps // 2], sizes[laps], strict=True)]
    markdown(
        f"Simulated, {len({event['player'] for _, event in events})} players. Over the second "
        f"half the process grew by {growth[0]:.1%} and the checkpoint by {growth[1]:.1%}, where "
        f"{FLAT:.0%} is allowed: {verdict(max(growth) <= FLAT)}.",
        ["Day", "Events", "Resident MB", "Checkpoint's MB"],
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
