"""The dashboard's and the alerts' queries, on a real Prometheus that scrapes a real cluster."""

import json
import math
import re
import signal
import subprocess
from contextlib import contextmanager, suppress

import httpx
import yaml

from ops.harness.games import random_games
from ops.harness.waiting import wait_for
from plymill.cluster.listening import LOOPBACK, free_port
from plymill.engine.launcher import bound_command
from tests.support import ROOT

OPS = ROOT / "ops"
PANELS = json.loads((OPS / "grafana/dashboards/plymill.json").read_text())["panels"]
QUERIES = [target["expr"] for panel in PANELS for target in panel["targets"]]
ALERTS = OPS / "prometheus/alerts.yml"


def test_every_panel_uses_the_provisioned_data_source():
    provisioned = yaml.safe_load(
        (OPS / "grafana/provisioning/datasources/prometheus.yml").read_text()
    )
    (source,) = provisioned["datasources"]
    scraping = yaml.safe_load((OPS / "prometheus/prometheus.yml").read_text())

    assert {panel["datasource"]["uid"] for panel in PANELS} == {source["uid"]}
    assert source["jsonData"]["timeInterval"] == scraping["global"]["scrape_interval"]


@contextmanager
def scraping(program, cluster):
    """Run Prometheus with the shipped jobs and rules, and yield a way to query it."""
    shipped = yaml.safe_load((OPS / "prometheus/prometheus.yml").read_text())
    ports = {
        "plymill-api": cluster.api_port,
        "plymill-aggregator": cluster.metrics_ports["aggregator"],
    }
    jobs = [
        {"job_name": name, "static_configs": [{"targets": [f"{LOOPBACK}:{ports[name]}"]}]}
        for name in (job["job_name"] for job in shipped["scrape_configs"])
    ]
    config = {"global": {"scrape_interval": "1s"}, "rule_files": [str(ALERTS)]}
    (cluster.folder / "prometheus.yml").write_text(yaml.dump(config | {"scrape_configs": jobs}))
    address = f"{LOOPBACK}:{free_port(0, '')}"
    command = [
        program,
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=series",
        f"--web.listen-address={address}",
    ]

    def values(query):
        with suppress(httpx.TransportError):
            answer = cluster.http.get(f"http://{address}/api/v1/query", params={"query": query})
            if answer.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                series = answer.raise_for_status().json()["data"]["result"]
                return [float(each["value"][1]) for each in series]
        return []

    bound = bound_command(command, death_signal=signal.SIGKILL)
    with subprocess.Popen(bound, cwd=cluster.folder) as server:
        try:
            yield values
        finally:
            server.kill()


def test_every_query_gets_data_from_a_working_cluster(prometheus, new_cluster, scripted):
    # Slow enough that games both end and wait for as long as the test looks.
    scripted.script(seconds=0.02)
    cluster = new_cluster(engine=scripted.path)
    cluster.start_all(1)
    (group,) = yaml.safe_load(ALERTS.read_text())["groups"]
    alerts = " ".join(rule["expr"] for rule in group["rules"])
    # An alert on a misspelt metric would never fire, and its own test would not notice.
    series = re.findall(r'plymill_\w+(?:\{status="\w+"\})?|up\{.*?\}', alerts)
    empty = {query.replace("$__rate_interval", "1m") for query in QUERIES} | set(series)

    with scraping(prometheus, cluster) as values:
        cluster.submit(random_games(200, plies=20), depth=4)

        def all_have_data():
            empty.difference_update([q for q in empty if any(map(math.isfinite, values(q)))])
            return not empty

        with suppress(TimeoutError):
            wait_for(all_have_data, "data", pause=1)

    assert series
    assert empty == set()
