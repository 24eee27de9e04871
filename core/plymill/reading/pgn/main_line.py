"""Playing a game's main line. A loosely written game stands only if one reading is legal."""

import re
from dataclasses import dataclass, field

import chess

from plymill.model.game import Notice, Ply
from plymill.model.notation import numbered_line
from plymill.model.tags import SIGNAL_SQUARES
from plymill.model.text import quote
from plymill.reading.faults import GameError
from plymill.reading.pgn.movetext import Movetext
from plymill.reading.pgn.spelling import (
    CASELESS_DIALECTS,
    DIALECTS,
    ENGLISH,
    NULL_MOVES,
    Dialect,
    Shape,
    legal_moves,
    meanings,
)
from plymill.reading.pgn.strict import play_strictly

# With more readings open at once, a game is ambiguous for all practical purposes.
MAX_READINGS = 16
# An electronic board may record the move of each king to the centre.
RESULT_SIGNAL_PLIES = 2

_DESCRIPTIVE = re.compile(r"[PNBRQK]t?-[KQ]?[NBRQK]t?[1-8]")


@dataclass(frozen=True, slots=True)
class MainLine:
    plies: list[Ply]
    #: The position after them.
    end: chess.Board
    dialect: Dialect = ENGLISH
    warnings: list[Notice] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Reading:
    """One way to play the words, as far as it goes. The board holds its moves."""

    dialect: Dialect
    board: chess.Board

    @property
    def moves(self) -> list[chess.Move]:
        return self.board.move_stack


def play_main_line(start: chess.Board, movetext: Movetext, result: str) -> MainLine:
    words, board = movetext.main.words, start.copy()
    if (plies := play_strictly(board, words)) is not None:
        return MainLine(plies, board, warnings=_numbering_warnings(start, movetext))

    readings = [each for dialect in _dialects(words) for each in _follow(start, words, dialect)]
    furthest = max(len(reading.moves) for reading in readings)
    best: dict[tuple[chess.Move, ...], _Reading] = {}
    for reading in readings:
        if len(reading.moves) == furthest:
            best.setdefault(tuple(reading.moves), reading)
    reading, *rivals = best.values()

    left = words[furthest:]
    if left and not _signals_result(left, reading, result):
        if len(best) > MAX_READINGS:
            raise _ambiguity(start, movetext, reading, rivals[-1])
        raise _fault(movetext, reading)
    if rivals:
        raise _ambiguity(start, movetext, reading, rivals[0])
    return _repaired(start, movetext, reading)


def _dialects(words: list[str]) -> list[Dialect]:
    """Return the dialects that have letters for the most words. Case is given up last."""
    distinct = set(words)
    unknown = {
        dialect: sum(not meanings(word, dialect) for word in distinct)
        for dialect in (*DIALECTS, *CASELESS_DIALECTS)
    }
    fewest = min(unknown.values())
    fitting = [dialect for dialect in DIALECTS if unknown[dialect] == fewest]
    if not fitting:
        return [dialect for dialect in CASELESS_DIALECTS if unknown[dialect] == fewest]
    # A game whose only piece is the bishop gives no other sign of being typed in lower case.
    has_capitals = any(word[0].isupper() and word[0] != "O" for word in distinct)
    return fitting if has_capitals else [*fitting, CASELESS_DIALECTS[0]]


def _follow(start: chess.Board, words: list[str], dialect: Dialect) -> list[_Reading]:
    """Return the readings that get furthest, trying every move that a word can mean."""
    boards = [start.copy()]
    for word in words:
        options = [(board, legal_moves(word, dialect, board)) for board in boards]
        if len(boards) > MAX_READINGS or not any(moves for _, moves in options):
            break
        boards = []
        for board, moves in options:
            # The last move takes the board itself, so that a plain run copies nothing.
            for move in moves:
                boards.append(board if move is moves[-1] else board.copy())
                boards[-1].push(move)
    return [_Reading(dialect, board) for board in boards]


def _signals_result(words: list[str], reading: _Reading, result: str) -> bool:
    squares = SIGNAL_SQUARES.get(result, chess.BB_EMPTY)

    def is_king_to_centre(word: str) -> bool:
        return any(
            isinstance(shape, Shape) and shape.piece == chess.KING and shape.targets & squares
            for shape in meanings(word, reading.dialect)
        )

    return len(words) <= RESULT_SIGNAL_PLIES and all(map(is_king_to_centre, words))


def _repaired(start: chess.Board, movetext: Movetext, reading: _Reading) -> MainLine:
    dialect, line, board = reading.dialect, movetext.main, start.copy()
    # One warning of each kind is enough to send the user to the game.
    warnings: dict[str, Notice] = {}

    def warn(code: str, offset: int, message: str) -> None:
        if code not in warnings:
            shown = _shown(board, movetext, offset)
            warnings[code] = Notice(code, f"{shown} {message}.", movetext.line_at(offset))

    plies = []
    for word, offset, move in zip(line.words, line.offsets, reading.moves, strict=False):
        san = board.san(move)
        if move not in legal_moves(word, ENGLISH, board):
            case = ", in either case" if dialect.is_caseless else ""
            message = f"is read as {san}, taking the game's letters as {dialect.name}{case}"
            warn("other_letters", offset, message)
        if len(legal_moves(word, dialect, board)) > 1:
            warn("resolved_move", offset, f"is read as {san}: no other fits the later moves")
        shape = meanings(word, dialect)[0]
        if isinstance(shape, Shape) and shape.claims_capture and not board.is_capture(move):
            warn("no_capture", offset, f"captures nothing, and is read as {san}")
        plies.append(Ply(san, move.uci()))
        board.push(move)
    if len(plies) < len(line.words):
        message = "is not legal, and is dropped as an electronic board's signal of the result"
        warn("board_signal", line.offsets[len(plies)], message)
    numbering = _numbering_warnings(start, movetext)
    return MainLine(plies, board, dialect, [*warnings.values(), *numbering])


def _numbering_warnings(start: chess.Board, movetext: Movetext) -> list[Notice]:
    """Warn where the move numbers jump: moves may be missing though the rest is legal."""
    line, first_number = movetext.main, None
    black_first = start.turn == chess.BLACK
    for count, number in line.numbers.items():
        implied = number - (count + black_first) // 2
        if first_number is None:
            first_number = 1 if start == chess.Board() else implied
        if implied != first_number and count < len(line.words):
            due = number - implied + first_number
            message = f"Move {number} stands where move {due} is due. Moves may be missing."
            return [Notice("move_numbers", message, movetext.line_at(line.offsets[count]))]
    return []


def _shown(board: chess.Board, movetext: Movetext, offset: int) -> str:
    return quote(numbered_line(board, [movetext.written(offset)]))


def _fault(movetext: Movetext, reading: _Reading) -> GameError:
    board, index = reading.board, len(reading.moves)
    word, offset = movetext.main.words[index], movetext.main.offsets[index]
    if word in NULL_MOVES:
        code, cause = "null_move", "is a null move, which no played game has"
    elif _DESCRIPTIVE.match(movetext.written(offset)):
        code, cause = "unreadable_move", "is descriptive notation, which plymill does not read"
    elif not meanings(word, reading.dialect):
        code, cause = "unreadable_move", "cannot be read as a move"
    elif board.is_checkmate() or board.is_stalemate():
        code, cause = "illegal_move", "comes after the game is over"
    else:
        code, cause = "illegal_move", f"is an illegal move in the position {board.fen()}"
    shown = _shown(board, movetext, offset)
    return GameError(code, f"{shown} {cause}.", movetext.line_at(offset))


def _ambiguity(start: chess.Board, movetext: Movetext, one: _Reading, other: _Reading) -> GameError:
    board = start.copy()
    for move, rival in zip(one.moves, other.moves, strict=True):
        if move != rival:
            break
        board.push(move)
    offset = movetext.main.offsets[len(board.move_stack)]
    shown = _shown(board, movetext, offset)
    message = f"{shown} is ambiguous: it can be {board.san(move)} or {board.san(rival)}."
    return GameError("ambiguous_move", message, movetext.line_at(offset))
