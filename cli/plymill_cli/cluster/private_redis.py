"""The Redis that `plymill up` starts for itself."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from plymill.cluster.listening import LOOPBACK, free_port
from plymill.model.errors import SetupError
from plymill.settings import PRIVATE_REDIS_FILE, Settings

LAST_ADDRESS_FILE = "up.redis"


def redis_program() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")


@contextmanager
def private_redis(settings: Settings) -> Iterator[tuple[str, list[str]]]:
    """Yield the URL and the command of a Redis that keeps nothing and that only we can use."""
    program = redis_program()
    if program is None:
        raise SetupError(
            "redis-server was not found. Install Redis with your package manager, "
            "or name a running one in PLYMILL_REDIS_URL."
        )
    port, password = _address(settings)
    url = f"redis://:{password}@{LOOPBACK}:{port}/0"
    # In a file, as any user can read a command line.
    config = f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\ndbfilename {port}\n'
    with ExitStack() as stack:
        for name, text in ((PRIVATE_REDIS_FILE, url), ("redis.conf", config)):
            path = settings.write_secret(name, text)
            stack.callback(path.unlink, missing_ok=True)
        yield url, [program, str(path)]


def _address(settings: Settings) -> tuple[int, str]:
    """Return a port and a password: the last ones if it can, for a worker that is still there."""
    with suppress(OSError, ValueError, SetupError):
        last_port, password = settings.data_file(LAST_ADDRESS_FILE).read_text().split()
        return free_port(int(last_port), "--redis-url"), password
    port, password = free_port(0, "--redis-url"), secrets.token_hex(16)
    settings.write_secret(LAST_ADDRESS_FILE, f"{port} {password}")
    return port, password
