"""The cluster's Prometheus metrics, and the aggregator's health check.

Totals and gauges come from the ledger, so they survive restarts and every aggregator serves the
same ones. The others hold what this aggregator has handled.
"""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from wsgiref.simple_server import WSGIServer
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    start_http_server,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from plymill.cluster.ledger.cluster import Figures
from plymill.cluster.listening import listening_errors

log = logging.getLogger(__name__)

# Figures that could not be read anew for this long are no longer served.
STALE_SECONDS = 15
RATE_SECONDS = 60
UNIT_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
GAME_BUCKETS = (1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 14_400, 86_400)


class Metrics(Collector):
    def __init__(self) -> None:
        self._latest: tuple[Figures, dict[str, int]] | None = None
        self._read_at = time.monotonic()
        #: When the ledger was read, and the positions done by then.
        self._samples: deque[tuple[float, int]] = deque()
        self.positions_per_second = 0.0
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)
        self.unit_seconds = Histogram(
            "plymill_unit_seconds",
            "Time that a slot spent on a unit.",
            buckets=UNIT_BUCKETS,
            registry=self.registry,
        )
        self.game_seconds = Histogram(
            "plymill_game_latency_seconds",
            "Time from a game's submission to its record.",
            ["queue"],
            buckets=GAME_BUCKETS,
            registry=self.registry,
        )
        self.unstored_messages = Gauge(
            "plymill_unstored_messages",
            "Posts from workers that wait in this aggregator's inbox.",
            registry=self.registry,
        )
        self.held_games = Gauge(
            "plymill_held_games", "Games that this aggregator holds.", registry=self.registry
        )
        self.dropped_games = Counter(
            "plymill_dropped_games",
            "Games that this aggregator began and gave up, as by a cancel or a lost lease.",
            registry=self.registry,
        )

    def update(self, figures: Figures, slots: dict[str, int]) -> None:
        now = self._read_at = time.monotonic()
        done = figures.totals["engine_positions"] + figures.totals["cache_positions"]
        # Idle time would drag the rate down.
        if not any(figures.pending_positions.values()):
            self._samples.clear()
        self._samples.append((now, done))
        while self._samples[0][0] < now - RATE_SECONDS:
            self._samples.popleft()
        since, done_then = self._samples[0]
        self.positions_per_second = (done - done_then) / (now - since) if now > since else 0.0
        self._latest = figures, slots

    def collect(self) -> Iterator[Metric]:
        age = time.monotonic() - self._read_at
        yield GaugeMetricFamily("plymill_ledger_age_seconds", "Time since it was last read.", age)
        if self._latest is None or age > STALE_SECONDS:
            return
        figures, slots = self._latest
        totals = figures.totals
        yield GaugeMetricFamily(
            "plymill_positions_per_second",
            "Positions a second, over the last minute of work.",
            self.positions_per_second,
        )
        yield _by_label(
            GaugeMetricFamily(
                "plymill_queue_depth", "Positions of the games that are pending.", labels=["queue"]
            ),
            figures.pending_positions,
        )
        yield GaugeMetricFamily(
            "plymill_queue_nodes",
            "Nodes that the pending games are expected to take, but for paused batches.",
            round(sum(figures.queued_nodes.values())),
        )
        yield _by_label(
            CounterMetricFamily(
                "plymill_positions",
                "Positions evaluated, each counted at its first search.",
                labels=["source"],
            ),
            {source: totals[f"{source}_positions"] for source in ("engine", "cache")},
        )
        yield _by_label(
            CounterMetricFamily("plymill_games", "Games that have ended.", labels=["status"]),
            figures.games,
        )
        yield CounterMetricFamily("plymill_nodes", "Nodes searched.", totals["nodes"])
        yield CounterMetricFamily(
            "plymill_unit_retries", "Units lost or failed.", totals["retries"]
        )
        yield GaugeMetricFamily(
            "plymill_engine_slots", "Slots that are alive.", sum(slots.values())
        )
        yield GaugeMetricFamily(
            "plymill_missing_engines",
            "Engines that pending games need, and no worker has.",
            len(figures.queued_nodes.keys() - {"", *slots}),
        )
        yield GaugeMetricFamily(
            "plymill_cached_units", "Units in the cache.", totals["cached_units"]
        )
        yield GaugeMetricFamily(
            "plymill_unread_uploads", "Uploads not yet read to their end.", figures.unread_uploads
        )
        yield GaugeMetricFamily(
            "plymill_undelivered_webhooks", "Webhooks that wait for delivery.", figures.webhooks
        )


def _by_label(family: CounterMetricFamily | GaugeMetricFamily, values: dict[str, int]) -> Metric:
    for label, value in values.items():
        family.add_metric([label], value)
    return family


def serve_metrics(
    host: str, port: int, metrics: Metrics, is_hung: Callable[[], bool]
) -> WSGIServer:
    """Serve `/metrics`, and a `/healthz` that fails while the aggregator *is_hung*."""
    with listening_errors(host, port, "--metrics-port"):
        server, _ = start_http_server(port, host, metrics.registry)
    metrics_app = server.get_app()
    assert metrics_app

    def app(environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] != "/healthz":
            return metrics_app(environ, respond)
        status = "503 Service Unavailable" if is_hung() else "200 OK"
        respond(status, [("Content-Type", "text/plain")])
        return [status.encode()]

    server.set_app(app)
    log.info("Serving metrics on http://%s:%s/metrics", host, server.server_port)
    return server
