"""The dashboard's and the alerts' queries, on a real Prometheus that scrapes a real cluster."""

import json
import math
import re
from contextlib import suppress

import yaml

from ops.harness.games import random_games
from ops.harness.prometheus import scraping
from ops.harness.waiting import wait_for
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

    jobs = yaml.safe_load((OPS / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    ports = {
        "plymill-api": cluster.api_port,
        "plymill-aggregator": cluster.metrics_ports["aggregator"],
    }
    assert {job["job_name"] for job in jobs} == ports.keys()

    with scraping(prometheus, cluster.folder, ports, ALERTS) as values:
        cluster.submit(random_games(200, plies=20), depth=4)

        def all_have_data():
            empty.difference_update([q for q in empty if any(map(math.isfinite, values(q)))])
            return not empty

        with suppress(TimeoutError):
            wait_for(all_have_data, "data", pause=1)

    assert series
    assert empty == set()
