"""The rules, by promtool; and the panels' queries, by a Prometheus that scrapes a real worker."""

import math
import subprocess

import httpx
import pytest
import yaml

from scripts.deployment import ROOT, Deployment
from scripts.servers import Server, free_ports
from tests.delivery.receiver import SECRET, Receiver
from tests.delivery.streaks import QUICK, STREAK, endpoint, fire
from tests.deploy.files import dashboard, needs_prometheus, read_yaml

pytestmark = needs_prometheus

CONFIG, RULE_TESTS = "deploy/prometheus/prometheus.yml", "tests/deploy/rule_tests.yml"


@pytest.mark.parametrize("words", [("check", "config", CONFIG), ("test", "rules", RULE_TESTS)])
def test_promtool_passes(words):
    done = subprocess.run(["promtool", *words], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_rule_is_tested_both_quiet_and_firing():
    groups = read_yaml("deploy/prometheus/rules.yml")["groups"]
    rules = [rule["alert"] for group in groups for rule in group["rules"]]
    cases = [case for test in read_yaml(RULE_TESTS)["tests"] for case in test["alert_rule_test"]]
    tested = {(case["alertname"], "exp_alerts" in case) for case in cases}
    assert tested == {(rule, fires) for rule in rules for fires in (False, True)}


def prometheus_for(worker, folder):
    """The deployed job, with this worker as its target."""
    (job,) = read_yaml(CONFIG)["scrape_configs"]
    del job["dns_sd_configs"]
    job |= {
        "scrape_interval": "500ms",
        "static_configs": [{"targets": [f"127.0.0.1:{worker.port}"]}],
    }
    (folder / "prometheus.yml").write_text(yaml.safe_dump({"scrape_configs": [job]}))
    (port,) = free_ports(1)
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    command = ["prometheus", *flags, f"--web.listen-address=127.0.0.1:{port}"]
    return Server("Prometheus", command, folder, port)


@pytest.mark.slow
def test_prometheus_answers_every_panel_from_a_worker(kafka, clickhouse_url, tmp_path, request):
    queries = [t["expr"] for panel in dashboard("pipeline")["panels"] for t in panel["targets"]]

    def values(query):
        params = {"query": query.replace("$__rate_interval", "5m")}
        answer = httpx.get(f"http://{server.address}/api/v1/query", params=params, trust_env=False)
        if answer.status_code == 503:
            return []  # It is still starting.
        results = answer.raise_for_status().json()["data"]["result"]
        return [value for one in results if not math.isnan(value := float(one["value"][1]))]

    with (
        Receiver() as receiver,
        Deployment(kafka, clickhouse_url, tmp_path, STREAK + QUICK) as live,
    ):
        live.settings += endpoint("game", url=receiver.url("game"), secret=SECRET)
        server = prometheus_for(live.start_worker("--processes", 2), tmp_path)
        request.addfinalizer(server.kill)
        server.start()
        live.wait_for(lambda: values("playpulse_partitions") == [1, 1])
        assert values(queries[0]) == values("count(process_cpu_seconds_total)") == [2]
        fire(live, ["ann", "bob"])
        live.wait_for(lambda: values("sum(playpulse_deliveries_total)") == [2])
        assert sorted(values('playpulse_records_total{outcome="accepted"}')) == [0, 4]
        live.wait_for(lambda: values("rate(playpulse_rows_total[5m]) > 0"))
        assert [query for query in queries if not values(query)] == []
