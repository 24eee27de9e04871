"""Ports for servers that will start in a moment."""

import os
import random
from contextlib import suppress
from itertools import count

from plymill.cluster.listening import free_port
from plymill.model.errors import SetupError

# From 32768 on, any outgoing connection may take a port before its server has started.
FIRST_PORT, BLOCKS, BLOCK_PORTS = 16_000, 8, 2_000

# Each of pytest's processes has a block of its own.
_block = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) % BLOCKS
_turns = count(random.randrange(BLOCK_PORTS))


def spare_port() -> int:
    for _ in range(BLOCK_PORTS):
        offset = next(_turns) % BLOCK_PORTS
        with suppress(SetupError):
            return free_port(FIRST_PORT + _block * BLOCK_PORTS + offset, "")
    raise SetupError("No port is free.")
