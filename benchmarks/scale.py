"""The engine's rate with ten times the players, with both stages and every analysis on.

Each game is played up to its last days, in a process of its own. Those days are then timed in turns
on one core, by CPU time, so that the machine's drift falls on all alike. The time covers parsing,
the engine, encoding its rows and taking its changes. `--history` adds a game that gains players at
the base's pace for ten times as long, so that it also remembers ten times as many.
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
from benchmarks.targets import Target, runs_option, show_medians

TIMED_DAYS = 14
BASE, MORE_PLAYERS, MORE_HISTORY = "Base", "Ten times the players", "Ten times the history"
TARGETS = {MORE_PLAYERS: 0.85, MORE_HISTORY: 0.8}
RATE = "Events for each second of CPU"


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


def rates(games: dict[str, tuple[int, int]]) -> dict[str, float]:
    """Each game is given as its players and its days."""
    logs = {name: simulated(*size) for name, size in games.items()}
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
    return {name: events[name] / seconds[name] for name in games}


@click.command(help=__doc__)
@click.option("--players", default=PLAYERS // 10, show_default=True, help="Of the base game.")
@click.option("--days", default=DAYS, show_default=True, type=click.IntRange(TIMED_DAYS + 1))
@click.option("--history", is_flag=True, help="Also time ten times the history.")
@runs_option
def main(players: int, days: int, history: bool, runs: int) -> None:
    games = {BASE: (players, days), MORE_PLAYERS: (10 * players, days)}
    games |= {MORE_HISTORY: (10 * players, 10 * days)} if history else {}
    compile_kernels()
    timed = [rates(games) for _ in range(runs)]
    for name in list(games)[1:]:
        figures = {game: {RATE: [run[game] for run in timed]} for game in (name, BASE)}
        title = f"Simulated, over the last {TIMED_DAYS} days. The base has {players:,} players."
        show_medians(title, figures, [Target(RATE, least=TARGETS[name])])


if __name__ == "__main__":
    main()
