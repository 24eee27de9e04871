"""Redis: its URL, the queues of units, the aggregators' inboxes and the workers that are alive.

Redis has one thread for the whole cluster, so each call carries many items in one round trip.
"""

import hashlib
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self
from urllib.parse import urlsplit

import redis
from pydantic import TypeAdapter
from redis.connection import parse_url

from plymill.cluster.messages import (
    PROTOCOL,
    Message,
    Presence,
    Task,
    TaskId,
    decode_post,
    encode_post,
)
from plymill.model.batch import Queue
from plymill.model.errors import SetupError, UnavailableError
from plymill.planning.unit import EngineId

INBOX = "plymill:inbox:"
ARRIVALS = "plymill:arrivals"
COUNTER = "plymill:count:"
WORKERS = "plymill:alive:workers"
PROTOCOLS = "plymill:alive:protocols"
PIN = "plymill:engine"

#: The first with LMOVE, and with a count for LPOP.
OLDEST_REDIS = (6, 2)
TIMEOUT_SECONDS = 5.0
# Nobody empties the inbox of a dead aggregator.
INBOX_SECONDS = 60
MAX_ARRIVALS = 16
# Workers announce themselves every two seconds.
PRESENCE_SECONDS = 10
# The aggregators renew it, so that it also shows that one is alive.
PIN_SECONDS = 10
# These say that the command was wrong, which no waiting mends.
_FAULTY_COMMANDS = ("WRONGTYPE", "wrong number of arguments", "syntax error")

# Both go by Redis's clock, as the machines' own may differ.
_ANNOUNCE = "redis.call('ZADD', KEYS[1], redis.call('TIME')[1], ARGV[1])"
_ALIVE = (
    "redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, redis.call('TIME')[1] - ARGV[1]) "
    "return redis.call('ZRANGE', KEYS[1], 0, -1)"
)
# Redis 6.2 has no command that takes several items from one list and then from another.
_TAKE = (
    "local live = redis.call('RPOP', KEYS[1], ARGV[1]) or {} "
    "local room = ARGV[2] - #live "
    "return {live, room > 0 and redis.call('RPOP', KEYS[2], room) or {}}"
)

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


def queue_name(engine: EngineId, queue: Queue) -> str:
    """Return the Celery queue of one engine's units. Roles of another protocol have another.

    >>> queue_name(EngineId("Stockfish 17.1", None), Queue.LIVE).removesuffix(PROTOCOL)
    'live.stockfish-17.1.caca0b8b.v'
    """
    readable = re.sub("[^a-z0-9.]+", "-", engine.name.lower())
    digest = hashlib.sha256(str(engine).encode()).hexdigest()[:8]
    return f"{queue}.{readable}.{digest}.v{PROTOCOL}"


@dataclass(frozen=True, slots=True)
class Received:
    messages: list[Message]
    #: Whether the ledger has new work.
    has_arrival: bool = False
    #: How many posts are still in the inbox.
    backlog: int = 0


class Broker:
    """Every method raises `UnavailableError` while Redis is down, frozen or full.

    A bad URL, a wrong password and a Redis that is too old raise `SetupError`.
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

    def post(self, messages: Mapping[str, Sequence[Message]]) -> None:
        """Put each aggregator's *messages* into its inbox."""
        calls = self._redis.pipeline(transaction=False)
        for aggregator, own in messages.items():
            calls.rpush(INBOX + aggregator, encode_post(own))
            calls.expire(INBOX + aggregator, INBOX_SECONDS)
        with _plain_errors():
            calls.execute()

    def note_arrival(self) -> None:
        """Tell one aggregator that the ledger has new work."""
        calls = self._redis.pipeline(transaction=False)
        with _plain_errors():
            calls.lpush(ARRIVALS, "").ltrim(ARRIVALS, 0, MAX_ARRIVALS - 1).execute()

    def count(self, name: str, seconds: int) -> int:
        """Add one to a counter that is forgotten after so many *seconds*, and return it."""
        key = COUNTER + name
        with _plain_errors():
            return int(self._redis.pipeline().incr(key).expire(key, seconds).execute()[0])

    def receive(self, aggregator: str, limit: int, wait_seconds: float) -> Received:
        """Take up to *limit* posts from an inbox. If there is no news, wait for some."""
        self._check_version()
        inbox, calls = INBOX + aggregator, self._redis.pipeline(transaction=False)
        if wait_seconds:
            calls.blpop([inbox, ARRIVALS], wait_seconds)
        with _plain_errors():
            *waited, posts, arrival, backlog = (
                calls.lpop(inbox, limit).lpop(ARRIVALS).llen(inbox).execute()
            )
        first = [item for _, item in filter(None, waited)]
        messages = [each for post in (*first, *(posts or ())) if post for each in _read(post)]
        return Received(messages, arrival is not None or first == [b""], backlog)

    def clock(self) -> int:
        """Return the time for a `TaskId`."""
        with _plain_errors():
            seconds, microseconds = self._redis.time()
        return int(1000 * seconds + microseconds // 1000)

    def send(self, name: str, tasks: Sequence[Task]) -> None:
        # Workers take from the right.
        with _plain_errors():
            self._redis.lpush(name, *(task.envelope(name) for task in tasks))

    def take(self, engine: EngineId, live: int, total: int) -> list[tuple[Queue, Task]]:
        """Take up to *live* live tasks, and then bulk ones while there are fewer than *total*."""
        queues = _live_then_bulk(engine)
        with _plain_errors():
            taken = self._redis.eval(_TAKE, 2, *queues, live, total)
        by_queue = zip(queues.values(), taken, strict=True)
        return [(queue, task) for queue, envelopes in by_queue for task in _tasks(envelopes)]

    def wait_for_task(self, engine: EngineId, seconds: float) -> list[tuple[Queue, Task]]:
        """Take the next task, if one comes in time."""
        queues = _live_then_bulk(engine)
        with _plain_errors():
            name, *envelopes = self._redis.brpop(list(queues), seconds) or [b""]
        return [(queues[name], task) for task in _tasks(envelopes)]

    def lengths(self, names: Sequence[str]) -> list[int]:
        calls = self._redis.pipeline(transaction=False)
        for name in names:
            calls.llen(name)
        with _plain_errors():
            return list(calls.execute())

    def oldest_queued(self, name: str) -> TaskId | None:
        """Return the task that has waited longest. Those that were sent later are queued too."""
        with _plain_errors():
            envelope = self._redis.lindex(name, -1)
        with suppress(ValueError, LookupError, TypeError):
            return Task.from_envelope(envelope).task_id
        return None

    def promote_oldest_bulk(self, engine: EngineId, count: int) -> None:
        calls = self._redis.pipeline(transaction=False)
        for _ in range(count):
            calls.lmove(
                queue_name(engine, Queue.BULK), queue_name(engine, Queue.LIVE), "RIGHT", "LEFT"
            )
        with _plain_errors():
            calls.execute()

    def announce(self, worker: Presence) -> None:
        self._check_version()
        with _plain_errors():
            self._redis.eval(_ANNOUNCE, 1, WORKERS, _PRESENCE_JSON.dump_json(worker))

    def withdraw(self, worker: Presence) -> None:
        with _plain_errors():
            self._redis.zrem(WORKERS, _PRESENCE_JSON.dump_json(worker))

    def workers(self) -> list[Presence]:
        """Return the workers that are alive, of any protocol, the longest-running first."""
        with _plain_errors():
            alive = self._redis.eval(_ALIVE, 1, WORKERS, PRESENCE_SECONDS)
        return sorted(map(_PRESENCE_JSON.validate_json, alive), key=lambda each: each.started_at)

    def announce_aggregator(self) -> None:
        with _plain_errors():
            self._redis.eval(_ANNOUNCE, 1, PROTOCOLS, PROTOCOL)

    def aggregator_protocols(self) -> set[str]:
        with _plain_errors():
            alive = self._redis.eval(_ALIVE, 1, PROTOCOLS, PRESENCE_SECONDS)
        return {protocol.decode() for protocol in alive}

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


def _live_then_bulk(engine: EngineId) -> dict[bytes, Queue]:
    return {queue_name(engine, queue).encode(): queue for queue in (Queue.LIVE, Queue.BULK)}


def _tasks(envelopes: Sequence[bytes]) -> Iterator[Task]:
    for envelope in envelopes:
        try:
            yield Task.from_envelope(envelope)
        except (ValueError, LookupError, TypeError, AttributeError):
            log.warning("Dropped an unreadable task")


def _read(post: bytes) -> list[Message]:
    try:
        return decode_post(post)
    except ValueError:
        log.warning("Dropped an unreadable message")
        return []


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except redis.AuthenticationError as error:
        raise SetupError(
            "Redis refuses the password, or wants one. Correct it in PLYMILL_REDIS_URL."
        ) from error
    except (redis.RedisError, OSError) as error:
        if isinstance(error, redis.DataError) or any(f in str(error) for f in _FAULTY_COMMANDS):
            raise
        raise UnavailableError(f"Redis cannot be used: {str(error).rstrip('.')}.") from error
