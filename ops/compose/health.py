"""The containers' health check: `health.py URL`, or `health.py worker`. Status 0 is healthy."""

import socket
import sys
import urllib.request

TIMEOUT_SECONDS = 5


def check_url(url: str) -> None:
    # Docker hands the host's proxy to containers, and its loopback is not ours.
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        direct.open(url, timeout=TIMEOUT_SECONDS).close()
    except OSError as error:
        sys.exit(f"{url}: {error}")


def check_worker() -> None:
    """A worker has no port. It is well while it keeps itself on the roll in Redis."""
    from plymill.cluster.broker import Broker
    from plymill.model.errors import PlymillError
    from plymill.settings import Settings, load

    try:
        workers = Broker(load(Settings).required_redis_url()).workers()
    except PlymillError as error:
        sys.exit(str(error))
    if not any(worker.name.endswith(f"@{socket.gethostname()}") for worker in workers):
        sys.exit("No worker of this host is on the roll.")


if __name__ == "__main__":
    if sys.argv[1] == "worker":
        check_worker()
    else:
        check_url(sys.argv[1])
