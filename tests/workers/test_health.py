"""The aggregator's health check and metrics tell the truth."""

import threading
from collections import Counter

import httpx
import pytest

from ops.harness.ports import spare_port
from plymill.cluster.ledger.cluster import Figures
from plymill.cluster.listening import LOOPBACK
from plymill.model.errors import UnavailableError
from plymill_workers import jobs as job_module
from plymill_workers import metrics as metrics_module
from plymill_workers.jobs import Job, Jobs
from plymill_workers.metrics import Metrics, serve_metrics


def test_a_loop_that_hangs_fails_the_health_check(monkeypatch):
    port, answers = spare_port(), []

    def ask():
        answers.append(httpx.get(f"http://{LOOPBACK}:{port}/healthz", trust_env=False).status_code)

    def hang():
        ask()
        monkeypatch.setattr(job_module, "HUNG_SECONDS", 0)
        ask()

    jobs = Jobs([Job(hang)])
    server = serve_metrics(LOOPBACK, port, Metrics(), lambda: jobs.is_hung)
    jobs.turn(threading.Event())
    server.shutdown()
    server.server_close()

    assert answers == [200, 503]


def test_an_outage_leaves_other_jobs_to_go_on_and_a_fault_is_not_hidden():
    def fail(error):
        raise error

    jobs = Jobs([Job(lambda: fail(UnavailableError())), Job(lambda: fail(ZeroDivisionError()))])

    with pytest.raises(ZeroDivisionError):
        jobs.turn(threading.Event())
    assert jobs.is_failing


def test_figures_that_are_stale_are_not_served(monkeypatch):
    metrics = Metrics()
    nodes = {"old": 10.0, "new": 20.0}
    metrics.update(Figures(Counter(bulk_positions=7), 0, 0, set(nodes), nodes), {"new": 4})
    value = metrics.registry.get_sample_value
    assert value("plymill_queue_depth", {"queue": "bulk"}) == 7
    assert value("plymill_missing_engines") == 1

    monkeypatch.setattr(metrics_module, "STALE_SECONDS", 0)

    assert value("plymill_queue_depth", {"queue": "bulk"}) is None
    assert value("plymill_ledger_age_seconds") > 0
