"""Chess.com's monthly archives, as its Published-Data API describes them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TypeVar

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError

from plymill.model.errors import LimitError
from plymill.model.game import Notice
from plymill.reading.sites.address import Player
from plymill.reading.sites.session import Download, Host, MissingError, Session, UnexpectedError

# Chess.com names no wait. Its 429 means that another request of ours is still being served.
HOST = Host("Chess.com", httpx.URL("https://api.chess.com"), pause_seconds=10)

RULES = ("chess", "chess960")
_MONTH = re.compile(r"/([0-9]{4})/([0-9]{2})/?\Z")

Document = TypeVar("Document", bound=BaseModel)


class _Archives(BaseModel):
    archives: list[str]


class _Game(BaseModel):
    model_config = ConfigDict(extra="allow")

    end_time: int
    rules: str = "chess"


class _Month(BaseModel):
    games: list[_Game]


def fetch_player(session: Session, player: Player, download: Download) -> None:
    for game in islice(_newest_first(session, player, download), player.limit):
        download.add(game.model_dump_json().encode())


def _newest_first(session: Session, player: Player, download: Download) -> Iterator[_Game]:
    folder, start = f"/pub/player/{player.name.lower()}/games", player.start
    # Only the month is taken from each listed URL, so none can lead anywhere else.
    listed = map(_MONTH.search, _read(session, _Archives, f"{folder}/archives").archives)
    for year, month in sorted({found.groups() for found in listed if found}, reverse=True):
        if (int(year), int(month)) < (start.year, start.month):
            return
        try:
            games = _read(session, _Month, f"{folder}/{year}/{month}").games
        except (MissingError, LimitError, UnexpectedError) as error:
            message = f"{player.name}'s games of {year}-{month} are missing. {error}"
            download.add_gap(Notice("missing_month", message))
            continue
        for game in sorted(games, key=lambda game: game.end_time, reverse=True):
            if game.rules in RULES and game.end_time >= start.timestamp():
                yield game


def _read(session: Session, kind: type[Document], path: str) -> Document:
    try:
        return kind.model_validate_json(session.document(path, "application/json"))
    except ValidationError as error:
        raise session.unexpected() from error
