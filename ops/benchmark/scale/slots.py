"""Simulated workers. They fetch and report with the real code, and replay a recording."""

import heapq
import queue
import threading
import time
from itertools import count
from pathlib import Path
from typing import Any

from ops.benchmark.scale import recording
from ops.benchmark.scale.clock import slow_down
from plymill.cluster.broker import Broker
from plymill.cluster.messages import Presence, Result
from plymill.model.batch import Queue
from plymill_workers.consumer import ANNOUNCE_SECONDS, HEARTBEAT_SECONDS, TICK_SECONDS
from plymill_workers.prefetcher import Prefetcher, Taken
from plymill_workers.reporter import Reporter

SLOTS_PER_WORKER = 50


class Worker:
    def __init__(self, broker: Broker, presence: Presence, woken: "queue.Queue[Worker]") -> None:
        self.presence = presence
        self.prefetcher = Prefetcher(broker, presence, lambda: woken.put(self))
        self.reporter = Reporter(broker)
        self.running: dict[int, Taken] = {}
        for work in (self.prefetcher.run, self.reporter.run):
            threading.Thread(target=work, daemon=True).start()

    def renew_leases(self, now: float) -> None:
        every = (*self.running.values(), *self.prefetcher.held())
        self.reporter.renew_leases([taken.task for taken in every if now - taken.at > 1])


class Fleet:
    def __init__(self, broker: Broker, pgn: Path, slots: int) -> None:
        recorded = recording.load(pgn)
        self._answers = recorded.answers
        self._woken: queue.Queue[Worker] = queue.Queue()
        self._ends: list[tuple[float, int, Worker]] = []
        self._numbers = count()
        sizes = [min(SLOTS_PER_WORKER, left) for left in range(slots, 0, -SLOTS_PER_WORKER)]
        self.workers = [
            Worker(broker, Presence(f"worker{n}", recorded.engine, size, n), self._woken)
            for n, size in enumerate(sizes)
        ]

    def run(self, busy_seconds: Any) -> None:
        """Work for ever, and keep the shared value *busy_seconds* at the sum over all slots."""
        then = ticked_at = time.monotonic()
        in_turn, beats = count(), 0.0
        while True:
            busy = len(self._ends)
            self._wait(min(self._ends[0][0] if busy else then + 1, ticked_at + TICK_SECONDS))
            now = time.monotonic()
            busy_seconds.value += busy * (now - then)
            # Workers beat at moments of their own.
            beats += len(self.workers) * (now - then) / HEARTBEAT_SECONDS
            for _ in range(int(beats)):
                self.workers[next(in_turn) % len(self.workers)].renew_leases(now)
            then, beats = now, beats % 1
            while self._ends and self._ends[0][0] <= now:
                self._end(*heapq.heappop(self._ends)[1:])
            while not self._woken.empty():
                self._start_tasks(self._woken.get())
            if now >= ticked_at + TICK_SECONDS:
                ticked_at = now
                for worker in self.workers:
                    worker.reporter.hand_back(worker.prefetcher.give_up(), "no slot")

    def _wait(self, until: float) -> None:
        with self._woken.not_empty:
            if not self._woken.queue:
                self._woken.not_empty.wait(max(0, until - time.monotonic()))

    def _start_tasks(self, worker: Worker) -> None:
        while taken := worker.prefetcher.start_next():
            number, (_, seconds) = next(self._numbers), self._answers[taken.task.unit_json]
            worker.running[number] = taken
            heapq.heappush(self._ends, (time.monotonic() + seconds, number, worker))

    def _end(self, number: int, worker: Worker) -> None:
        taken = worker.running.pop(number)
        worker.prefetcher.note_end()
        self._start_tasks(worker)
        result = Result(taken.task.key, *self._answers[taken.task.unit_json])
        is_urgent = taken.queue == Queue.LIVE or worker.prefetcher.is_dry
        worker.reporter.report(taken.task, result, is_urgent=is_urgent)


def simulate(redis_url: str, pgn: Path, slots: int, slowdown: float, busy_seconds: Any) -> None:
    sleep = time.sleep
    slow_down(slowdown)
    broker = Broker(f"{redis_url}?max_connections={slots}")
    fleet = Fleet(broker, pgn, slots)

    def announce() -> None:
        # Presence goes by Redis's clock, which is not slowed.
        while True:
            for worker in fleet.workers:
                broker.announce(worker.presence)
            sleep(2 * ANNOUNCE_SECONDS)

    threading.Thread(target=announce, daemon=True).start()
    fleet.run(busy_seconds)
