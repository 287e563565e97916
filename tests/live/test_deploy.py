"""The compose file is checked as text: no test starts a container."""

import os
import shutil
import subprocess

import pytest
import yaml

from schemas.settings.load import load_settings
from scripts.deployment import ROOT
from scripts.servers import KAFKA_VERSION

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_compose_publishes_ports_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}


def test_composes_workers_have_valid_settings_and_find_the_rest():
    environment = {name: str(value) for name, value in SERVICES["worker"]["environment"].items()}
    settings = load_settings(ROOT / "deploy/playpulse.toml", environment)
    assert f"://{settings.broker}" in SERVICES["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert SERVICES["kafka"]["image"] == f"apache/kafka:{KAFKA_VERSION}"
    prometheus = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())
    assert prometheus["scrape_configs"][0]["dns_sd_configs"][0]["port"] == settings.web.port


def test_prometheus_takes_its_configuration():
    if shutil.which("promtool") is None and os.environ.get("CI") != "true":
        pytest.skip("this needs `promtool`: install Prometheus (Debian: apt install prometheus)")
    command = ["promtool", "check", "config", ROOT / "deploy/prometheus/prometheus.yml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
