"""The commands in the README and the going-live guide of release 0.1.0, as they were printed.

Only the guide's made-up hosts are replaced, by throwaway servers.
"""

import asyncio
import csv
import gzip
import os
import re
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import httpx
import orjson
import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.admin import NewTopic

from playpulse.simulator import Game, Scenario
from scripts.deployment import ROOT, Deployment
from tests.live.checks import count

pytestmark = pytest.mark.slow

COLUMNS = ["id", "ts", "player", "server", "level", "outcome"]
MAPPING = "[fields]\n" + "".join(f'{name} = "{name}"\n' for name in COLUMNS)
CUT_OVER = "2026-03-01"


class Shell:
    def __init__(self, folder):
        self.folder, self.hosts, self.exports, self.jobs = folder, {}, "", {}
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        # Port 0 lets the test run beside a dashboard or a worker of the developer's.
        self._environment = os.environ | {"PATH": path, "PLAYPULSE_WEB_PORT": "0"}
        for name in ("examples", "scripts"):
            (folder / name).symlink_to(ROOT / name)

    def start(self, line):
        for printed, real in self.hosts.items():
            line = line.replace(printed, real)
        log = self.folder / f"{len(self.jobs)}.log"
        with log.open("w") as output:
            job = subprocess.Popen(
                ["sh", "-c", f"{self.exports}\nexec {line.removesuffix('&')}"],
                cwd=self.folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.jobs[job] = log
        return job

    def finish(self, job):
        assert job.wait(240) == 0, self.jobs[job].read_text()
        return self.jobs[job].read_text()

    def run(self, line):
        return self.finish(self.start(line))

    def stop(self, job):
        job.terminate()
        return self.finish(job)

    def wait_for(self, job, pattern):
        deadline = time.monotonic() + 240
        while not (found := re.search(pattern, log := self.jobs[job].read_text())):
            assert job.poll() is None, log
            assert time.monotonic() < deadline, log
            time.sleep(0.2)
        return found[0]

    def players_on_dashboard(self, line):
        job = self.start(line)
        url = self.wait_for(job, r"http://[\d.:]+")
        total = httpx.get(f"{url}/api/players", trust_env=False, timeout=60).json()["total"]
        self.stop(job)
        return total


@pytest.fixture
def shell(tmp_path):
    yield (opened := Shell(tmp_path))
    for job in opened.jobs:
        job.terminate()
    for job in opened.jobs:
        job.wait(60)


@pytest.fixture(scope="module")
def plays():
    """Every twentieth task of a simulated game that spans the guide's cut-over."""
    game = Game(Scenario(30, 24, seed=3, servers=1, start=datetime(2026, 2, 10, tzinfo=UTC)))
    tasks = [event for event in game.events() if event.get("outcome")]
    return [{name: task[name] for name in COLUMNS} for task in tasks[::20]]


def write_csv(path, header, rows):
    with gzip.open(path, "wt", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def test_the_readme(shell, plays, kafka):
    """The fixture `kafka` is there to skip the test where Java is missing."""
    logins = [(play["player"], play["ts"]) for play in plays]
    write_csv(shell.folder / "logins.csv.gz", ["user_id", "login_time"], logins)
    shell.run("playpulse inspect logins.csv.gz --save game.toml")
    shell.run("playpulse replay logins.csv.gz --mapping game.toml --set churn.horizon_days=7")
    riskiest = shell.run(
        'playpulse query "SELECT player, risk, reasons FROM players ORDER BY risk DESC LIMIT 10"'
    )
    players = {player for player, _ in logins}
    assert len(players & set(riskiest.split())) == 10
    assert "churn" in shell.run("playpulse evaluate").lower()
    assert shell.players_on_dashboard("playpulse dashboard") == len(players)

    servers = shell.start("python scripts/servers.py")
    shell.exports = shell.wait_for(servers, r"export .*\nexport .*\n")
    shell.run("playpulse send logins.csv.gz --mapping game.toml")
    worker = shell.start("playpulse worker")
    shell.wait_for(worker, "Metrics and health")
    live = Deployment(*re.findall(r"=(.*)", shell.exports), shell.folder)
    live.wait_for(lambda: count(live, "events") == len(logins))
    shell.stop(worker)
    shell.stop(servers)


def test_the_going_live_guide(shell, plays, kafka, clickhouse_url):
    history = sum(play["ts"] < CUT_OVER for play in plays)
    broken = [
        play | {"id": f"broken-{play['id']}", "level": "?!"} for play in (plays[0], plays[-1])
    ]
    exported = [broken[0], *plays[: history + 20]]
    write_csv(shell.folder / "export.csv.gz", COLUMNS, [play.values() for play in exported])
    (shell.folder / "live.toml").write_text(MAPPING)
    (shell.folder / "mended.toml").write_text(MAPPING.replace('level = "level"\n', ""))

    shell.run("playpulse inspect export.csv.gz --save game.toml")
    shell.run("playpulse replay export.csv.gz --mapping game.toml --dry-run")
    shell.run("playpulse replay export.csv.gz --mapping game.toml --store trial")
    assert "churn" in shell.run("playpulse evaluate --store trial").lower()
    players = {play["player"] for play in exported}
    assert shell.players_on_dashboard("playpulse dashboard --store trial") == len(players)
    shell.run("cp examples/rules.toml playpulse.toml")
    report = shell.run(
        "playpulse backtest export.csv.gz --mapping game.toml --rules playpulse.toml"
    )
    assert "stuck" in report

    shell.hosts = {"studio-kafka:9092": kafka, "kafka:9092": kafka}
    shell.exports = f"""
        export PLAYPULSE_CONFIG=playpulse.toml
        export PLAYPULSE_BROKER={kafka}
        export PLAYPULSE_STORE={clickhouse_url}"""
    live = Deployment(kafka, clickhouse_url, shell.folder)
    shell.run("playpulse send export.csv.gz --mapping game.toml --until 2026-03-01")
    worker = shell.start("playpulse worker &")
    shell.wait_for(worker, "Metrics and health")
    live.wait_for(lambda: count(live, "events") == history)

    live.administer(lambda admin: admin.create_topics([NewTopic("telemetry", 1, 1)]))
    now = {"ts": datetime.now(UTC).isoformat(), "outcome": "failure", "level": 1}
    stuck = [plays[0] | now | {"id": f"now-{n}", "player": f"new-{n // 3}"} for n in range(30)]
    asyncio.run(publish(kafka, [*plays[history - 20 :], broken[1], *stuck]))
    bridge = shell.start(
        "playpulse send kafka://studio-kafka:9092/telemetry --follow --mapping live.toml "
        "--since 2026-03-01"
    )
    game = shell.start("python examples/alert_consumer.py --broker kafka:9092")
    shell.wait_for(game, '"action": "offer_help"')
    played = "events WHERE type = 'task'"
    live.wait_for(lambda: count(live, played) == len(plays) + len(stuck))
    live.wait_for(lambda: count(live, "events WHERE type = 'offer'"))

    live.wait_for(lambda: count(live, "dead_letters") == 2)
    assert "bad level" in shell.run("playpulse dead-letters")
    letters = shell.run("playpulse dead-letters --cause 'bad level' --limit 1000 --json")
    assert all(play["id"] in letters for play in broken)
    shell.run("playpulse resend --mapping mended.toml --dry-run")
    assert count(live, "dead_letters") == 2
    shell.run("playpulse resend --mapping mended.toml")
    shell.run("playpulse resend export.csv.gz --mapping mended.toml")
    live.wait_for(lambda: count(live, played) == len(plays) + len(stuck) + 2)
    assert count(live, "dead_letters") == 0
    for job in (game, bridge, worker):
        shell.stop(job)


async def publish(broker, records):
    async with AIOKafkaProducer(bootstrap_servers=broker) as producer:
        sent = [await producer.send("telemetry", orjson.dumps(record)) for record in records]
        await asyncio.gather(*sent)
