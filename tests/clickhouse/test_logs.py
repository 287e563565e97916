import pytest

from playpulse.privacy import exporting
from sinks.blocks import Blocks
from sinks.connection import StoreError
from sinks.store import open_store
from tests.cli import playpulse
from tests.clickhouse.setups import administer, logged
from tests.driving import Run
from tests.erasure import family

AWKWARD = "O'Brien\\ %(y)s {z:Int8} 龍\0"
PARAMS = {"one": AWKWARD, "some": ["b", AWKWARD], "pairs": [("main", "b")], "none": None, "n": 1}
TESTS = [
    "player = %(one)s",
    "player != %(one)s",
    "player >= %(one)s",
    "account = %(one)s",
    "NOT account = %(one)s",
    "account <> %(one)s",
    "player = %(one)s || ''",
    "player IN %(some)s",
    "player NOT IN %(some)s",
    "(server, player) IN %(pairs)s",
    "has(%(pairs)s, (server, player))",
    "indexOf(%(some)s, player) = %(n)s",
    "%(one)s IN ('', player)",
    "position(player, %(one)s) %% 2",
    "account = %(none)s",
]


def rows_of(*players):
    events = [{"ts": 1772395380, "player": player} for player in players]
    return Run("churn.enabled=false").feed(events).engine.take_rows()


def test_hidden_values_mean_what_quoted_ones_do(store, url_for):
    sql = f"SELECT player, {', '.join(TESTS)} FROM players ORDER BY player"
    with open_store(url_for("owner")) as server:
        for either in (store, server):
            either.insert(rows_of("b", "c", AWKWARD))
        assert server.query(sql, PARAMS).rows == store.query(sql, PARAMS).rows


@pytest.mark.parametrize("name", ["owner", "reader"])
def test_a_query_leaves_no_id_in_the_logs_or_its_plan_even_when_it_fails(strict, url_for, name):
    params = {"one": f"secret-{name}", "some": [f"secret-{name}", "b"]}
    where = "WHERE server = 'main' AND player = %(one)s AND has(%(some)s, player)"
    with open_store(url_for("owner")) as writer, open_store(url_for(name)) as store:
        writer.insert(rows_of(f"secret-{name}", "b"))
        assert store.query(f"SELECT count() FROM players {where}", params).rows == [[1]]
        # The text log has the same condition on the key as this.
        plan = str(store.query(f"EXPLAIN indexes = 1 SELECT 1 FROM players_data {where}", params))
        with pytest.raises(StoreError, match="no_such_column"):
            store.query(f"SELECT no_such_column FROM players {where}", params)
    (condition,) = [line for line in plan.split("], [") if "Condition:" in line]
    assert "player in 1-element set" in condition
    assert "secret" not in condition
    assert logged(strict, "no_such_column")
    assert logged(strict, f"secret-{name}") == []


def test_a_refused_insert_leaves_no_row_in_the_logs(strict, url_for):
    (block,) = [
        each
        for kind, each in Blocks(rows_of("refused-id")).by_kind.items()
        if kind.__name__ == "Event"
    ]
    with open_store(url_for("owner") + "?log_queries_cut_to_length=100000") as store:
        for table, data in (("absent", block.encode()), ("events_data", block.encode()[:-3])):
            with pytest.raises(StoreError):
                store.insert_block(table, data)
    assert logged(strict, "INSERT INTO absent")
    assert logged(strict, "refused-id") == []


@pytest.mark.slow
def test_the_sql_that_a_user_types_is_not_logged(strict, url_for):
    open_store(url_for("owner")).close()
    playpulse(
        "query", "SELECT * FROM players WHERE player = 'typed-id'", "--store", url_for("owner")
    )
    administer(strict, "SELECT 'by-another-client'")
    assert logged(strict, "by-another-client")
    assert logged(strict, "typed-id") == []


@pytest.mark.slow
def test_a_reader_can_export_and_neither_that_nor_erase_logs_an_id(
    strict, url_for, tmp_path, monkeypatch
):
    monkeypatch.setattr(exporting, "PAGE_ROWS", 5)
    family.replay(url_for("owner"), tmp_path, family.everything())
    done = family.run("export", "--player", "ann-phone", "--store", url_for("reader"))
    assert "ann-alt" in done.stdout
    family.run("erase", "--account", "ann-account", "--store", url_for("owner"))
    assert logged(strict, "AS place")
    assert logged(strict, "ann-") == []
