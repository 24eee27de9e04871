"""Where one game ends among moves that have no tags, numbers or results to tell it."""

import re
from dataclasses import dataclass
from itertools import takewhile

import chess

from plymill.model.tags import RESULT_PATTERN
from plymill.reading.pgn.movetext import COMMENT_PATTERN, MOVE_PATTERN
from plymill.reading.pgn.spelling import CASELESS_DIALECTS, DIALECTS, legal_moves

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
        if _reach(chess.Board(), parts[0][:PLIES_OF_A_MOVE]) < PLIES_OF_A_MOVE:
            return Break(starts_game=False)
        board, first = self._played(), len(parts[0])
        is_early = board is not None and board.ply() <= OPENING_PLIES
        parts = parts if is_early else parts[:1]
        words = [word for part in parts for word in part]
        fresh = _reach(chess.Board(), words)
        going_on = _reach(board.copy(stack=False), words) if board else 0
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
        if self._board and _reach(self._board, words) < len(words):
            self._board = None
        return self._board


def opens_game(text: str) -> bool:
    """Say whether *text* begins with a legal first move of each side."""
    return _reach(chess.Board(), _MOVE.findall(text)[:PLIES_OF_A_MOVE]) == PLIES_OF_A_MOVE


def _parts(following: str, parting: str) -> list[list[str]]:
    """Return the moves of each line or paragraph, up to anything that is not plain moves."""
    text = _COMMENT.sub("", following)
    end = _END.search(text)
    parts = [
        _MOVE.findall(part) for part in re.split(parting, text[: end.start()] if end else text)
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


def _reach(board: chess.Board, words: list[str]) -> int:
    """Play *words* on *board*, in any language, and return how many are legal."""
    for count, word in enumerate(words):
        readings = (legal_moves(word, each, board) for each in (*DIALECTS, CASELESS_DIALECTS[0]))
        if not (moves := next(filter(None, readings), None)):
            return count
        board.push(moves[0])
    return len(words)
