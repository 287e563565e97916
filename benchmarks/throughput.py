"""Events a second with every analysis on: replay beside release 0.1.0, and a worker beside peers.

Replay is timed as the whole command, on all cores, into a new embedded store. It takes a log of one
server, and one with as many players on several. The worker runs both stages, and the peers keep
only sessions. Each of those has one core, and the servers another. Their start-up is left out, and
their sessions are checked against a count made here. The contenders take turns.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import click
import orjson

from benchmarks import live, peers
from benchmarks.cores import pinned_servers
from benchmarks.logs import DAYS, PLAYERS, millis, simulated
from benchmarks.releases import alone_option, contenders
from benchmarks.targets import Target, in_turns, runs_option, show_medians
from schemas.time import MINUTE
from scripts.deployment import Deployment

RATE, CPU = "Events a second", "CPU for each event, µs"
SERVERS = 4
REPLAY_TARGETS = [Target(RATE, least=1.5)]
WORKER_TARGETS = [Target(RATE, least=1), Target(RATE, against=2)]
PEERS = {
    f"Quix Streams {peers.version('quixstreams')}": "quix",
    f"Stock Faust {peers.version('faust-streaming')}": "faust",
}


def race(
    title: str, runners: dict[str, Callable[[], live.Rate]], runs: int, targets: list[Target]
) -> None:
    figures = {name: {RATE: [], CPU: []} for name in runners}
    for name in in_turns(list(runners), runs):
        click.echo(f"{name}: {(rate := runners[name]())}")
        figures[name][RATE].append(rate.per_second)
        figures[name][CPU].append(rate.cpu_seconds / rate.events * 1e6)
    show_medians(title, figures, targets)


def race_replays(players: int, days: int, runs: int, alone: bool, settings: Sequence[str]) -> None:
    ours, *others = releases = contenders(alone)
    live.compile_kernels(*releases)
    for servers, where in {1: "one server", SERVERS: f"{SERVERS} servers"}.items():
        log = simulated(players, days, servers)
        runners = {ours.name: partial(live.replay, ours, log, settings)}
        runners |= {other.name: partial(live.replay, other, log) for other in others}
        title = f"Replay of {events_in(log):,} simulated events on {where}."
        race(title, runners, runs, REPLAY_TARGETS)


def race_worker(log: Path, runs: int, alone: bool, settings: Sequence[str], seconds: float) -> None:
    (ours,) = contenders(alone=True)
    live.compile_kernels()
    with pinned_servers() as servers, live.deployment(*servers, ["kafka.partitions=1"]) as theirs:
        runners = {ours.name: partial(run_worker, servers, log, settings)}
        if not alone:
            peers.send_by_player(theirs, log)
            runners |= {name: partial(run_peer, name, theirs, log, seconds) for name in PEERS}
        race(f"One worker, on {events_in(log):,} simulated events.", runners, runs, WORKER_TARGETS)


def run_worker(servers: tuple[str, str], log: Path, settings: Sequence[str]) -> live.Rate:
    with live.deployment(*servers, settings) as deployed:
        live.send_world(deployed, log)
        rate = live.drain(deployed)
        deployed.workers[0].stop()
        sessions = deployed.query("SELECT count() FROM sessions")[0][0]
    check("The worker", log, events_in(log), sessions)
    return rate


def run_peer(name: str, deployed: Deployment, log: Path, seconds: float) -> live.Rate:
    rate, events, sessions = peers.run_peer(PEERS[name], deployed, seconds)
    check(name, log, events, sessions)
    return rate


def check(name: str, log: Path, events: int, sessions: int) -> None:
    if sessions != (expected := bisect_left(session_starts(log), events)):
        raise click.ClickException(
            f"{name} found {sessions:,} sessions in {events:,} events, which hold {expected:,}"
        )


@cache
def events_in(log: Path) -> int:
    with log.open("rb") as file:
        return sum(1 for _ in file)


@cache
def session_starts(log: Path) -> list[int]:
    """The numbers, from 0, of the lines that open a session."""
    starts, last_active = [], {}
    with log.open("rb") as file:
        for number, event in enumerate(map(orjson.loads, file)):
            if event.get("type") in (None, "task", "presence"):
                ts = millis(event["ts"])
                if ts > last_active.get(event["player"], 0) + 30 * MINUTE:
                    starts.append(number)
                last_active[event["player"]] = ts
    return starts


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["replay", "worker"]))
@click.option("--players", default=PLAYERS, show_default=True, help="In the worker's log.")
@click.option("--replay-players", default=PLAYERS // 3, show_default=True)
@click.option("--days", default=DAYS, show_default=True)
@click.option("--peer-seconds", default=20.0, show_default=True, help="How long a peer is timed.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="For this checkout.")
@runs_option
@alone_option
def main(
    only: str | None,
    players: int,
    replay_players: int,
    days: int,
    peer_seconds: float,
    settings: tuple[str, ...],
    runs: int,
    alone: bool,
) -> None:
    if only != "worker":
        race_replays(replay_players, days, runs, alone, settings)
    if only != "replay":
        race_worker(simulated(players, days), runs, alone, settings, peer_seconds)


if __name__ == "__main__":
    main()
