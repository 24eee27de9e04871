"""A Prometheus of our own, which scrapes every second."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from ops.harness.ports import spare_port
from ops.harness.processes import running
from plymill.cluster.listening import LOOPBACK

Query = Callable[[str], list[float]]


@contextmanager
def scraping(
    program: str, folder: Path, ports: Mapping[str, int], rules: Path, **labels: str
) -> Iterator[Query]:
    """Scrape the port of each job, and yield a way to query. It gives nothing until it is up."""
    jobs = [
        {"job_name": job, "static_configs": [{"targets": [f"{LOOPBACK}:{port}"], "labels": labels}]}
        for job, port in ports.items()
    ]
    config = {"global": {"scrape_interval": "1s"}, "rule_files": [str(rules)]}
    (folder / "prometheus.yml").write_text(json.dumps(config | {"scrape_configs": jobs}))
    address = f"{LOOPBACK}:{spare_port()}"
    options = ["--storage.tsdb.path=series", f"--web.listen-address={address}"]

    def values(query: str) -> list[float]:
        with suppress(httpx.TransportError):
            answer = http.get(f"http://{address}/api/v1/query", params={"query": query})
            if answer.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                series = answer.raise_for_status().json()["data"]["result"]
                return [float(each["value"][1]) for each in series]
        return []

    with (
        httpx.Client(trust_env=False) as http,
        running([program, "--config.file=prometheus.yml", *options], folder / "prometheus.log"),
    ):
        yield values
