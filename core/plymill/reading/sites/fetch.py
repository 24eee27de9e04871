"""From an address to a file of its games."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO, cast

from plymill.model.errors import InputError, SetupError, UnavailableError
from plymill.model.game import Notice
from plymill.reading.sites import chesscom, lichess
from plymill.reading.sites.address import Address, Page, Player, Site
from plymill.reading.sites.session import Download, MissingError, Session, Tell

LONGEST_PAUSE_SECONDS = 300

# Both sites ask for one request at a time.
_one_at_a_time = threading.Lock()


@contextmanager
def fetched(
    address: Address, tell: Tell, longest_pause: float = LONGEST_PAUSE_SECONDS
) -> Iterator[BinaryIO]:
    """Download the games into a temporary file, so that no site waits on an engine."""
    is_chesscom = isinstance(address, Player) and address.site == Site.CHESSCOM
    host = chesscom.HOST if is_chesscom else lichess.HOST
    with tempfile.TemporaryFile() as file:
        download = Download(file, tell)
        tell(f"Fetching {_described(address)} from {host.title}.")
        try:
            with _one_at_a_time, closing(Session(host, tell, longest_pause)) as session:
                if isinstance(address, Page):
                    lichess.fetch_page(session, address, download)
                else:
                    (chesscom if is_chesscom else lichess).fetch_player(session, address, download)
        except (InputError, SetupError, UnavailableError) as error:
            if not download.is_empty:
                message = f"The download of {address} broke off, so games are missing. {error}"
                download.add_gap(Notice("truncated", message))
            elif isinstance(error, MissingError):
                kind = address.kind if isinstance(address, Page) else "player"
                raise InputError(f"{host.title} has no such {kind}.") from error
            else:
                raise
        if download.is_empty:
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
