import threading
from contextlib import contextmanager

import pytest

from ops.harness.waiting import wait_for
from plymill.cluster.broker import queue_name
from plymill.cluster.messages import Presence
from plymill.model.batch import Queue
from plymill_workers import prefetcher as module
from plymill_workers.prefetcher import Prefetcher, reserve
from tests.workers.tasks import ENGINE, send


@contextmanager
def prefetching(broker, slots):
    prefetcher = Prefetcher(broker, Presence("worker", ENGINE, slots, 0), lambda: None)
    thread = threading.Thread(target=prefetcher.run)
    thread.start()
    try:
        yield prefetcher
    finally:
        prefetcher.close()
        thread.join()


def start(prefetcher):
    return wait_for(prefetcher.start_next, "a task", pause=0.01).task.task_id.number


def held(prefetcher):
    return [taken.task.task_id.number for taken in prefetcher.held()]


@pytest.fixture
def busy(real_broker, monkeypatch):
    """One slot, which runs task 0 and holds task 1."""
    monkeypatch.setattr(module, "reserve", lambda *_: 1)
    send(real_broker, Queue.BULK, range(5))
    with prefetching(real_broker, 1) as prefetcher:
        assert start(prefetcher) == 0
        wait_for(lambda: held(prefetcher) == [1], "a task in reserve", pause=0.01)
        yield prefetcher


def test_the_reserve_grows_with_the_distance_up_to_one_task_a_slot():
    sizes = [reserve(16, 15, round_trip) for round_trip in (0.001, 0.05, 0.2, 5)]

    assert sizes == [0, 6, 9, 16]


def test_long_units_are_not_held_back_even_far_from_redis():
    assert reserve(16, 16 / 60, 0.1) == 0


def test_live_tasks_are_taken_first_and_each_queue_in_its_order(real_broker):
    send(real_broker, Queue.BULK, [3, 4, 5])
    send(real_broker, Queue.LIVE, [1, 2])

    taken = real_broker.take(ENGINE, 4, 4)

    assert [(queue, task.task_id.number) for queue, task in taken] == [
        (Queue.LIVE, 1),
        (Queue.LIVE, 2),
        (Queue.BULK, 3),
        (Queue.BULK, 4),
    ]


def test_an_unreadable_task_costs_no_other(real_broker, redis_alone):
    redis_alone.redis.lpush(queue_name(ENGINE, Queue.BULK), "{", "7", '{"body": 1}')
    [task] = send(real_broker, Queue.BULK, [1])

    assert real_broker.take(ENGINE, 9, 9) == [(Queue.BULK, task)]


def test_a_live_task_passes_a_bulk_one_that_is_held(busy, real_broker):
    send(real_broker, Queue.LIVE, [9])
    wait_for(lambda: 9 in held(busy), "the live task", pause=0.01)

    assert busy.start_next() is None
    busy.note_end()
    assert start(busy) == 9


def test_a_task_that_is_held_too_long_is_given_up(busy, monkeypatch):
    assert busy.give_up() == []
    monkeypatch.setattr(module, "HOLD_SECONDS", 0)

    assert [task.task_id.number for task in busy.give_up()] == [1]


def test_a_busy_worker_leaves_a_lone_task_to_one_that_is_idle(
    real_broker, redis_alone, monkeypatch
):
    monkeypatch.setattr(module, "reserve", lambda *_: 1)
    monkeypatch.setattr(module, "BLOCK_SECONDS", 3)
    send(real_broker, Queue.BULK, [0])
    with prefetching(real_broker, 1) as first:
        start(first)
        with prefetching(real_broker, 1) as second:
            wait_for(lambda: redis_alone.redis.info()["blocked_clients"], "a wait", pause=0.01)
            send(real_broker, Queue.BULK, [1])

            assert start(second) == 1
