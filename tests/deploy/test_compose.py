"""The compose file is checked as text: no test starts a container."""

import re

import click
import pytest

from playpulse.cli import main
from schemas.settings.load import load_settings
from scripts.deployment import ROOT
from scripts.servers import KAFKA_VERSION
from streams.worker.supervisor import KILL_SECONDS
from tests.clickhouse.setups import LOGS, STRICT, administer, configured
from tests.deploy.files import DEPLOY, dashboard, read_yaml

SERVICES = read_yaml("docker-compose.yml")["services"]
OURS = [name for name, service in SERVICES.items() if "build" in service]


def interpolated(value):
    """With the variables that must be given, and with the defaults of the others."""
    return re.sub(
        r"\$\{\w+:(.)(.*?)\}", lambda found: "k" * 16 if found[1] == "?" else found[2], str(value)
    )


def settings_of(service):
    environment = SERVICES[service]["environment"]
    values = {name: interpolated(value) for name, value in environment.items()}
    return load_settings(DEPLOY / "playpulse.toml", values)


def test_ports_are_published_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}


def test_no_password_or_key_has_a_default():
    secrets = [
        value
        for service in SERVICES.values()
        for name, value in service.get("environment", {}).items()
        if name.endswith(("PASSWORD", "KEYS"))
    ]
    assert len(secrets) == 5
    assert all(re.fullmatch(r"\$\{\w+:\?.*\}", value) for value in secrets)
    assert settings_of("dashboard").web.password
    assert settings_of("collector").collector.api_keys


def test_mounted_files_exist():
    mounts = [mount for service in SERVICES.values() for mount in service["volumes"]]
    sources = [mount.partition(":")[0] for mount in mounts if mount.startswith("./")]
    assert sources
    assert [source for source in sources if not (ROOT / source).exists()] == []


@pytest.mark.parametrize("name", OURS)
def test_a_service_has_a_valid_command_and_settings(name):
    service, settings = SERVICES[name], settings_of(name)
    command, *arguments = map(interpolated, service["command"])
    main.get_command(click.Context(main), command).make_context(command, arguments)
    assert f"://{settings.broker}" in SERVICES["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    if settings.web.port:
        assert f":{settings.web.port}/healthz" in service["healthcheck"]["test"][-1]
    assert all(port.endswith(f":{settings.web.port}") for port in service.get("ports", []))


def test_a_worker_has_time_to_stop_its_processes():
    assert int(SERVICES["worker"]["stop_grace_period"].removesuffix("s")) > KILL_SECONDS


def test_kafka_is_the_tested_release_and_prometheus_finds_the_workers():
    assert SERVICES["kafka"]["image"] == f"apache/kafka:{KAFKA_VERSION}"
    (job,) = read_yaml("deploy/prometheus/prometheus.yml")["scrape_configs"]
    assert job["dns_sd_configs"][0]["port"] == settings_of("worker").web.port


def test_grafana_is_given_the_dashboards_and_their_sources():
    provisioning = DEPLOY / "grafana/provisioning"
    (provider,) = read_yaml(provisioning / "dashboards/playpulse.yml")["providers"]
    mount = f"./deploy/grafana/dashboards:{provider['options']['path']}:ro"
    assert mount in SERVICES["grafana"]["volumes"]
    sources = read_yaml(provisioning / "datasources/playpulse.yml")["datasources"]
    for name, source in zip(("game", "pipeline"), sources, strict=True):
        for panel in dashboard(name)["panels"]:
            assert panel["datasource"] == {"type": source["type"], "uid": source["uid"]}
    assert settings_of("worker").store.endswith(
        "@{host}:{port}/{defaultDatabase}".format_map(sources[0]["jsonData"])
    )


def test_every_container_has_a_bounded_log():
    for name, service in SERVICES.items():
        assert set(service["logging"]["options"]) == {"max-size", "max-file"}, name


def test_clickhouse_keeps_only_logs_that_expire():
    bounds = DEPLOY / "clickhouse-logs.xml"
    mount = f"./deploy/{bounds.name}:/etc/clickhouse-server/config.d/logs.xml:ro"
    assert mount in SERVICES["clickhouse"]["volumes"]
    with configured(configs=[STRICT, bounds.read_text()]) as server:
        administer(server, "SYSTEM FLUSH LOGS")
        logs = "SELECT name, engine_full FROM system.tables WHERE engine = 'MergeTree'"
        engines = dict(administer(server, logs))
    assert set(engines) == set(LOGS) - {"processors_profile_log"}
    assert all("TTL event_date + toIntervalDay(7)" in engine for engine in engines.values())
