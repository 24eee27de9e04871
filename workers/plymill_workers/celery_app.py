"""The Celery app. It only carries units to workers: the ledger owns retries and results."""

import os
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from celery import Celery
from kombu import Queue as CeleryQueue

from plymill.cluster.broker import TIMEOUT_SECONDS, RedisUrl, queue_name
from plymill.model.batch import Queue
from plymill.planning.unit import EngineId

PING_SECONDS = 3


def make_app(redis_url: str, engine: EngineId | None = None) -> Celery:
    # Celery would put these, set for some other program, before its own configuration.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("plymill", set_as_current=False)
    app.conf.update(
        broker_url=_broker_url(redis_url),
        broker_transport_options={
            # Callers try again at their own pace. kombu's pauses would grow to 30 s.
            "max_retries": 0,
            # A subscription sends nothing by itself, so only a ping shows that it has gone silent.
            "health_check_interval": PING_SECONDS,
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
        },
        task_queues=[CeleryQueue(queue_name(engine, queue)) for queue in Queue if engine],
        task_ignore_result=True,
        # On a machine whose cores are all busy, a new child can outlast the default of 4 s.
        worker_proc_alive_timeout=30,
    )
    return app


def _broker_url(redis_url: str) -> str:
    """Spell a URL as kombu does, which knows neither `unix://` nor `?db=` and `?password=`."""
    url = RedisUrl.parse(redis_url)
    login = f"{quote(url.username, safe='')}:{quote(url.password, safe='')}@"
    login = login if url.username or url.password else ""
    if url.scheme == "unix":
        return f"redis+socket://{login}{quote(url.address)}?virtual_host={url.db}"
    broker = f"{url.scheme}://{login}{url.address}/{url.db}"
    if url.scheme != "rediss":
        return broker
    given = parse_qsl(urlsplit(redis_url).query)
    tls = {name: value for name, value in given if name.startswith("ssl_")}
    # Celery does not check the certificate unasked.
    return f"{broker}?{urlencode({'ssl_cert_reqs': 'required'} | tls)}"
