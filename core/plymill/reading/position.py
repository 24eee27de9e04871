"""From a request, with whatever people paste as a FEN, to the game that ends in that position."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from urllib.parse import unquote

from plymill.model.errors import InputError
from plymill.model.game import Game, Notice
from plymill.model.position import PositionRequest
from plymill.model.tags import DASHES
from plymill.model.text import quote
from plymill.reading.limits import Limits
from plymill.reading.pgn.game import read_game
from plymill.reading.pgn.placement import RANKS, closed_up, placement_fault
from plymill.reading.pgn.split import RawGame
from plymill.reading.pgn.start import FEN_CHARACTERS, unreadable_fen

_RANK = "[1-8pnbrqkPNBRQK]{1,8}"
_FEN = re.compile(
    rf"(?<![A-Za-z0-9])(?P<pieces>{_RANK}(?: ?/ ?{_RANK}){{7}}"
    # A ninth rank is taken along, to be refused. A lone b there is Black's turn.
    rf"(?: ?/ ?(?![bB](?![^ ])){_RANK})?)(?: ?/)?"
    r"(?: (?P<turn>[wbWB])"
    r"(?: (?P<castling>-|[KQkqA-Ha-h]{1,4})(?![^ ;])"
    r"(?: (?P<passant>-|[a-h][1-8])(?P<counters>(?: [0-9]+){0,2}))?)?)?(?![^ ;])"
)
# A word with so many ranks is meant as a FEN, whatever is wrong with the others.
_TELLING_RANKS = 4
_START = re.compile(r"(?:position )?startpos(?![^ ])")
_MOVES = re.compile(r"moves(?: (.*))?")
# What follows the position in an EPD record, such as `bm Qg6; id "WAC.001";`.
_OPERATIONS = re.compile(r"(?:;|[a-z]\w+ [^;]*;|(?:am|bm|id) ).*")
_CLOCK = re.compile(r"\bhmvc ([0-9]+)")
_NUMBER = re.compile(r"\bfmvn ([0-9]+)")
_WRAPPING = re.compile(r"""["'`“”‘’«»<>()\[\]{}]|[.,]$""")  # noqa: RUF001


@dataclass(frozen=True, slots=True)
class Pasted:
    fen: str
    #: Those that a UCI command gives after the position.
    moves: str = ""
    is_chess960: bool = False
    warnings: tuple[Notice, ...] = ()


def read_pasted(text: str) -> Pasted:
    """Return the position in *text*. Whether it is a legal one is left open.

    >>> read_pasted("https://lichess.org/analysis/7K/8/k1P5/7p/8/8/8/8_w_-_-_0_1?color=white").fen
    '7K/8/k1P5/7p/8/8/8/8 w - - 0 1'
    """
    plain = _plain(text)
    if start := _START.match(plain):
        return Pasted("startpos", _moves(plain[start.end() :].strip(), text))
    found = _FEN.search(plain)
    if found is None:
        if fault := next(map(placement_fault, _placements(plain)), None):
            raise InputError(unreadable_fen(text, fault))
        raise InputError(
            f"{quote(text, FEN_CHARACTERS)} is no FEN. One starts with eight ranks, as in "
            '"7K/8/k1P5/7p/8/8/8/8 w - - 0 1".'
        )
    rest = plain[found.end() :].strip()
    counters = (found["counters"] or "").split()
    if not counters and _OPERATIONS.fullmatch(rest):
        clock, number = _CLOCK.search(rest), _NUMBER.search(rest)
        counters = [clock[1] if clock else "0", number[1] if number else "1"]
    fields = [(found["turn"] or "w").lower(), found["castling"] or "-", found["passant"] or "-"]
    return Pasted(
        " ".join([closed_up(found["pieces"]), *fields, *counters]),
        "" if _OPERATIONS.fullmatch(rest) else _moves(rest, text),
        "chess960" in plain[: found.start()].lower(),
        _assumptions(found),
    )


def is_fen(text: str) -> bool:
    """Say whether *text* is meant as a position, though it may be a faulty one."""
    plain = _plain(text)
    return bool(_START.match(plain)) or any(_placements(plain))


def _placements(plain: str) -> Iterator[str]:
    """Yield the words that are meant to place the pieces, less any address before them."""
    for word in closed_up(plain).split():
        parts = word.strip("/;").split("/")
        if sum(bool(re.fullmatch(_RANK, part)) for part in parts) >= _TELLING_RANKS:
            is_address = "." in "".join(parts[:-RANKS])
            yield "/".join(parts[-RANKS:] if is_address else parts).rpartition(":")[2]


def _plain(text: str) -> str:
    """Return *text* less the marks that editors, chats and addresses put in and around a FEN."""
    text = unicodedata.normalize("NFKC", text)
    text = "".join(c for c in text if unicodedata.category(c) != "Cf").strip()
    if "fen=" in text:
        text = re.split("[&#]", text.partition("fen=")[2])[0].replace("+", " ")
    text = unquote(re.split("[?#]", text)[0] if "://" in text else text).replace("_", " ")
    text = _WRAPPING.sub(" ", re.sub(f"[{DASHES}]", "-", text))
    return " ".join(text.split())


def _moves(rest: str, text: str) -> str:
    if not rest:
        return ""
    if moves := _MOVES.fullmatch(rest):
        return moves[1] or ""
    raise InputError(f"The FEN {quote(text, FEN_CHARACTERS)} cannot be read from {quote(rest)} on.")


def _assumptions(found: re.Match[str]) -> tuple[Notice, ...]:
    if found["castling"]:
        return ()
    assumed = "nobody may castle" if found["turn"] else "White is to move and nobody may castle"
    return (Notice("repaired_position", f"The FEN stops short, so {assumed}."),)


def game_asked_for(
    request: PositionRequest, limits: Limits, stored_game: Callable[[str], Game]
) -> Game:
    """Return the start and the moves up to the position, and nothing else of the game."""
    is_given = request.fen is not None or bool(request.moves)
    if is_given == (request.game_id is not None):
        raise InputError("Give either a position, as a FEN or moves, or the id of a stored game.")
    if request.game_id is None:
        game = _given_game(request, limits)
    else:
        game = replace(stored_game(request.game_id), warnings=())
    if game.error:
        raise InputError(game.error.message)
    if request.ply is not None and request.ply > len(game.moves):
        raise InputError(f"There is no ply {request.ply}: the game ends at {len(game.moves)}.")
    return Game(
        start_fen=game.start_fen,
        chess960=game.chess960,
        moves=game.moves[: request.ply],
        warnings=tuple(replace(warning, line=None) for warning in game.warnings),
    )


def _given_game(request: PositionRequest, limits: Limits) -> Game:
    pasted = read_pasted("startpos" if request.fen is None else request.fen)
    tags = [("FEN", pasted.fen), ("Variant", "Chess960" * (request.chess960 or pasted.is_chess960))]
    movetext = " ".join([pasted.moves, *request.moves])
    return read_game(RawGame(1, tags, movetext, marker="*", warnings=[*pasted.warnings]), limits)
