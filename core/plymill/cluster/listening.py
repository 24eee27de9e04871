"""Listening on a port, with an error that says what to do."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address

from plymill.model.errors import SetupError

LOOPBACK = "127.0.0.1"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@contextmanager
def listening_errors(host: str, port: int, flag: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise SetupError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another port with {flag}."
        ) from error


def listen(host: str, port: int, flag: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with listening_errors(host, port, flag):
        server = socket.create_server((host, port), family=family, backlog=1024)
    # Accepted connections inherit it. Without it each small answer waits 40 ms.
    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return server


def free_port(wanted: int, flag: str) -> int:
    """Return *wanted* if it is free on loopback, or for 0, any port that is."""
    with listen(LOOPBACK, wanted, flag) as probe:
        return int(probe.getsockname()[1])
