"""The games that an assistant asks for. Its words are games or an address, and never a path."""

import io
from dataclasses import replace
from functools import partial
from itertools import islice

from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.model.notices import notice_text
from plymill.reading.limits import Limits
from plymill.reading.read import Source, read_sources
from plymill.reading.sites.address import Address, Page, Player, parse_address
from plymill.reading.sites.fetch import fetched
from plymill.reading.sites.session import Tell
from plymill.settings import load

# An assistant is better told of a longer wait than kept in it.
LONGEST_PAUSE_SECONDS = 10


def address_in(text: str) -> Address | None:
    return None if "\n" in text.strip() else parse_address(text)


def one_game(text: str, number: int, tell: Tell) -> tuple[Game, bool]:
    """Return the game of this *number*, from 1, and whether *text* holds more after it."""
    address = address_in(text)
    if isinstance(address, Page) and address.kind not in ("game", "board"):
        raise InputError("This is a whole event. Give the address of one of its games.")
    if isinstance(address, Player):
        address = replace(address, most=number)
    pasted: Source = ("text", partial(io.BytesIO, text.encode(errors="replace")))
    games = _read(_on_site(address, tell) if address else pasted, number + 1)
    if len(games) < number:
        raise InputError(f"There is no game {number}: the last is number {len(games)}.")
    game = games[number - 1]
    if game.error:
        raise InputError(f"The game is {notice_text('rejected', game.error)}")
    if not game.moves:
        raise InputError("The game has no moves.")
    return game, len(games) > number and not isinstance(address, Player)


def latest_games(player: Player, tell: Tell) -> list[Game]:
    """Return the games, and among them a rejected one for each gap in the download."""
    return _read(_on_site(player, tell), None)


def _on_site(address: Address, tell: Tell) -> Source:
    return str(address), partial(fetched, address, tell, LONGEST_PAUSE_SECONDS)


def _read(source: Source, most: int | None) -> list[Game]:
    return list(islice(read_sources([source], load(Limits)), most))
