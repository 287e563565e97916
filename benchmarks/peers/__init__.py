"""Other stream processors, keeping only sessions, in a virtual environment of their own.

They get the worker's events with `player` as the key, which spares them a repartition. Their topic
has one partition, as one world has, so what a peer got through is the start of the log.

`requirements.lock` is `requirements.in` as resolved by
`uv pip compile --python-version 3.11 --no-header --no-annotate`.
"""

import shutil
import subprocess
import tempfile
from hashlib import sha256
from pathlib import Path

import click
import orjson

from benchmarks.cores import MEASURED, pinned
from benchmarks.live import Rate, fill
from benchmarks.logs import CACHE
from benchmarks.releases import install, python_in
from scripts.deployment import PATIENCE_SECONDS, Deployment
from streams.kafka.records import Message

HERE = Path(__file__).parent
LOCK = HERE / "requirements.lock"


def version(package: str) -> str:
    return dict(line.split("==") for line in LOCK.read_text().splitlines())[package]


def environment() -> Path:
    """The peers' Python. Beside playpulse's own dependencies, they would resolve to old ones."""
    folder = CACHE / f"peers-{sha256(LOCK.read_bytes()).hexdigest()[:12]}"
    if not (installed := folder / ".venv" / "installed").exists():
        click.echo(f"Installing the peers into {folder}", err=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        install(folder, "--requirement", LOCK)
        installed.touch()
    return python_in(folder)


def send_by_player(live: Deployment, log: Path) -> None:
    with log.open("rb") as file:
        fill(live, 0, (Message(orjson.loads(x)["player"].encode(), x.rstrip()) for x in file))


def run_peer(name: str, live: Deployment, seconds: float) -> tuple[Rate, int, int]:
    """Its steady rate, all the events that it got through, and the sessions that it found."""
    program = [environment(), HERE / f"{name}_sessions.py"]
    arguments = [live.broker, live.topics().events, str(live.ends()[0]), str(seconds)]
    with tempfile.TemporaryDirectory() as folder, pinned(MEASURED):
        done = subprocess.run(
            [*program, *arguments],
            cwd=folder,
            capture_output=True,
            timeout=seconds + PATIENCE_SECONDS,
        )
        if not (report := Path(folder, "report.json")).exists():
            raise RuntimeError(f"{name} failed:\n{(done.stdout + done.stderr).decode()[-4000:]}")
        timed, events, sessions = orjson.loads(report.read_bytes())
    return Rate(*timed), events, sessions
