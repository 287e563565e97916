"""Events a second with every model on, beside a bare `orjson.loads` loop and two peers.

All take the same simulated log in one run. Replay is timed as the whole command, on both cores,
into a new embedded store. The worker and each peer have one core, and the servers the other;
their start-up is left out, and their sessions are checked against a count made here. Each is
compared by its share of the loop's rate at the time.
"""

import os
import time
from bisect import bisect_left
from functools import cache
from pathlib import Path

import click
import orjson

from benchmarks import live, peers
from benchmarks.cores import pinned_servers
from benchmarks.logs import DAYS, PLAYERS, millis, simulated
from benchmarks.speedometer import Speedometer
from benchmarks.targets import markdown, verdict
from schemas.time import MINUTE

PEERS = {"quix": "quixstreams", "faust": "faust-streaming"}
NAMES = {
    "loop": "A bare `orjson.loads` loop",
    "replay": "Replay",
    "worker": "One worker",
    "quix": f"Quix Streams {peers.version(PEERS['quix'])}, only sessions",
    "faust": f"Stock Faust {peers.version(PEERS['faust'])}, only sessions",
}
TARGETS = [("replay", "loop", 0.1), ("worker", "quix", 2), ("worker", "faust", 15)]


class Race:
    def __init__(self, log: Path, settings: tuple[str, ...]) -> None:
        self._log, self._settings = log, settings
        with log.open("rb") as file:
            self._events = sum(1 for _ in file)
        self._speedometer = Speedometer(log)
        self._rates: dict[str, tuple[float, float]] = {}
        """Each run's, and the loop's meanwhile."""

    def replay(self) -> None:
        began, cpu = time.perf_counter(), _cpu_of_children()
        live.replay(self._log, self._settings)
        seconds = time.perf_counter() - began
        self._note("replay", live.Rate(self._events, seconds, _cpu_of_children() - cpu))

    def worker(self, broker: str, clickhouse: str) -> None:
        with live.deployment(broker, clickhouse, self._settings) as deployed:
            live.send_world(deployed, self._log)
            rate = live.drain(deployed)
            self._note("worker", rate)
            deployed.workers[0].stop()
            self._check(
                "worker", self._events, deployed.query("SELECT count() FROM sessions")[0][0]
            )

    def peers(self, names: list[str], seconds: float, broker: str, clickhouse: str) -> None:
        with live.deployment(broker, clickhouse, ["kafka.partitions=1"]) as deployed:
            peers.send_by_player(deployed, self._log)
            for name in names:
                rate, events, sessions = peers.run_peer(name, deployed, seconds)
                self._note(name, rate)
                self._check(name, events, sessions)

    def report(self) -> None:
        shares = {"loop": 1.0} | {name: rate / loop for name, (rate, loop) in self._rates.items()}
        markdown(
            f"Simulated, {self._events:,} events.",
            ["Run", "Events a second", "The loop's rate meanwhile", "Share of it"],
            [
                [NAMES[name], f"{rate:,.0f}", f"{loop:,.0f}", f"{shares[name]:.4f}"]
                for name, (rate, loop) in self._rates.items()
            ],
        )
        rows = []
        for ours, theirs, target in TARGETS:
            if ours in shares and theirs in shares:
                ratio = shares[ours] / shares[theirs]
                outcome = [f"{ratio:.3g}", f"{target}", verdict(ratio >= target)]
                rows.append([NAMES[ours], NAMES[theirs], *outcome])
        if rows:
            title = f"With {', '.join(self._settings) or 'every model on'}."
            markdown(title, ["Run", "Against", "Ratio", "Target", "Result"], rows)

    def _note(self, name: str, rate: live.Rate) -> None:
        self._rates[name] = rate.per_second, self._speedometer.over_the_last(rate.seconds)
        click.echo(f"{NAMES[name]}: {rate}")

    def _check(self, name: str, events: int, sessions: int) -> None:
        if sessions != (expected := bisect_left(session_starts(self._log), events)):
            raise click.ClickException(
                f"{name} found {sessions:,} sessions in {events:,} events, which hold {expected:,}"
            )
        click.echo(f"  Its {sessions:,} sessions in {events:,} events are right.")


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


def _cpu_of_children() -> float:
    return sum(os.times()[2:4])


@click.command(help=__doc__)
@click.option("--only", "parts", multiple=True, type=click.Choice(["replay", "worker", *PEERS]))
@click.option("--players", default=PLAYERS, show_default=True)
@click.option("--days", default=DAYS, show_default=True)
@click.option("--log", type=click.Path(exists=True, path_type=Path), help="One simulated world.")
@click.option("--peer-seconds", default=25.0, show_default=True, help="How long a peer is timed.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE")
def main(
    parts: tuple[str, ...],
    players: int,
    days: int,
    log: Path | None,
    peer_seconds: float,
    settings: tuple[str, ...],
) -> None:
    parts = parts or ("replay", "worker", *PEERS)
    rivals = [name for name in PEERS if name in parts]
    race = Race(log or simulated(players, days), settings)
    if "replay" in parts or "worker" in parts:
        live.compile_kernels()
    if "replay" in parts:
        race.replay()
    if "worker" in parts or rivals:
        with pinned_servers() as servers:
            if "worker" in parts:
                race.worker(*servers)
            if rivals:
                race.peers(rivals, peer_seconds, *servers)
    race.report()


if __name__ == "__main__":
    main()
