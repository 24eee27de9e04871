"""The workers' end of the queues, from which they take many tasks in one call."""

import redis

from plymill.cluster.broker import TIMEOUT_SECONDS, _plain_errors
from plymill.model.batch import Queue

# Redis 6.2 has no command that takes several items from the first of two lists and then the second.
_TAKE = """
local live = redis.call('RPOP', KEYS[1], ARGV[1]) or {}
local room = ARGV[2] - #live
return {live, room > 0 and redis.call('RPOP', KEYS[2], room) or {}}
"""


class Queues:
    """Every method raises `UnavailableError` while Redis is down or frozen."""

    def __init__(self, url: str) -> None:
        self._names = {queue.value.encode(): queue for queue in (Queue.LIVE, Queue.BULK)}
        self._redis = redis.Redis.from_url(
            url, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=TIMEOUT_SECONDS
        )

    def take(self, live: int, total: int) -> list[tuple[Queue, bytes]]:
        """Take up to *live* live tasks, and then bulk ones while there are fewer than *total*."""
        with _plain_errors():
            taken = self._redis.eval(_TAKE, 2, *self._names, live, total)
        by_queue = zip(self._names.values(), taken, strict=True)
        return [(queue, task) for queue, tasks in by_queue for task in tasks]

    def wait_for_one(self, seconds: float) -> list[tuple[Queue, bytes]]:
        with _plain_errors():
            taken = self._redis.brpop(list(self._names), seconds)
        return [(self._names[taken[0]], taken[1])] if taken else []
