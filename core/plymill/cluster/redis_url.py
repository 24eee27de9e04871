"""A Redis URL, read once as redis-py reads it, so that every client reaches the same server."""

from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from redis.connection import parse_url

from plymill.model.errors import SetupError

DEFAULT_PORT = 6379

_BAD_FORM = (
    "The Redis URL must look like redis://:PASSWORD@host:6379/0 or "
    "unix://:PASSWORD@/path/redis.sock?db=0. "
    "Percent-encode the password, as %40 for @ and %2F for /."
)


@dataclass(frozen=True, slots=True)
class RedisUrl:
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
