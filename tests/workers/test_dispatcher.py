"""The dispatcher on a real Redis, with the test as its only worker."""

import json
from contextlib import closing

import pytest
from sqlalchemy import update

from plymill.cluster.broker import Broker
from plymill.cluster.ledger.schema import units
from plymill.cluster.messages import Presence
from plymill.model.batch import Queue
from plymill_workers.dispatcher import Dispatcher

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def take_units(ledger, new_cluster, monkeypatch):
    """With both queues flooded, gives the queues that the units which a worker gets are from."""
    monkeypatch.setattr("plymill_workers.dispatcher.WINDOW_SECONDS", 0)
    cluster = new_cluster()
    cluster.start("redis")
    ledger.submit(10, queue=Queue.BULK, seed=1)
    ledger.submit(10, queue=Queue.LIVE, seed=2)
    ledger.plan()

    def take(count, *, drains=False):
        for _ in range(count):
            if not (drains and cluster.redis.llen("live")):
                dispatcher.top_up()
            _, task = cluster.redis.brpop(["live", "bulk"], timeout=1)
            yield json.loads(task)["headers"]["argsrepr"].strip("(',)")

    with closing(Broker(cluster.redis_url)) as broker:
        broker.announce(Presence("worker", ledger.engine, slots=1, started_at=0))
        dispatcher = Dispatcher("me", ledger.database, broker, cluster.redis_url)
        dispatcher.update_state(ledger.engine, positions_per_second=0)
        take.redis, take.dispatcher = cluster.redis, dispatcher
        yield take


def test_live_units_go_first(take_units, monkeypatch):
    monkeypatch.setattr("plymill_workers.dispatcher.LIVE_STREAK_SECONDS", 1000)

    assert set(take_units(30)) == {"live"}


def test_a_long_flood_of_live_units_leaves_every_fifth_place_to_bulk(take_units, monkeypatch):
    monkeypatch.setattr("plymill_workers.dispatcher.LIVE_STREAK_SECONDS", 0)

    assert 5 <= list(take_units(50))[20:].count("bulk") <= 7


def test_a_live_queue_that_runs_dry_between_top_ups_is_a_flood_too(take_units, monkeypatch):
    monkeypatch.setattr("plymill_workers.dispatcher.LIVE_STREAK_SECONDS", 0)

    assert list(take_units(40, drains=True)).count("bulk") >= 4


def test_the_window_grows_with_what_workers_take_and_no_faster(take_units, monkeypatch):
    monkeypatch.setattr("plymill_workers.dispatcher.WINDOW_SECONDS", 1000)

    list(take_units(11))

    assert take_units.redis.llen("bulk") == 10


def test_a_later_pass_overtakes_the_units_that_wait_on_redis(take_units, ledger):
    def ids_in_taking_order():
        tasks = reversed(take_units.redis.lrange("live", 0, -1))
        return [json.loads(task)["headers"]["id"] for task in tasks]

    list(take_units(1))
    waiting = ids_in_taking_order()
    with ledger.database.writing() as connection:
        connection.execute(update(units).values(pass_number=1))

    take_units.dispatcher.top_up()

    assert ids_in_taking_order()[1:] == waiting != []
