"""The deployment's files, as the tests read them."""

import json
import os
import shutil

import pytest
import yaml

from scripts.deployment import ROOT

DEPLOY = ROOT / "deploy"


def read_yaml(path):
    return yaml.safe_load((ROOT / path).read_text())


def dashboard(name):
    return json.loads((DEPLOY / f"grafana/dashboards/{name}.json").read_text())


needs_prometheus = pytest.mark.skipif(
    shutil.which("promtool") is None and os.environ.get("CI") != "true",
    reason="this needs Prometheus and its `promtool` (Debian: apt install prometheus)",
)
