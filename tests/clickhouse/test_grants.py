"""The grants that docs/running/security.md lists are enough, and none is spare."""

import json
import re

import pytest

from playpulse.doctor import access
from playpulse.simulator import Game, Scenario
from schemas.errors import PlaypulseError
from schemas.settings.retention import RetentionSettings
from scripts.deployment import Deployment
from sinks import migrations
from sinks.migrations import all_migrations
from sinks.retention import apply_retention
from sinks.store import open_store
from tests.cli import ROOT, playpulse, query
from tests.clickhouse.setups import configured, user
from tests.driving import Run
from tests.live.conftest import QUICK

SECTION = (ROOT / "docs/running/security.md").read_text().split("### Grants")[1].split("###")[0]
READ, WRITE, REPLACE, RETENTION, UPGRADE, CREATE = (
    tuple(cell.split(", ")) for cell in re.findall(r"\| `([A-Z, ]+)` \|", SECTION)
)
(ENGINES,) = re.findall(r"`(GRANT TABLE ENGINE.*?)`", SECTION)
MAKE = (*WRITE, *UPGRADE, *CREATE)
EVERY = (*MAKE, *REPLACE, *RETENTION)
FOR_0_1_0 = "ALTER ADD CONSTRAINT"


def granted(name, *privileges, **options):
    return user(name, f"GRANT {', '.join(privileges)} ON game*.*", ENGINES, **options)


@pytest.fixture(scope="module")
def server():
    users = [
        granted("reader", *READ, profile="<readonly>1</readonly>"),
        granted("writer", *WRITE),
        granted("replacer", *WRITE, *REPLACE),
        granted("keeper", *WRITE, *RETENTION),
        granted("maker", *MAKE),
        granted("owner", "ALL"),
        *(granted(f"without{at}", *EVERY[:at], *EVERY[at + 1 :]) for at in range(len(EVERY))),
    ]
    with configured(users) as running:
        yield running


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("grants") / "game.jsonl"
    path.write_bytes(b"".join(Game(Scenario(players=40, days=5, seed=3)).lines()) + b"not JSON\n")
    return path


def a_member(url):
    """Their erasure deletes some rows and changes others."""
    return query(url, "SELECT members[1] AS id FROM group_tasks WHERE size > 1 LIMIT 1")[0]["id"]


def test_doctor_asks_for_the_same():
    assert (access.READ, (*access.READ, *access.WRITE)) == (READ, WRITE)
    assert list(access.OCCASIONAL.values()) == [REPLACE, RETENTION, UPGRADE]


def store_of_0_1_0(server, database):
    """With one character, which two accounts have played."""
    released = {name: sql for name, sql in all_migrations().items() if name < "0014"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(migrations, "all_migrations", lambda: released)
        patch.setattr(migrations, "create_views", list)
        with open_store(f"clickhouse://owner@{server.address}/{database}") as store:
            store.execute(
                "INSERT INTO players_data (server, player, account) SELECT 'eu', 'A', '1'"
            )
            store.execute(
                "INSERT INTO events_data (server, player, account, ts, version) "
                "SELECT 'eu', 'A', toString(number), now(), number FROM numbers(1, 2)"
            )


@pytest.mark.slow
def test_a_store_of_0_1_0_is_upgraded(server):
    store_of_0_1_0(server, "game_old")
    without = f"without{EVERY.index(FOR_0_1_0)}"
    with open_store(f"clickhouse://{without}@{server.address}/game_old") as store:
        assert FOR_0_1_0 in store.write_refusal
    with open_store(f"clickhouse://maker@{server.address}/game_old") as store:
        assert not store.write_refusal
        assert store.query("SELECT owner FROM events_data ORDER BY 1").rows == [["1"], ["2"]]
        assert store.query("SELECT account FROM people ORDER BY 1").rows == [["1"], ["2"]]


@pytest.mark.slow
@pytest.mark.parametrize("privilege", [each for each in EVERY if each != FOR_0_1_0])
def test_something_is_refused_without(server, privilege):
    def do_everything(url):
        events = [{"ts": 1772395380, "player": "A", "partner": "B", "role": "mentor"}]
        events += [{"ts": 1772395380, "player": name, "type": "erase"} for name in "BA"]
        engine = Run()
        with open_store(url) as store:
            store.claim("replay", replace=True)
            for event in events:
                store.insert(engine.feed([event]).engine.take_rows())
            apply_retention(store, RetentionSettings(events_days=30))

    at = EVERY.index(privilege)
    with pytest.raises(PlaypulseError, match=f"Not enough privileges.*{privilege}"):
        do_everything(f"clickhouse://without{at}@{server.address}/game_{at}")


@pytest.mark.slow
@pytest.mark.parametrize("names", ["maker writer replacer reader", "owner owner owner owner"])
def test_a_replayed_store(server, log, names):
    maker, writer, replacer, reader = (
        f"clickhouse://{name}@{server.address}/game_{names[:5]}" for name in names.split()
    )
    open_store(maker).close()
    playpulse("replay", log, "--store", writer)
    for _ in range(2):
        playpulse("cluster", "--store", writer)
    member = a_member(reader)
    assert member in playpulse("export", "--player", member, "--store", reader).stdout
    playpulse("erase", "--player", member, "--dry-run", "--store", reader)
    playpulse("erase", "--player", member, "--store", writer)
    assert query(reader, f"SELECT 1 FROM events WHERE player = '{member}'") == []
    for command in ("evaluate", "experiments", "dead-letters", "doctor"):
        playpulse(command, "--store", reader)
    playpulse("replay", reader, "--dry-run")
    if writer != replacer:
        refused = playpulse("replay", log, "--replace", "--store", writer, status=1)
        assert "changed nothing" in refused.stderr
    playpulse("replay", log, "--replace", "--store", replacer)


@pytest.mark.slow
def test_a_live_store(server, kafka, log, tmp_path):
    maker, keeper, writer, reader = (
        f"clickhouse://{name}@{server.address}/game_live"
        for name in ("maker", "keeper", "writer", "reader")
    )
    open_store(maker).close()
    settings = [*QUICK, "retention.events_days=9000", "retention.results_days=9000"]
    with Deployment(kafka, keeper, tmp_path, settings) as live:

        def run(url, command, *arguments):
            done = live.run(command, *arguments, "--store", url)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        worker = live.start_worker()
        live.wait_for(worker.ready)
        run(reader, "send", log)
        live.wait_until_saved()
        assert {"contents", "kafka"} <= {
            finding["subject"].lower() for finding in json.loads(run(reader, "doctor", "--json"))
        }
        member = a_member(reader)
        run(writer, "erase", "--player", member)
        assert query(reader, f"SELECT 1 FROM events WHERE player = '{member}'") == []
        run(writer, "resend")
        assert "privileges" not in worker.log
