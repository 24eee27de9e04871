"""A real worker, with the test as its aggregators."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import psutil

from ops.harness.cluster import environment
from ops.harness.ports import spare_port
from ops.harness.waiting import wait_for
from plymill.cluster.broker import queue_name
from plymill.cluster.listening import LOOPBACK
from plymill.cluster.messages import Failure, Heartbeat, Result
from plymill.engine.launcher import bound_command
from plymill.model.batch import Queue
from tests.workers.tasks import ENGINE, send

# It holds a task in reserve, is quick to judge, and its loop hangs for two seconds on SIGUSR2.
IMPATIENT_WORKER = """
import signal, time
from plymill_cli.main import main
from plymill_workers import consumer, prefetcher
prefetcher.reserve, prefetcher.HOLD_SECONDS = lambda *_: 1, 600
consumer.HEARTBEAT_SECONDS, consumer.HUNG_LOOP_SECONDS, consumer.HUNG_SLOT_SECONDS = 0.2, 1, {hung}
signal.signal(signal.SIGUSR2, lambda *_: time.sleep(2))
main()
"""


@contextmanager
def worker(cluster, engine, *arguments, hung_slot_seconds=600):
    program = IMPATIENT_WORKER.format(hung=hung_slot_seconds)
    command = [sys.executable, "-c", program, "worker", "--jobs", "1", *map(str, arguments)]
    variables = environment(**cluster.settings, engine=engine.path)
    with subprocess.Popen(bound_command(command, death_signal=signal.SIGKILL), env=variables) as it:
        try:
            yield it
        finally:
            it.kill()


def test_sigterm_hands_back_what_is_held_and_finishes_what_runs(redis_alone, real_broker, scripted):
    scripted.script(hangs_on="position")
    [running] = send(real_broker, Queue.BULK, [1], "a")
    held, _ = send(real_broker, Queue.BULK, [2, 3], "b")

    def report(aggregator, kind):
        def probe():
            messages = real_broker.receive(aggregator, 100, 0.1).messages
            return next((each for each in messages if isinstance(each, kind)), None)

        return wait_for(probe, kind.__name__, pause=0)

    with worker(redis_alone, scripted) as process:
        assert report("a", Heartbeat).keys == (running.key,)
        assert report("b", Heartbeat).keys == (held.key,)
        process.terminate()
        handed_back = report("b", Failure)
        _, engine = psutil.Process(process.pid).children(recursive=True)
        wait_for(lambda: engine.status() == psutil.STATUS_STOPPED, "the search")
        engine.resume()

        assert (handed_back.task_id, handed_back.is_try) == (held.task_id, False)
        assert report("a", Result).key == running.key
        assert process.wait(60) == 0
    assert real_broker.lengths([queue_name(ENGINE, Queue.BULK)]) == [1]
    assert real_broker.workers() == []


def test_the_health_check_fails_while_the_loop_or_a_slot_hangs(redis_alone, real_broker, scripted):
    port = spare_port()

    def wait_for_health(status, words):
        def probe():
            answer = httpx.get(f"http://{LOOPBACK}:{port}/healthz", trust_env=False, verify=False)
            return answer.status_code == status and words in answer.text

        wait_for(probe, words)

    with worker(redis_alone, scripted, "--health-port", port, hung_slot_seconds=0.5) as process:
        wait_for(real_broker.workers, "the worker")
        wait_for_health(200, "ok")
        os.kill(process.pid, signal.SIGUSR2)
        wait_for_health(503, "loop hangs")
        wait_for_health(200, "ok")

        [child] = psutil.Process(process.pid).children()
        child.suspend()
        send(real_broker, Queue.BULK, [1])
        wait_for_health(503, "slot's process hangs")
        child.resume()
        wait_for_health(200, "ok")
