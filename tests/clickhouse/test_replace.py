import pytest

from schemas.errors import PlaypulseError
from sinks.connection import StoreError
from sinks.store import open_store
from tests.driving import Run

COUNTS = "SELECT (SELECT count() FROM events), (SELECT count() FROM players)"


def filled(url):
    store = open_store(url)
    store.claim("replay")
    events = [{"ts": 1772395380 + second, "player": "A"} for second in range(3_000)]
    store.insert(Run("churn.enabled=false").feed(events).engine.take_rows())
    return store


@pytest.mark.slow
def test_tables_above_the_limit_are_emptied(url_for):
    with filled(url_for("limited")) as store:
        with pytest.raises(StoreError, match=r"max_.*size_to_drop"):
            store.execute("TRUNCATE TABLE events_data")
        store.claim("a topic", replace=True)
        assert store.query(COUNTS).rows == [[0, 0]]


@pytest.mark.slow
def test_a_limit_that_the_user_cannot_lift_leaves_the_store_as_it_was(url_for):
    with filled(url_for("bound")) as store:
        with pytest.raises(PlaypulseError, match=r"(?s)changed nothing.*size_to_drop"):
            store.claim("a topic", replace=True)
        assert store.query(COUNTS).rows == [[3_000, 1]]
        store.claim("replay")


@pytest.mark.slow
def test_a_replace_that_fails_halfway_is_finished_by_the_next(strict):
    with filled(f"clickhouse://careful@{strict.address}/test_careful") as store:
        with pytest.raises(StoreError, match="TRUNCATE"):
            store.claim("replay", replace=True)
        assert store.query(COUNTS).rows == [[0, 1]]
        with pytest.raises(PlaypulseError, match=r"partly emptied.*--replace"):
            store.claim("replay")
    with open_store(f"clickhouse://owner@{strict.address}/test_careful") as store:
        store.claim("replay", replace=True)
        assert store.query(COUNTS).rows == [[0, 0]]
