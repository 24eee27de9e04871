"""What Flower and `celery inspect` learn of a worker. It all happens in a thread of its own."""

import logging
import os
import time
from collections import deque
from contextlib import suppress
from typing import Any

from celery.events.event import Event, get_exchange
from celery.utils.collections import AttributeDict
from celery.utils.sysinfo import load_average
from celery.utils.time import utcoffset
from celery.worker import state
from celery.worker.control import Panel
from kombu import Producer

# Events go out together, with one of Celery's heartbeats, this often.
SEND_SECONDS = 1.0
MAX_UNSENT_EVENTS = 10_000
OUTAGE_PAUSE_SECONDS = 2.0

log = logging.getLogger(__name__)


class Monitor:
    """Stands in for Celery's event dispatcher, which would make the loop wait for Redis."""

    enabled = True

    def __init__(self, app: Any, hostname: str) -> None:
        self._app = app
        self._hostname = hostname
        self._unsent: deque[dict[str, Any]] = deque(maxlen=MAX_UNSENT_EVENTS)
        self._is_closed = False
        self._send_state("worker-online")

    def send(self, kind: str, **fields: object) -> None:
        origin = {"hostname": self._hostname, "pid": os.getpid(), "utcoffset": utcoffset()}
        self._unsent.append(Event(kind, {"clock": self._app.clock.forward(), **origin, **fields}))

    def close(self) -> None:
        self._is_closed = True

    def run(self, consumer: Any) -> None:
        """Send events and answer questions about *consumer*, until closed."""
        # Commands that change a worker are left out, as they are not safe in this thread.
        questions = {name for name, meta in Panel.meta.items() if meta.type == "inspect"}
        node = self._app.control.mailbox.Node(
            self._hostname,
            handlers={name: Panel.data[name] for name in (*questions, "heartbeat")},
            state=AttributeDict(
                app=self._app, hostname=self._hostname, consumer=consumer, tset=set
            ),
        )
        while not self._is_closed:
            try:
                with self._app.connection_for_write() as connection:
                    self._serve(node, connection)
            except Exception as error:
                # The prefetcher logs outages, and no search depends on this thread.
                log.debug("Flower cannot be told", extra={"cause": repr(error)})
                time.sleep(OUTAGE_PAUSE_SECONDS)

    def _serve(self, node: Any, connection: Any) -> None:
        node.channel = connection.default_channel
        node.listen()
        producer = Producer(node.channel, get_exchange(connection, self._app.conf.event_exchange))
        while not self._is_closed:
            self._send_state("worker-heartbeat")
            self._flush(producer)
            connection.transport.cycle.maybe_check_subclient_health()
            with suppress(TimeoutError):
                connection.drain_events(timeout=SEND_SECONDS)
        self._send_state("worker-offline")
        self._flush(producer)

    def _send_state(self, kind: str) -> None:
        self.send(
            kind,
            # Flower takes a worker for dead after twice this.
            freq=2 * SEND_SECONDS,
            active=len(state.active_requests),
            processed=state.all_total_count[0],
            loadavg=load_average(),
            **state.SOFTWARE_INFO,
        )

    def _flush(self, producer: Producer) -> None:
        events = [self._unsent.popleft() for _ in range(len(self._unsent))]
        producer.publish(events, routing_key="task.multi", serializer="json")
