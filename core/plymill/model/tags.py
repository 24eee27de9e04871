"""A game's tags under their standard names, its ratings, and its result against the board."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

import chess

from plymill.model.game import Notice
from plymill.model.text import quote

ROSTER = ("Event", "Site", "Date", "Round", "White", "Black", "Result")
SIDES = {chess.WHITE: "White", chess.BLACK: "Black"}
UNKNOWN_RESULT = "*"
FINAL_RESULTS = ("1-0", "0-1", "1/2-1/2")
RESULTS = (*FINAL_RESULTS, UNKNOWN_RESULT)
#: Holds a result that PGN cannot spell, such as a double forfeit, in the PGN that plymill writes.
ODD_RESULT_TAG = "OriginalResult"
#: A larger number is a placeholder or a slip.
MAX_RATING = 4000
DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212"

_SITES = re.compile(r"(?i)(https?://)?(www\.)?(lichess\.org|chess\.com)(?!/(broadcast|study))")
_OF_A_SIDE = ("Elo", "Title", "FideId", "Team", "Clock", "RatingDiff", "Type", "Member")
STANDARD_NAMES = {
    name.lower(): name
    for name in (
        *ROSTER,
        *(side + name for side in SIDES.values() for name in _OF_A_SIDE),
        *("FEN", "SetUp", "Variant", "ECO", "Opening", "Variation", "Annotator", "PlyCount"),
        *("TimeControl", "Termination", "Board", "EventDate", "UTCDate", "UTCTime", "GameId"),
    )
}

_HALF = r"(?:1[/\u2044]2|½|0[.,]5)"
_VERSUS = rf" ?[-:{DASHES}] ?"
#: A result in any spelling that cannot be taken for a move.
RESULT_PATTERN = (
    rf"1{_VERSUS}[0O]|[0O]{_VERSUS}1|{_HALF}{_VERSUS}(?:{_HALF}|0)|0{_VERSUS}{_HALF}|1/2|½|\*"
)
_RESULT = re.compile(RESULT_PATTERN)
_NO_RESULT = ("", "?", UNKNOWN_RESULT)
_RATING = re.compile(r"[0-9]{1,4}")
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_]+")
_SPACE = re.compile(r"[^\S ]")

RESULT_AGAINST_BOARD = "result_against_board"
#: An electronic board takes the result from the kings, which the arbiter sets in the centre: both
#: on light squares if White won, both on dark ones if Black did, and one on each for a draw.
SIGNAL_SQUARES = {
    "1-0": chess.BB_CENTER & chess.BB_LIGHT_SQUARES,
    "0-1": chess.BB_CENTER & chess.BB_DARK_SQUARES,
    "1/2-1/2": chess.BB_CENTER,
}
_WINS = {chess.WHITE: "1-0", chess.BLACK: "0-1"}


@lru_cache(maxsize=256)
def standard_name(name: str) -> str:
    plain = _NOT_IN_A_NAME.sub("_", name).strip("_") or "Tag"
    return STANDARD_NAMES.get(plain.replace("_", "").lower(), plain)


def standard_result(text: str) -> str:
    """Return a result as PGN spells it. Text that is no result comes back as it is.

    >>> [standard_result(text) for text in ("½", "1 : 0", "0.5-0", "adjourned")]
    ['1/2-1/2', '1-0', '1/2-0', 'adjourned']
    """
    if not _RESULT.fullmatch(text):
        return UNKNOWN_RESULT if text in _NO_RESULT else text
    result = re.sub(_VERSUS, "-", re.sub(_HALF, "1/2", text)).replace("O", "0")
    return "1/2-1/2" if result == "1/2" else result


def read_rating(text: str) -> int | None:
    """Return the rating in an Elo tag's text. Lichess puts "?" after a provisional one.

    >>> [read_rating(text) for text in ("2830", "1500?", "0", "-", "9999", "123456")]
    [2830, 1500, None, None, None, None]
    """
    digits = text.strip(" ?")
    return int(digits) if _RATING.fullmatch(digits) and 0 < int(digits) <= MAX_RATING else None


def rating_of(tags: Mapping[str, str], color: chess.Color) -> int | None:
    return read_rating(tags.get(f"{SIDES[color]}Elo", ""))


def site_of(tags: Mapping[str, str]) -> str | None:
    """Return `lichess.org` or `chess.com` for a game that was played there."""
    found = _SITES.match(tags.get("Site", ""))
    return found[3].lower() if found else None


def collect_tags(
    pairs: Iterable[tuple[str, str]], marker: str | None, line: int
) -> tuple[dict[str, str], list[Notice]]:
    """Return a game's tags and the warnings on them. *marker* is the result after its moves."""
    tags: dict[str, str] = {}
    conflicts: dict[str, str] = {}
    for written_name, written_value in pairs:
        name, value = standard_name(written_name), tidy(written_value)
        if tags.get(name, value) != value:
            conflicts[name] = f"The {name} tag is given twice; {quote(tags[name])} is dropped."
        tags[name] = value

    result = standard_result(tags.get("Result", ""))
    after_moves = standard_result(marker or "")
    if result == UNKNOWN_RESULT:
        result = tags.pop(ODD_RESULT_TAG, after_moves)
    elif after_moves not in (result, UNKNOWN_RESULT):
        conflicts["Result"] = (
            f"The moves end in {after_moves}, but the Result tag, which is kept, "
            f"says {quote(result)}."
        )
    tags["Result"] = result
    return tags, [Notice("conflicting_tags", message, line) for message in conflicts.values()]


def tidy(value: str) -> str:
    """Make one name one text, whichever program saved it."""
    if value.isascii() and value.isprintable():
        return value.strip()
    return unicodedata.normalize("NFC", _SPACE.sub(" ", value.replace("\0", ""))).strip()


def result_against_board(end: chess.Board, result: str) -> Notice | None:
    """Return a warning if the game is over on the board *end*, and not with this *result*."""
    if result not in FINAL_RESULTS:
        return None
    if end.is_checkmate():
        due, fact = _WINS[not end.turn], f"{SIDES[end.turn]} is checkmated"
    elif end.is_stalemate():
        due, fact = "1/2-1/2", f"{SIDES[end.turn]} is stalemated"
    elif end.is_insufficient_material():
        due, fact = "1/2-1/2", "neither side has the pieces to mate"
    else:
        return None
    if result == due:
        return None
    return Notice(RESULT_AGAINST_BOARD, f"The result is {result}, but {fact}, which is {due}.")
