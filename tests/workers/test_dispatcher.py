"""The dispatcher on a real Redis, with the test as its workers."""

import json
import time
from contextlib import closing

import pytest

from ops.harness.cluster import Cluster
from plymill.cluster.broker import Broker, queue_name
from plymill.cluster.messages import Heartbeat, Presence, Task
from plymill.model.batch import Queue
from plymill_workers import dispatcher as dispatching
from plymill_workers import lane as lanes
from plymill_workers.dispatcher import Dispatcher
from tests.ledger.by_hand import Ledger

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
LIVE, BULK = (queue_name(Ledger.engine, queue) for queue in Queue)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("redis"))) as cluster:
        cluster.start("redis")
        yield cluster


@pytest.fixture
def redis(server):
    server.redis.flushall()
    return server.redis


@pytest.fixture
def new_dispatcher(server, redis):
    def make(ledger, *slots):
        dispatcher = Dispatcher(ledger.name, broker, ledger.coordinator.lanes)
        dispatcher.note_workers([Presence("worker", ledger.engine, each, 0) for each in slots])
        return dispatcher

    with closing(Broker(server.redis_url)) as broker:
        yield make


def flood(ledger, new_dispatcher, redis, count):
    """With both queues flooded, return the queues that a worker's units were sent to."""
    ledger.submit(10, queue=Queue.BULK, seed=1)
    ledger.submit(10, queue=Queue.LIVE, seed=2)
    ledger.plan()
    dispatcher, taken = new_dispatcher(ledger, 2), []
    for _ in range(count):
        dispatcher.top_up()
        _, task = redis.brpop([LIVE, BULK], timeout=1)
        taken.append(json.loads(task)["properties"]["delivery_info"]["routing_key"])
    return taken


def test_live_units_go_first(ledger, new_dispatcher, redis):
    assert set(flood(ledger, new_dispatcher, redis, 30)) == {LIVE}


def test_a_long_flood_of_live_units_leaves_every_fifth_place_to_bulk(
    ledger, new_dispatcher, redis, monkeypatch
):
    monkeypatch.setattr(dispatching, "LIVE_STREAK_SECONDS", 0)

    assert 5 <= flood(ledger, new_dispatcher, redis, 50)[20:].count(BULK) <= 7


def test_aggregators_fill_a_queue_together_and_no_further(ledger, new_dispatcher, redis):
    ledger.submit(12)
    dispatchers = []
    for each in (ledger, Ledger(ledger.database)):
        each.plan(games=6)
        dispatchers.append(new_dispatcher(each, 8))
        dispatchers[-1].aggregators = 2

    for dispatcher in dispatchers * 10:
        dispatcher.top_up()

    senders = {json.loads(task)["headers"]["id"][:8] for task in redis.lrange(BULK, 0, -1)}
    assert (redis.llen(BULK), len(senders)) == (12, 2)


def test_a_lease_runs_out_unless_the_unit_is_queued_or_held(
    ledger, new_dispatcher, redis, monkeypatch
):
    monkeypatch.setattr(lanes, "LEASE_SECONDS", 0.5)
    monkeypatch.setattr(lanes, "DISORDER_MILLISECONDS", 0)
    ledger.submit()
    ledger.plan()
    dispatcher = new_dispatcher(ledger, 1)
    dispatcher.top_up()
    held, lost = (Task.from_envelope(each) for each in redis.rpop(BULK, 2))
    time.sleep(0.01)
    dispatcher.top_up()
    time.sleep(0.5)
    ledger.coordinator.receive([Heartbeat((held.key,))])

    assert dispatcher.review_leases() == 1
    assert ledger.take(1)[0].key == lost.key


@pytest.mark.parametrize(("workers", "copies"), [((9,), 0), ((9, 9), lanes.MAX_COPIES)])
def test_a_straggler_goes_to_a_second_worker_once_the_queue_is_empty(
    ledger, new_dispatcher, redis, monkeypatch, workers, copies
):
    monkeypatch.setattr(lanes, "STRAGGLER_SECONDS", 0)
    monkeypatch.setattr(lanes, "STRAGGLER_FACTOR", 0)
    batch_id = ledger.submit()
    ledger.plan()
    dispatcher = new_dispatcher(ledger, *workers)
    dispatcher.top_up()
    slow, *others = (Task.from_envelope(each) for each in redis.rpop(BULK, 99))
    ledger.report(*map(ledger.result, others))

    sent = []
    for _ in range(4):
        dispatcher.review_leases()
        sent += [Task.from_envelope(each).key for each in redis.rpop(BULK, 99) or ()]

    assert sent == [slow.key] * copies
    ledger.report(ledger.result(slow))
    ledger.plan()
    assert ledger.batch(batch_id).games.done == 1
