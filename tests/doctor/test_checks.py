"""Each fault is made on a real store, and `doctor` must name it."""

import json
import shutil
import socket
import time
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest

from playpulse.doctor import disk, erased, examine, upkeep
from schemas.settings import Settings
from sinks.connection import StoreError
from sinks.store import UNFINISHED_REPLACE, connect, open_store
from tests.cli import ROOT, playpulse
from tests.clickhouse.setups import Balancer, administer, configured, user
from tests.driving import Run
from tests.erasure.listing import refuse

EVERY = "test*.*"


@pytest.fixture(scope="module")
def server():
    users = [
        user("owner", f"GRANT ALL ON {EVERY}"),
        user("half", f"GRANT SELECT, INSERT ON {EVERY}"),
        user("reader", f"GRANT SELECT ON {EVERY}", profile="<readonly>1</readonly>"),
        user("cloud", f"GRANT ALL ON {EVERY}", profile="<cloud_mode>1</cloud_mode>"),
    ]
    with configured(users) as running:
        with open_store(f"clickhouse://{running.address}/test") as store:
            store.claim("the workers of a topic")
            store.note("retention/events", "so that few tables are compared")
        administer(running, "SYSTEM FLUSH LOGS")
        yield running


def troubles(location):
    found = examine(Settings(store=location), with_broker=False)
    # This machine's own disk may be nearly full.
    return [each for each in found if each.level != "ok" and "MB free" not in each.detail]


@pytest.mark.parametrize(
    ("name", "level", "words"),
    [
        ("default", "warning", "nothing expires from system."),
        ("owner", "warning", "can't see system.mutations"),
        ("reader", "warning", "held to America/New_York"),
        ("half", "problem", "GRANT ALTER DELETE, ALTER UPDATE ON test.*"),
        ("cloud", "problem", "ClickHouse Cloud"),
    ],
)
def test_each_user_is_told_what_they_lack(server, name, level, words):
    found = troubles(f"clickhouse://{name}@{server.address}/test")
    assert [each.level for each in found if words in each.detail + each.remedy] == [level]
    assert sum(each.level == "problem" for each in found) == (level == "problem")


def test_a_load_balancer_and_a_missing_database_are_problems(server, clickhouse_process):
    with closing(Balancer(server, clickhouse_process)) as balancer:
        (finding,) = troubles(f"clickhouse://{balancer.address}/test")
    assert finding.level == "problem" and "load balancer" in finding.detail
    (finding,) = troubles(f"clickhouse://{server.address}/absent")
    assert finding.level == "problem"
    assert administer(server, "EXISTS DATABASE absent") == [(0,)]


@pytest.mark.slow
def test_unsynced_tables_failing_deletes_and_an_unfinished_replace(clickhouse_url):
    with open_store(clickhouse_url) as store:
        assert troubles(clickhouse_url) == []
        store.execute("ALTER TABLE events_data MODIFY SETTING fsync_after_insert = 0")
        store.execute("INSERT INTO levels_data (player) VALUES ('A')")
        with suppress(StoreError):
            store.execute(
                "ALTER TABLE levels_data DELETE WHERE toInt8(player) SETTINGS mutations_sync = 1"
            )
        store.note("writer", UNFINISHED_REPLACE)
        found = troubles(clickhouse_url)
        assert [(each.level, each.subject) for each in found] == [
            ("problem", subject) for subject in ("durability", "deletes", "contents")
        ]
        for finding, check in zip(found, (upkeep.durability, upkeep.mutations), strict=False):
            store.execute(finding.remedy.rpartition(" run ")[2])
            assert [each.level for each in check(store)] == ["ok"]


def test_what_is_left_of_an_erased_player_is_found(store):
    def details():
        return [each.detail for each in erased.leftovers(store) if each.level == "problem"]

    events = [{"ts": 1772395380, "player": player} for player in "AB"]
    store.insert(Run("churn.enabled=false").feed(events).engine.take_rows())
    # This is how far 0.1.0 went: it noted the erasure, and left the replaced parts.
    store.execute("ALTER TABLE players_data MODIFY SETTING old_parts_lifetime = 480")
    refuse(store, "player", [("A", "main", int(time.time() * 1000))])
    assert details() == ["`players` still has 1 of them, with no play since their erasure"]
    store.execute("ALTER TABLE players_data DELETE WHERE player = 'A' SETTINGS mutations_sync = 1")
    assert details() == ["1 data parts from before a delete are still on disk"]


@pytest.mark.parametrize(("free", "level"), [(2, "problem"), (500, "warning"), (5_000, "ok")])
def test_free_space(tmp_path, monkeypatch, free, level):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free << 20))
    assert disk.of_folder("a folder", tmp_path).level == level


@pytest.mark.slow
def test_the_command_changes_nothing_and_asks_only_a_broker_that_is_given(tmp_path):
    folder = tmp_path / "store"
    shutil.unpack_archive(ROOT / "tests/releases/0.1.0/store.tar.xz", folder)
    printed = playpulse("doctor", "--store", folder).stdout
    assert "warning  release: the tables lack the migrations from 0014" in printed
    assert "Problems: 0." in printed
    with connect(str(folder)) as store:
        assert store.notes()["migrations"].endswith("0013_experiments")

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        broker = f"127.0.0.1:{closed.getsockname()[1]}"
        options = ("--store", tmp_path / "none", "--broker", broker, "--json")
        done = playpulse("doctor", *options, status=1, env={"TMPDIR": str(tmp_path / "gone")})
    problems = [each["detail"] for each in json.loads(done.stdout) if each["level"] == "problem"]
    for words, problem in zip(("gone", "no store", broker), problems, strict=True):
        assert words in problem
    assert not (tmp_path / "none").exists()
