"""Redis: its URL, the stream of messages to the aggregators, the workers and the queues."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self
from urllib.parse import urlsplit

import redis
from pydantic import TypeAdapter
from redis.connection import parse_url

from plymill.cluster.messages import MESSAGE_JSON, Message, Presence, TaskId
from plymill.model.batch import Queue
from plymill.model.errors import SetupError, UnavailableError
from plymill.planning.unit import EngineId

STREAM = "plymill:messages"
WORKERS = "plymill:workers"
PIN = "plymill:engine"
# All aggregators read as one consumer, so that a dead one leaves no consumer behind.
GROUP = CONSUMER = "aggregators"

#: The first with XAUTOCLAIM and LMOVE.
OLDEST_REDIS = (6, 2)
TIMEOUT_SECONDS = 5.0
# A message that was read and not acknowledged for this long belongs to a dead aggregator.
ABANDONED_SECONDS = 5
# Workers announce themselves every two seconds.
PRESENCE_SECONDS = 10
# The dispatcher renews it. A pin that it could not renew must not turn workers away.
PIN_SECONDS = 10

_PRESENCE_JSON = TypeAdapter(Presence)
_ENGINE_JSON = TypeAdapter(EngineId)

log = logging.getLogger(__name__)

DEFAULT_PORT = 6379
_BAD_FORM = (
    "The Redis URL must look like redis://:PASSWORD@host:6379/0 or "
    "unix://:PASSWORD@/path/redis.sock?db=0. "
    "Percent-encode the password, as %40 for @ and %2F for /."
)


@dataclass(frozen=True, slots=True)
class RedisUrl:
    """A URL, read once as redis-py reads it, so that every client reaches the same server."""

    scheme: str
    #: `host:port`, or the path of a Unix socket.
    address: str
    db: int
    username: str
    password: str = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> Self:
        """Read *url*. The error never shows it, as it may hold a password.

        >>> RedisUrl.parse("unix://:secret@/run/redis.sock?db=2")
        RedisUrl(scheme='unix', address='/run/redis.sock', db=2, username='')
        """
        try:
            parts, options = urlsplit(url), parse_url(url)  # type: ignore[no-untyped-call]
        except ValueError:
            raise SetupError(_BAD_FORM) from None
        # Either check also catches a password whose / would put a part of it into messages.
        if parts.scheme == "unix":
            address = options.get("path", "")
            is_sound = address and parts.netloc.rpartition("@")[2] in ("", "localhost")
        else:
            host, port = options.get("host", "localhost"), options.get("port", DEFAULT_PORT)
            address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
            is_sound = url.count("@") == parts.netloc.count("@")
        if not is_sound:
            raise SetupError(_BAD_FORM)
        login = options.get("username", ""), options.get("password", "")
        return cls(parts.scheme, address, options.get("db", 0), *login)


@dataclass(frozen=True, slots=True)
class Received:
    ids: list[bytes]
    messages: list[Message]


class Broker:
    """Every method raises `UnavailableError` while Redis is down, frozen or full.

    Making one raises `SetupError` for a bad URL, or for a Redis that answers and is too old.
    """

    def __init__(self, url: str, timeout: float = TIMEOUT_SECONDS) -> None:
        #: Where Redis is, without the password.
        self.address = RedisUrl.parse(url).address
        self._connect: Any = partial(
            redis.Redis.from_url, url, socket_timeout=timeout, socket_connect_timeout=timeout
        )
        self._redis: Any = self._connect()
        self._is_version_checked = False
        with suppress(UnavailableError):
            self._check_version()

    def close(self) -> None:
        self._redis.close()

    def post(self, message: Message) -> None:
        with _plain_errors():
            self._redis.xadd(STREAM, {"json": MESSAGE_JSON.dump_json(message)})

    def receive(self, limit: int, wait_seconds: float) -> Received:
        self._check_version()
        block = round(1000 * wait_seconds) or None
        with _plain_errors(), self._with_group():
            streams = self._redis.xreadgroup(GROUP, CONSUMER, {STREAM: ">"}, limit, block)
            return _received(streams[0][1] if streams else [])
        return Received([], [])

    def receive_abandoned(self, limit: int) -> Received:
        with _plain_errors(), self._with_group():
            idle = 1000 * ABANDONED_SECONDS
            return _received(self._redis.xautoclaim(STREAM, GROUP, CONSUMER, idle, count=limit)[1])
        return Received([], [])

    def acknowledge(self, ids: Sequence[bytes]) -> None:
        """Forget messages. Call it only once what they say is committed."""
        if ids:
            with _plain_errors():
                calls = self._redis.pipeline(transaction=False)
                calls.xdel(STREAM, *ids).xack(STREAM, GROUP, *ids).execute()

    def backlog(self) -> int:
        """Return how many messages no aggregator has stored yet."""
        with _plain_errors():
            return int(self._redis.xlen(STREAM))

    def queue_lengths(self) -> dict[Queue, int]:
        calls = self._redis.pipeline(transaction=False)
        for queue in Queue:
            calls.llen(queue.value)
        with _plain_errors():
            return dict(zip(Queue, calls.execute(), strict=True))

    def queued_task_ids(self) -> list[TaskId]:
        """Return the tasks that no worker has taken yet."""
        with _plain_errors():
            tasks = [task for queue in Queue for task in self._redis.lrange(queue.value, 0, -1)]
        task_ids = []
        for task in tasks:
            with suppress(ValueError, LookupError, TypeError):
                task_ids.append(TaskId.parse(json.loads(task)["headers"]["id"]))
        return task_ids

    def move_newest_to_front(self, queue: Queue, count: int) -> None:
        calls = self._redis.pipeline()
        for _ in range(count):
            # Celery pushes on the left and takes from the right.
            calls.lmove(queue.value, queue.value, "LEFT", "RIGHT")
        with _plain_errors():
            calls.execute()

    def promote_oldest_bulk(self) -> None:
        with _plain_errors():
            self._redis.lmove(Queue.BULK.value, Queue.LIVE.value, "RIGHT", "LEFT")

    def announce(self, worker: Presence) -> None:
        with _plain_errors():
            self._redis.zadd(WORKERS, {_PRESENCE_JSON.dump_json(worker): self._now()})

    def withdraw(self, worker: Presence) -> None:
        with _plain_errors():
            self._redis.zrem(WORKERS, _PRESENCE_JSON.dump_json(worker))

    def workers(self) -> list[Presence]:
        """Return the workers that are alive, the longest-running first."""
        with _plain_errors():
            self._redis.zremrangebyscore(WORKERS, 0, self._now() - PRESENCE_SECONDS)
            alive = map(_PRESENCE_JSON.validate_json, self._redis.zrange(WORKERS, 0, -1))
        return sorted(alive, key=lambda worker: worker.started_at)

    def publish_pin(self, engine: EngineId) -> None:
        with _plain_errors():
            self._redis.set(PIN, _ENGINE_JSON.dump_json(engine), ex=PIN_SECONDS)

    def pin(self) -> EngineId | None:
        self._check_version()
        with _plain_errors():
            pinned = self._redis.get(PIN)
        return _ENGINE_JSON.validate_json(pinned) if pinned else None

    def memory(self) -> dict[str, Any]:
        """Return the memory section of Redis's `INFO`."""
        with _plain_errors():
            return dict(self._redis.info("memory"))

    def _check_version(self) -> None:
        """Refuse an old Redis. For one that was away at the start, each role's loop calls this."""
        if self._is_version_checked:
            return
        # redis-py's usual protocol needs Redis 6 itself. A login may be barred from INFO.
        with _plain_errors(), suppress(redis.ResponseError), self._connect(protocol=2) as probe:
            version = str(probe.info("server").get("redis_version", ""))
            numbers = tuple(map(int, re.findall("[0-9]+", version)))
            if numbers and numbers < OLDEST_REDIS:
                raise SetupError(
                    f"{self.address} is Redis {version}, and plymill needs Redis "
                    f"{'.'.join(map(str, OLDEST_REDIS))} or later. Upgrade it, or use another."
                )
        self._is_version_checked = True

    def _now(self) -> int:
        # Redis's clock, as the machines' own may differ.
        return int(self._redis.time()[0])

    @contextmanager
    def _with_group(self) -> Iterator[None]:
        """Skip the body if the group is gone, as after a wipe, and make the group again."""
        try:
            yield
        except redis.ResponseError as error:
            if not str(error).startswith(("NOGROUP", "UNBLOCKED")):
                raise
            try:
                self._redis.xgroup_create(STREAM, GROUP, id="0", mkstream=True)
            except redis.ResponseError as refusal:
                if not str(refusal).startswith("BUSYGROUP"):
                    raise


def _received(entries: list[tuple[bytes, dict[bytes, bytes]]]) -> Received:
    messages = []
    for entry_id, fields in entries:
        try:
            messages.append(MESSAGE_JSON.validate_json(fields.get(b"json", b"")))
        except ValueError:
            log.warning("Dropped the unreadable message %s", entry_id.decode())
    return Received([entry_id for entry_id, _ in entries], messages)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except redis.AuthenticationError as error:
        raise UnavailableError("Redis cannot be used: the password is missing or wrong.") from error
    except (redis.RedisError, OSError) as error:
        raise UnavailableError(f"Redis cannot be used: {str(error).rstrip('.')}.") from error
