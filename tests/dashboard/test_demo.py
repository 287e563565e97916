import re
import time

import httpx
import pytest

from sinks.store import open_store
from tests.cli import playpulse, query
from tests.dashboard.sites import running


@pytest.mark.slow
def test_it_serves_while_it_streams_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("PLAYPULSE_STORE", str(tmp_path / "the-users"))
    with (
        running("demo", "--players", 40, "--days", 5) as url,
        httpx.Client(base_url=url, timeout=60, trust_env=False) as client,
    ):
        assert "Overview" in client.get("/").text
        deadline = time.monotonic() + 120
        while (status := client.get("/api/status").json())["demo_progress"] < 1:
            assert time.monotonic() < deadline
            time.sleep(0.5)
        assert client.get("/api/players").json()["total"] > 10
        assert client.get("/api/segments/archetypes").json()
        assert status["writer"] == "the demo"
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_casual_game_has_no_groups_and_can_be_queried_meanwhile(tmp_path):
    small = ("--game", "casual", "--players", 60, "--days", 3, "--store", tmp_path / "store")
    with running("demo", *small) as url:
        deadline = time.monotonic() + 120
        while (status := httpx.get(f"{url}/api/status", trust_env=False).json())[
            "demo_progress"
        ] < 1:
            assert time.monotonic() < deadline
            time.sleep(0.5)
        assert {"level", "group", "role", "class"} & set(status["fields"]) == {"level"}
        kinds = query(tmp_path / "store", "SELECT DISTINCT kind FROM events WHERE type = 'task'")
        assert kinds == [{"kind": "stage"}]


@pytest.mark.slow
def test_it_reports_what_it_stored_and_never_overwrites_a_store(tmp_path):
    tiny = ("--players", 10, "--days", 1)
    arguments = ("demo", *tiny, "--exit", "--port", 0, "--store", tmp_path / "store")
    reported = re.search(r"([\d,]+) events", playpulse(*arguments).stdout)[1]
    assert "leaves it alone" in playpulse(*arguments, status=1).stderr
    with open_store(str(tmp_path / "store")) as store:
        sql = "SELECT count() AS events, max(ts) > now() - 86400 AS fresh FROM events"
        (stored,) = store.query(sql).dicts()
    assert stored == {"events": int(reported.replace(",", "")), "fresh": 1}
