"""What a user types for games on a site. Nothing here reaches the network."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from enum import StrEnum
from typing import Literal, Self
from urllib.parse import parse_qsl, urlencode

from plymill.model.errors import InputError
from plymill.model.text import quote

#: How many of a player's games are taken where neither a date nor a number is given.
DEFAULT_GAMES = 100
SHOWN_CHARACTERS = 100

PageKind = Literal["game", "arena", "swiss", "broadcast", "round", "board"]


class Site(StrEnum):
    LICHESS = "lichess"
    CHESSCOM = "chesscom"


# These go into URLs, so they hold nothing that means anything there.
_NAME = r"[A-Za-z0-9_-]{1,50}"
_ID = r"([A-Za-z0-9]{8})"
_PLAYER = re.compile(r"(lichess|chess\.?com):\s*@?([^?]*)(?:\?(.*))?", re.I | re.S | re.A)
# A Path keeps one of the two slashes.
_WEB = re.compile(r"(https?:/+)?(?:www\.)?([^/]*)(/[^?#]*)?.*", re.I | re.S | re.A)
_PROFILES = {
    "lichess.org": (Site.LICHESS, rf"/@/({_NAME})(?:/all)?"),
    "chess.com": (Site.CHESSCOM, rf"/member/({_NAME})"),
}
_PAGES: dict[PageKind, str] = {
    # A player's own link has four more characters, which are a secret.
    "game": rf"/{_ID}(?:[\w-]{{4}})?(?:/white|/black)?",
    "arena": rf"/tournament/{_ID}",
    "swiss": rf"/swiss/{_ID}",
    "broadcast": rf"/broadcast/[^/]+/{_ID}",
    "round": rf"/broadcast/[^/]+/[^/]+/{_ID}",
    "board": rf"/broadcast/[^/]+/[^/]+/{_ID}/{_ID}",
}
_DATE = re.compile(r"([0-9]{4})(?:[-./]([0-9]{1,2})(?:[-./]([0-9]{1,2}))?)?")


@dataclass(frozen=True, slots=True)
class Player:
    """A player's games, the newest first."""

    site: Site
    name: str
    since: date | None = None
    most: int | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(_NAME, self.name):
            raise InputError(
                f"{quote(self.name)} is no user name: those have letters, digits, - and _ alone."
            )

    def __str__(self) -> str:
        bounds = {"since": self.since, "max": self.most}
        query = urlencode({name: value for name, value in bounds.items() if value})
        return f"{self.site}:{self.name}" + (f"?{query}" if query else "")

    def bounded(self, since: str | None, most: str | None) -> Self:
        """Return this with the bounds that a user typed."""
        return replace(
            self,
            since=self.since if since is None else _date(since),
            most=self.most if most is None else _count(most),
        )

    @property
    def limit(self) -> int | None:
        return self.most or (None if self.since else DEFAULT_GAMES)

    @property
    def start(self) -> datetime:
        return datetime.combine(self.since or date.min, time.min, UTC)


@dataclass(frozen=True, slots=True)
class Page:
    """The games that a page of Lichess shows."""

    kind: PageKind
    ids: tuple[str, ...]

    def __str__(self) -> str:
        return f"Lichess {self.kind} {self.ids[-1]}"


Address = Player | Page


def parse_address(text: str) -> Address | None:
    """Return the games that *text* names, or None if it is not meant as an address.

    >>> print(parse_address("Chess.com:Hikaru?max=5"))
    chesscom:Hikaru?max=5
    >>> parse_address("https://lichess.org/q7ZvsdUF/black#12")
    Page(kind='game', ids=('q7ZvsdUF',))
    """
    text = text.strip()
    if named := _PLAYER.fullmatch(text):
        bounds = dict(parse_qsl(named[3] or "", keep_blank_values=True))
        if bounds.keys() - {"since", "max"}:
            raise InputError(f"A name takes since= and max= alone, not {quote(named[3])}.")
        player = Player(Site(named[1].lower().replace(".", "")), named[2].strip())
        return player.bounded(bounds.get("since"), bounds.get("max"))
    web = _WEB.fullmatch(text)
    if not web or not (web[1] or web[2].lower() in _PROFILES):
        return None
    if address := _on_site(web[2].lower(), (web[3] or "").rstrip("/")):
        return address
    typed = re.sub(":/+", "://", text, count=1)
    raise InputError(
        f"{quote(typed, SHOWN_CHARACTERS)} cannot be fetched. Give lichess:NAME, chesscom:NAME or "
        "the address of a Lichess game, tournament or broadcast; or save the games as a file."
    )


def _on_site(host: str, path: str) -> Address | None:
    if host in _PROFILES:
        site, profile = _PROFILES[host]
        if found := re.fullmatch(profile, path):
            return Player(site, found[1])
    for kind, pattern in _PAGES.items():
        if host == "lichess.org" and (found := re.fullmatch(pattern, path)):
            return Page(kind, found.groups())
    return None


def _date(text: str) -> date:
    if parts := _DATE.fullmatch(text.strip()):
        with suppress(ValueError):
            return date(*(int(part or 1) for part in parts.groups()))
    raise InputError(f"{quote(text)} is no date such as 2026-01-31, 2026-01 or 2026.")


def _count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text.strip()) or not int(text):
        raise InputError(f"The most games to take must be a number from 1, not {quote(text)}.")
    return int(text)
