"""From an address to a file of its games."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO, cast

from plymill.errors import InputError, UnavailableError
from plymill.sites import chesscom, lichess
from plymill.sites.address import Address, Page, Player, Site
from plymill.sites.visit import MissingError, Tell, Visit

GAMES_PER_NOTE = 500
LONGEST_PAUSE_SECONDS = 300
# The reader makes a rejected record of a game that never ends, here as on a server. So the
# results themselves say that games are missing.
BROKEN_END = b'{"the download broke off here":'

# Both sites ask for one request at a time.
_turn = threading.Lock()


@contextmanager
def fetched(
    address: Address, tell: Tell, longest_pause: float = LONGEST_PAUSE_SECONDS
) -> Iterator[BinaryIO]:
    """Download the games into a temporary file, so that no site waits on an engine."""
    is_chesscom = isinstance(address, Player) and address.site == Site.CHESSCOM
    host = chesscom.HOST if is_chesscom else lichess.HOST
    with tempfile.TemporaryFile() as file:
        count = 0

        def keep(games: bytes) -> None:
            nonlocal count
            file.write(games + b"\n")
            count += 1
            if count % GAMES_PER_NOTE == 0:
                tell(f"Fetched {count:,} games.")

        tell(f"Fetching {_described(address)} from {host.title}.")
        try:
            with _turn, closing(Visit(host, tell, longest_pause)) as visit:
                if isinstance(address, Page):
                    lichess.fetch_page(visit, address, keep)
                else:
                    (chesscom if is_chesscom else lichess).fetch_player(visit, address, keep)
        except MissingError as error:
            kind = address.kind if isinstance(address, Page) else "player"
            raise InputError(f"{host.title} has no such {kind}.") from error
        except UnavailableError as error:
            if not count:
                raise
            tell(f"{error} Going on with the {count:,} fetched so far.")
            file.write(BROKEN_END)
        if not count:
            raise InputError(f"{host.title} has no games {_where(address)}.")
        file.seek(0)
        yield cast(BinaryIO, file)


def _described(address: Address) -> str:
    if isinstance(address, Page):
        return f"the {address.kind} {address.ids[-1]}"
    since = f" since {address.since}" if address.since else ""
    if address.limit == 1:
        return f"the latest game of {address.name}{since}"
    latest = f" latest {address.limit:,}" if address.limit else ""
    return f"the{latest} games of {address.name}{since}"


def _where(address: Address) -> str:
    if isinstance(address, Page):
        return f"in this {address.kind} yet"
    since = f" since {address.since}" if address.since else ""
    return f"of chess or Chess960 by this player{since}"
