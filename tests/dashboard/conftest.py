from contextlib import ExitStack

import pytest

from schemas.table import TABLES
from sinks.ddl import data_table
from sinks.store import open_store
from tests.dashboard.sites import client_of, fill


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    with open_store(str(tmp_path_factory.mktemp("dashboard") / "store")) as opened:
        yield opened


@pytest.fixture
def store(shared_store):
    """An empty store. Emptying one is far quicker than making one."""
    yield shared_store
    sql = "SELECT DISTINCT table FROM system.parts WHERE active AND database = currentDatabase()"
    filled = {table for (table,) in shared_store.query(sql).rows}
    for table in filled.intersection(map(data_table, TABLES.values())):
        shared_store.execute(f"TRUNCATE TABLE {table}")


@pytest.fixture
def api(store):
    """Takes events, analysis settings and web settings; gives a function that asks the API."""
    with ExitStack() as stack:

        def start(events, *assignments, **web):
            fill(store, events, *assignments)
            client = stack.enter_context(client_of(store, **web))

            def ask(path, status=200, **params):
                answer = client.get(f"/api/{path}", params=params)
                assert answer.status_code == status, answer.text
                return answer.text if path.endswith(".csv") else answer.json()

            return ask

        yield start
