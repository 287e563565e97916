"""The engine's rate with ten times the players, and with ten times the history, all models on.

Three games are played up to their last days, each in a process of its own. Those days are then
timed in turns on one core, by CPU time, so that the machine's drift falls on all alike. The time
covers parsing, the engine, encoding its rows and taking its changes. The old game gains players
at the base's pace for ten times as long, so it also remembers ten times as many.
"""

import os
import time
from contextlib import ExitStack
from functools import cache
from itertools import islice
from pathlib import Path

import click

from benchmarks.cores import MEASURED
from benchmarks.engine_work import Host, fresh_process
from benchmarks.live import compile_kernels
from benchmarks.logs import DAYS, PLAYERS, by_day, simulated
from benchmarks.targets import markdown, verdict

TIMED_DAYS = 14
TARGET = 0.8


class Playing:
    def __init__(self, log: Path) -> None:
        self.host, self.days = Host(), by_day(log)


playing = cache(Playing)


def play_untimed(log: Path, days: int) -> None:
    game = playing(log)
    for lines in islice(game.days, days):
        game.host.feed(lines)
    game.host.save()
    game.host.events = 0
    os.sched_setaffinity(0, [MEASURED])


def time_a_day(log: Path, last: bool) -> tuple[int, float]:
    game = playing(log)
    lines = next(game.days)
    began = time.process_time()
    game.host.feed(lines)
    if last:
        game.host.save()
    return len(lines), time.process_time() - began


@click.command(help=__doc__)
@click.option("--players", default=PLAYERS // 10, show_default=True, help="Of the base game.")
@click.option("--days", default=DAYS, show_default=True, type=click.IntRange(TIMED_DAYS + 1))
def main(players: int, days: int) -> None:
    games = {
        "Base": (players, days),
        "Ten times the players": (10 * players, days),
        "Ten times the history": (10 * players, 10 * days),
    }
    logs = {name: simulated(*size) for name, size in games.items()}
    compile_kernels()
    events, seconds = dict.fromkeys(games, 0), dict.fromkeys(games, 0.0)
    with ExitStack() as stack:
        processes = {name: stack.enter_context(fresh_process()) for name in games}
        for untimed in [
            processes[name].submit(play_untimed, logs[name], length - TIMED_DAYS)
            for name, (_, length) in games.items()
        ]:
            untimed.result()
        for day in range(1, TIMED_DAYS + 1):
            for name, process in processes.items():
                count, spent = process.submit(time_a_day, logs[name], day == TIMED_DAYS).result()
                events[name] += count
                seconds[name] += spent
    rows = []
    for name, size in games.items():
        rate = events[name] / seconds[name]
        share = rate / (events["Base"] / seconds["Base"])
        figures = [f"{figure:,.0f}" for figure in (*size, events[name], rate)]
        result = "" if name == "Base" else verdict(share >= TARGET)
        rows.append([name, *figures, f"{share:.0%}", result])
    markdown(
        f"Simulated, over each game's last {TIMED_DAYS} days. The target is {TARGET:.0%}.",
        ["Game", "Players", "Days", "Events timed", "A second", "Of the base's rate", "Result"],
        rows,
    )


if __name__ == "__main__":
    main()
