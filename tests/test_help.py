import subprocess
import sys

from tests.cli import ROOT

HEAVY = {
    *("aiokafka", "faust", "chdb", "clickhouse_driver", "sqlalchemy", "pyarrow", "fastapi"),
    *("numba", "numpy", "river", "scipy", "sklearn", "processors", "online_models"),
}


def test_help_imports_no_database_model_or_kafka_library():
    line = [sys.executable, "-X", "importtime", "-m", "playpulse", "--help"]
    done = subprocess.run(line, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip().split(".")[0] for row in done.stderr.splitlines()}
    assert "worker" in done.stdout and "click" in imported
    assert imported & HEAVY == set()
