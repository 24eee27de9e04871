"""Which scale a game's estimate is on. Rating tags never decide it."""

import re
from collections.abc import Mapping

from plymill.model.choices import RatingScale
from plymill.model.game import Game
from plymill.model.tags import site_of

_SCALES_OF_SITES = {"lichess.org": RatingScale.LICHESS, "chess.com": RatingScale.CHESSCOM}
_RELAYS = re.compile(r"(?i)lichess\.org/broadcast/|chess\.com/events/")
# Any game that was pasted into its analysis board has a link there too.
_PLAYED_ON_CHESSCOM = re.compile(r"(?i)chess\.com/(game|live/game|daily/game)/")
# PGN ends a place with its country's code, as in "Biel SUI", and has "INT" for the Internet.
_PLACE = re.compile(r".*\w[ ,]+\(?[A-Z]{3}\)?")
_INTERNET = re.compile(r"\b(INT|ICC|FICS)\)?$|(?i:\binternet\b)")


def scale_of(game: Game) -> RatingScale:
    """Return the scale that was asked for, or else that of where the game was played.

    >>> sites = "Chess.com", "Biel SUI", "https://lichess.org/broadcast/open/r1/x", "?"
    >>> [scale_of(Game({"Site": site})).value for site in sites]
    ['chesscom', 'fide', 'fide', 'lichess']
    """
    elsewhere = RatingScale.FIDE if _is_over_the_board(game.tags) else RatingScale.LICHESS
    return game.rating_scale or online_scale(game.tags) or elsewhere


def online_scale(tags: Mapping[str, str]) -> RatingScale | None:
    """Return the scale of a game that was played online: Chess.com's, or else Lichess's."""
    if _is_relayed(tags):
        return None
    if site := site_of(tags):
        return _SCALES_OF_SITES[site]
    if _PLAYED_ON_CHESSCOM.search(tags.get("Link", "")):
        return RatingScale.CHESSCOM
    return RatingScale.LICHESS if _INTERNET.search(tags.get("Site", "")) else None


def _is_relayed(tags: Mapping[str, str]) -> bool:
    return any(_RELAYS.search(tags.get(name, "")) for name in ("Site", "Link", "GameURL"))


def has_fide_id(tags: Mapping[str, str]) -> bool:
    return any(tags.get(name, "").strip("0?-") for name in ("WhiteFideId", "BlackFideId"))


def _is_over_the_board(tags: Mapping[str, str]) -> bool:
    return _is_relayed(tags) or has_fide_id(tags) or bool(_PLACE.fullmatch(tags.get("Site", "")))
