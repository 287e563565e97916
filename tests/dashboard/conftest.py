from contextlib import ExitStack

import pytest

from tests.dashboard.sites import client_of, fill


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
