import pytest

from tests.golive.studio import Studio

UNUSED = "groups mentoring flow enjoyment sabaf forecasts walls anomalies"
SETTINGS = [
    "kafka.partitions=2",
    "kafka.flush_seconds=0.2",
    "kafka.checkpoint_seconds=1",
    *(f"{analysis}.enabled=false" for analysis in UNUSED.split()),
]


@pytest.fixture
def live(kafka, clickhouse_url, tmp_path):
    with Studio(kafka, clickhouse_url, tmp_path, SETTINGS) as studio:
        yield studio
