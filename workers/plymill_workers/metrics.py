"""The cluster's Prometheus metrics.

Totals and gauges come from the ledger, so they survive restarts and every aggregator serves the
same ones. The histograms hold what this aggregator has handled.
"""

import time
from collections import deque
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from plymill.cluster.ledger.cluster import Backlog, ClusterState

RATE_SECONDS = 60
UNIT_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
GAME_BUCKETS = (1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 14_400, 86_400)


class Metrics(Collector):
    def __init__(self) -> None:
        self._latest: tuple[ClusterState, Backlog] | None = None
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
            "Reports from workers that wait for an aggregator.",
            registry=self.registry,
        )

    def update(self, state: ClusterState, backlog: Backlog) -> None:
        now, done = time.monotonic(), state.engine_positions + state.cache_positions
        # Idle time would drag the rate down, and with it the next batch's estimate.
        if not any(backlog.positions.values()):
            self._samples.clear()
        self._samples.append((now, done))
        while self._samples[0][0] < now - RATE_SECONDS:
            self._samples.popleft()
        since, done_then = self._samples[0]
        self.positions_per_second = (done - done_then) / (now - since) if now > since else 0.0
        self._latest = state, backlog

    def collect(self) -> Iterator[Metric]:
        if self._latest is None:
            return
        state, backlog = self._latest
        yield GaugeMetricFamily(
            "plymill_positions_per_second",
            "Positions a second, over the last minute of work.",
            self.positions_per_second,
        )
        yield _by_label(
            GaugeMetricFamily(
                "plymill_queue_depth", "Positions of the games that are pending.", labels=["queue"]
            ),
            {queue.value: positions for queue, positions in backlog.positions.items()},
        )
        yield _by_label(
            CounterMetricFamily(
                "plymill_positions",
                "Positions evaluated, each counted at its first search.",
                labels=["source"],
            ),
            {"engine": state.engine_positions, "cache": state.cache_positions},
        )
        yield _by_label(
            CounterMetricFamily("plymill_games", "Games that have ended.", labels=["status"]),
            state.games,
        )
        yield CounterMetricFamily("plymill_nodes", "Nodes searched.", state.nodes)
        yield CounterMetricFamily("plymill_unit_retries", "Units lost or failed.", state.retries)
        yield GaugeMetricFamily("plymill_engine_slots", "Slots that are alive.", state.slots or 0)
        yield GaugeMetricFamily(
            "plymill_unread_uploads", "Uploads not yet read to their end.", backlog.unread_uploads
        )
        yield GaugeMetricFamily(
            "plymill_undelivered_webhooks", "Webhooks that wait for delivery.", backlog.webhooks
        )


def _by_label(family: CounterMetricFamily | GaugeMetricFamily, values: dict[str, int]) -> Metric:
    for label, value in values.items():
        family.add_metric([label], value)
    return family
