"""The Flower role: a read-only view of workers and tasks, behind a login."""

import logging
import os
import signal
import sys
import time
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from celery.events import EventReceiver
from flower import events
from flower.app import Flower
from flower.urls import settings as flower_settings
from flower.utils import broker
from tornado.options import options

from plymill.cluster.broker import Broker
from plymill.cluster.listening import listening_errors
from plymill.model.errors import SetupError
from plymill.settings import Settings
from plymill_workers.celery_app import make_app

# Flower keeps about 5 kB for each.
MAX_TASKS = 10_000
MAX_WORKERS = 1_000
FORGET_WORKER_SECONDS = 300
# Each worker sends events every second, so a subscription this quiet may be dead.
SILENCE_SECONDS = 8

log = logging.getLogger(__name__)


class _RedisSocket(broker.RedisSocket):  # type: ignore[misc]
    """Flower's own ignores the user and the database, and would show database 0's queues."""

    def __init__(self, broker_url: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(broker_url, *args, **kwargs)
        parts = urlsplit(broker_url)
        self.redis.connection_pool.connection_kwargs.update(
            path=unquote(parts.path),
            db=int(parse_qs(parts.query)["virtual_host"][0]),
            username=self.username or None,
        )


def run_flower(settings: Settings, host: str, port: int) -> None:
    redis_url = settings.required_redis_url()
    # It refuses a wrong password, and a Redis that is too old.
    Broker(redis_url).close()
    refusals: list[SetupError] = []

    class Receiver(EventReceiver):
        """Flower makes one for each connection. Its own would wait on a silent one for ever."""

        connect_max_retries = 1

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            try:
                Broker(redis_url).close()
            except SetupError as refusal:
                refusals.append(refusal)
                os.kill(os.getpid(), signal.SIGTERM)
                time.sleep(SILENCE_SECONDS)
            super().__init__(*args, **kwargs)

        def capture(self, *_: object, **__: object) -> None:
            with suppress(TimeoutError):
                super().capture(timeout=SILENCE_SECONDS)

    events.EventReceiver = Receiver
    broker.RedisSocket = _RedisSocket
    options.address, options.port = host, port
    options.basic_auth = [settings.required_flower_login()]
    options.read_only = True
    options.max_tasks, options.max_workers = MAX_TASKS, MAX_WORKERS
    options.purge_offline_workers = FORGET_WORKER_SECONDS
    # Workers send events anyway. Flower would ask them to every five seconds.
    options.enable_events = False
    flower = Flower(capp=make_app(redis_url), options=options, **flower_settings)
    # It warns of each worker that has not started yet.
    logging.getLogger("flower.inspector").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with listening_errors(host, port, "--port"):
        port = flower.start_http_server()
    log.info("Listening on http://%s:%s", host, port)
    try:
        flower.start()
    except (KeyboardInterrupt, SystemExit):
        pass
    finally:
        flower.stop()
    if refusals:
        raise refusals[0]
