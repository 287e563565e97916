"""What keeps a large store's answers quick."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from playpulse.dashboard import source
from playpulse.reports import mentoring_summary
from playpulse.reports.excerpt import Excerpt
from sinks.store import open_store
from tests.dashboard.sites import client_of

FIRST = 1_772_000_000_000
GRANULE = 8_192


def add_group_tasks(store, count):
    """One a second."""
    store.execute(
        "INSERT INTO group_tasks_data (server, id, size) "
        f"SELECT 'main', concat(toString({FIRST} + 1000 * number), '-a'), 2 FROM numbers({count})"
    )


@pytest.mark.slow
def test_the_newest_rows_are_kept_on_a_server_too(store, clickhouse_url):
    span = "SELECT count(), max(id) FROM group_tasks"
    with open_store(clickhouse_url) as server:
        for either in (store, server):
            add_group_tasks(either, 40_000)
            for until in (40_000, 30_000):
                excerpt = Excerpt(either)
                excerpt.keep_newest("group_tasks", 10_000, "main", FIRST + 1000 * until)
                ((kept, newest),) = excerpt.query(span).rows
                assert abs(kept - 10_000) <= GRANULE
                assert newest == f"{FIRST + 1000 * (until - 1)}-a"
            assert either.query(span).rows[0][0] == 40_000


def test_a_sample_has_the_same_players_whole_in_each_table(store):
    for table in ("churn_scores_data", "churn_outcomes_data"):
        store.execute(
            f"INSERT INTO {table} (server, player, at) "
            "SELECT 'main', toString(number % 1000), number FROM numbers(3000)"
        )
    excerpt = Excerpt(store)
    excerpt.keep_some_players("churn_scores", 300, "churn_outcomes")
    scores, outcomes = (
        dict(excerpt.query(f"SELECT player, count() FROM {table} GROUP BY player").rows)
        for table in ("churn_scores", "churn_outcomes")
    )
    assert scores == outcomes
    assert set(scores.values()) == {3}
    assert len(scores) == pytest.approx(100, abs=30)
    assert excerpt.covers == "a fixed sample of one player in 10"


@pytest.mark.slow
def test_an_answer_says_when_it_left_rows_out_even_when_it_is_reused(store):
    with client_of(store) as client:
        assert "playpulse-covers" not in client.get("/api/groups/sizes?server=main").headers
        add_group_tasks(store, 110_000)
        for _ in range(2):
            answer = client.get("/api/groups/sizes")
            assert answer.headers["playpulse-covers"] == "the newest 50,000 or so group tasks"
            assert answer.json()[0]["tasks"] == pytest.approx(50_000, abs=GRANULE)


def test_slow_reports_leave_connections_for_quick_requests(store, monkeypatch):
    begun, finish = threading.Semaphore(0), threading.Event()

    def stuck(*_):
        begun.release()
        finish.wait(60)
        return []

    monkeypatch.setattr(mentoring_summary, "network", stuck)
    with client_of(store) as client, ThreadPoolExecutor(source.CONNECTIONS) as pool:
        paths = [f"/api/mentoring/network?server={n}" for n in range(source.CONNECTIONS)]
        slow = [pool.submit(client.get, path) for path in paths]
        try:
            assert all(begun.acquire(timeout=30) for _ in range(source.SLOW_AT_ONCE))
            assert client.get("/api/online").json() == {"online": 0}
            assert not begun.acquire(timeout=0.2)
        finally:
            finish.set()
        assert [answer.result().status_code for answer in slow] == [200] * len(paths)
