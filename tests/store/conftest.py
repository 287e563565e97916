import pytest

from sinks.store import open_store


@pytest.fixture(params=["embedded", "server"])
def either(request, tmp_path):
    """An empty store of each kind."""
    embedded = request.param == "embedded"
    location = str(tmp_path / "store") if embedded else request.getfixturevalue("clickhouse_url")
    with open_store(location) as store:
        yield store
