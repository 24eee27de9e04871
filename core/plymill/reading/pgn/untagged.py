"""Games without tags: a heading such as "Ann - Bob 1-0", and where unnumbered moves end a game."""

import re
from dataclasses import dataclass
from itertools import takewhile

import chess

from plymill.model.tags import DASHES, RESULT_PATTERN
from plymill.reading.pgn.movetext import COMMENT_PATTERN, MOVE_PATTERN
from plymill.reading.pgn.spelling import CASELESS_DIALECTS, DIALECTS, legal_moves

LINE_CHARACTERS = 200
# A longer run of words is a sentence.
NAME_WORDS = 5

_DASH = rf"[-{DASHES}]"
_DECORATION = " \t>#*_="
_LABEL = re.compile(
    r"(?:(?i:(round|rd?|board|bd|game|table))\.? ?#?(\d{1,3}(?:\.\d{1,3})?)"
    rf"(?: ?[:.,)]| {_DASH})?"
    r"|\d{1,3}[.):]?) +"
)
# A lone "*" is more often an ornament than a result.
_RESULT = re.compile(rf"[(\[]?(?<![\w/.-])(?!\*)({RESULT_PATTERN}|0-0)(?![\w/-])[)\]]?")
_VERSUS = re.compile(r" (?i:vs?\.?|versus) ")
_SEPARATORS = (re.compile(rf" (?:{_DASH}{{1,2}}|:) "), re.compile(rf"[{DASHES}]"), re.compile("-"))
_PLAYER = re.compile(r"([^\W\d_][\w.,'\u2019 -]*?)(?: ?[(\[](\d{3,4})[)\]]| (\d{3,4}))?")
_PLACE = re.compile(r"(.*) \(([^()]*[^()\d][^()]*)\)")
_FIELD = re.compile(r"(?i:(white|black|result|event|site|date|round)) ?: *(\S.*)")

# Enough moves for a wrong reading to come to an illegal one.
LOOKAHEAD_CHARACTERS = 240
# One move of each side on a line is a way to lay a game out, and hardly a game.
PLIES_OF_A_MOVE = 2
# Later on, the first moves of another game are hardly ever legal.
OPENING_PLIES = 16

_MOVE = re.compile(rf"(?<!\w){MOVE_PATTERN}|(?<=\d\.){MOVE_PATTERN}")
_COMMENT = re.compile(COMMENT_PATTERN)
_END = re.compile(rf"[\[({{;]|(?<![\w/-])(?:{RESULT_PATTERN})|(?<![\w-])(?P<number>\d+)\.")


@dataclass(frozen=True, slots=True)
class Heading:
    tags: dict[str, str]
    #: What the line says after the players, such as the place and the year.
    rest: str = ""
    #: False for a bare "A - B", which may as well be the name of an opening.
    is_sure: bool = True


def read_heading(line: str) -> Heading | None:
    """Return the tags that *line* gives, or None if it is no heading.

    >>> read_heading("Board 2: Ann (1850) - Bob 1-0").tags
    {'Board': '2', 'White': 'Ann', 'WhiteElo': '1850', 'Black': 'Bob', 'Result': '1-0'}
    """
    if len(line) > LINE_CHARACTERS:
        return None
    text, tags = " ".join(line.replace("**", "").split()).strip(_DECORATION), {}
    if field := _FIELD.fullmatch(text):
        name = field[1].capitalize()
        is_side = name in ("White", "Black")
        return Heading((is_side and _player(name, field[2])) or {name: field[2]})
    while label := _LABEL.match(text):
        if name := {"r": "Round", "b": "Board", "t": "Board"}.get((label[1] or " ")[0].lower()):
            tags[name] = label[2]
        text = text[label.end() :]
    result = _RESULT.search(text)
    before, after = (text[: result.start()], text[result.end() :]) if result else (text, "")
    before, after = (part.strip(f" ,;:-{DASHES}") for part in (before, after))
    sides = _sides(before or after, has_result=bool(result))
    if sides is None and before and after:
        sides, after = [before, after], ""
    if sides is None:
        return None
    white, (black, rest) = sides[0], _without_place(sides[1], has_commas="," in sides[0])
    players = _player("White", white), _player("Black", black)
    if not all(players):
        return None
    tags |= players[0] | players[1] | ({"Result": result[1]} if result else {})
    rest = f"{rest} {after if before else ''}".strip(" .")
    return Heading(tags, rest, is_sure=bool(result or _VERSUS.search(text)) and not rest)


def _sides(text: str, *, has_result: bool) -> list[str] | None:
    # A bare hyphen is in many names and words.
    for separator in (_VERSUS, *(_SEPARATORS if has_result else _SEPARATORS[:-1])):
        if len(sides := separator.split(text)) == len(("White", "Black")):
            return sides
    return None


def _without_place(text: str, *, has_commas: bool) -> tuple[str, str]:
    """Split "Bob, London 1990". Where White is "Smith, Ann", Black's name has a comma too."""
    if bracketed := _PLACE.fullmatch(text):
        return bracketed[1], bracketed[2]
    parts = text.split(",")
    count = 2 if has_commas else 1
    return ",".join(parts[:count]), ",".join(parts[count:])


def _player(side: str, text: str) -> dict[str, str]:
    player = _PLAYER.fullmatch(text.strip())
    if not player:
        return {}
    words = player[1].split()
    # An account's name is one word in any case. A longer name has a capital, and ends in one.
    if len(words) > NAME_WORDS or (words[1:] and words[-1][0].islower()):
        return {}
    rating = player[2] or player[3]
    return {side: player[1].strip(" ,")} | ({f"{side}Elo": rating} if rating else {})


@dataclass(frozen=True, slots=True)
class Break:
    starts_game: bool
    #: True if the moves after it are legal both as a new game and as the last one going on.
    is_doubtful: bool = False


class GameSoFar:
    """The moves of a game without tags, played only when a line could begin another game."""

    def __init__(self) -> None:
        self._board: chess.Board | None = chess.Board()
        self._unplayed: list[str] = []

    def add(self, text: str) -> None:
        self._unplayed.append(text)

    def judge_break(self, following: str, *, is_blank_line: bool) -> Break:
        """Say whether the text *following* a line's end begins another game."""
        parts = _parts(following, r"\n\s*\n" if is_blank_line else r"\n")
        if _legal_plies(chess.Board(), parts[0][:PLIES_OF_A_MOVE]) < PLIES_OF_A_MOVE:
            return Break(starts_game=False)
        board, first = self._played(), len(parts[0])
        is_early = board is not None and board.ply() <= OPENING_PLIES
        parts = parts if is_early else parts[:1]
        words = [word for part in parts for word in part]
        fresh = _legal_plies(chess.Board(), words)
        going_on = _legal_plies(board.copy(stack=False), words) if board else 0
        if min(fresh, going_on) < first:
            # After an illegal move nothing goes on, so a new game must prove itself.
            is_proven = fresh >= first or (is_blank_line and (board or fresh > 2 * PLIES_OF_A_MOVE))
            return Break(starts_game=fresh > going_on and bool(is_proven))
        if (lead := _whole(parts, fresh) - _whole(parts, going_on)) != 0:
            return Break(starts_game=lead > 0)
        is_long = first > PLIES_OF_A_MOVE
        return Break(is_blank_line and is_long and is_early, is_doubtful=is_blank_line or is_long)

    def _played(self) -> chess.Board | None:
        words = _MOVE.findall(" ".join(self._unplayed))
        self._unplayed.clear()
        if self._board and _legal_plies(self._board, words) < len(words):
            self._board = None
        return self._board


def opens_game(text: str) -> bool:
    """Say whether *text* begins with a legal first move of each side."""
    return _legal_plies(chess.Board(), _MOVE.findall(text)[:PLIES_OF_A_MOVE]) == PLIES_OF_A_MOVE


def _parts(following: str, separator: str) -> list[list[str]]:
    """Return the moves of each line or paragraph, up to anything that is not plain moves."""
    text = _COMMENT.sub("", following)
    end = _END.search(text)
    parts = [
        _MOVE.findall(part) for part in re.split(separator, text[: end.start()] if end else text)
    ]
    # Moves that run on into "7." are the middle of a game.
    if end and end["number"] not in (None, "1") and len(parts) == 1:
        return [[]]
    return list(takewhile(bool, parts)) or [[]]


def _whole(parts: list[list[str]], plies: int) -> int:
    """Return how many of *parts* lie wholly within the first *plies*."""
    for count, part in enumerate(parts):
        if (plies := plies - len(part)) < 0:
            return count
    return len(parts)


def _legal_plies(board: chess.Board, words: list[str]) -> int:
    """Play *words* on *board*, in any language, and return how many are legal."""
    for count, word in enumerate(words):
        readings = (legal_moves(word, each, board) for each in (*DIALECTS, CASELESS_DIALECTS[0]))
        if not (moves := next(filter(None, readings), None)):
            return count
        board.push(moves[0])
    return len(words)
