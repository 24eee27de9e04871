"""How moves, evaluations and verdicts are spelt, in every format alike."""

from collections.abc import Iterable, Iterator
from typing import get_args

import chess
import chess.svg

from plymill.model.evaluation import Mate
from plymill.model.record import Eval, Label, MoveRecord, Record, to_score

#: The numeric annotation glyph and the sign of each label that has one.
MARKS: dict[Label | None, tuple[int, str]] = {
    "brilliant": (3, "!!"),
    "great": (1, "!"),
    "inaccuracy": (6, "?!"),
    "mistake": (2, "?"),
    "miss": (2, "?"),
    "blunder": (4, "??"),
}
LABELS: tuple[Label, ...] = get_args(Label)
ERRORS: tuple[Label, ...] = ("inaccuracy", "mistake", "miss", "blunder")
COSTLIEST_ERRORS = 3

#: Each label has a sign of its own, so that none is told by its colour alone.
SIGNS: dict[Label | None, str] = {label: sign for label, (_, sign) in MARKS.items()} | {
    "best": "★",
    "excellent": "✓",
    "good": "○",
    "book": "≡",
    "forced": "□",
    "miss": "✕",
}


def start_of(record: Record) -> chess.Board:
    return chess.Board(record.start_fen or chess.STARTING_FEN, chess960=record.chess960)


def positions(record: Record) -> Iterator[tuple[chess.Board, MoveRecord]]:
    """Yield each move with the position before it. The board is one object, which moves on."""
    board = start_of(record)
    for move in record.moves:
        yield board, move
        board.push(chess.Move.from_uci(move.uci))


def key_plies(record: Record) -> tuple[int, ...]:
    """Return the key moments, or the costliest errors where the model picks none."""
    if record.key_moments is not None:
        return record.key_moments
    errors = [move for move in record.moves if move.label in ERRORS]
    errors.sort(key=lambda move: -(move.loss or 0))
    return tuple(move.ply for move in errors[:COSTLIEST_ERRORS])


def line_in_san(start: chess.Board, line: Iterable[str]) -> list[str]:
    """Return a line of UCI moves in SAN, as far as it is legal."""
    board, sans = start.copy(stack=False), []
    for uci in line:
        try:
            sans.append(board.san_and_push(board.parse_uci(uci)))
        except ValueError:
            break
    return sans


def best_in_san(board: chess.Board, move: MoveRecord) -> str | None:
    return next(iter(line_in_san(board, move.line[:1])), None)


def as_drawn(board: chess.Board, uci: str) -> chess.Move:
    """Return a move as an arrow shows it. Chess960 spells castling as the king taking the rook."""
    move = chess.Move.from_uci(uci)
    if not board.is_castling(move):
        return move
    rank, is_short = chess.square_rank(move.from_square), board.is_kingside_castling(move)
    king, rook = (chess.square(file, rank) for file in ((6, 5) if is_short else (2, 3)))
    if king == move.from_square:
        return chess.Move(move.to_square, rook)
    return chess.Move(move.from_square, king)


def numbered_line(start: chess.Board, sans: Iterable[str]) -> str:
    """Return moves from *start* with their numbers, as in "12... Nf6 13. e5"."""
    return numbered_from(start.ply(), sans)


def numbered_from(plies_before: int, sans: Iterable[str]) -> str:
    words: list[str] = []
    for ply, san in enumerate(sans, plies_before):
        if ply % 2 == 0 or not words:
            words.append(f"{ply // 2 + 1}{'...' if ply % 2 else '.'}")
        words.append(san)
    return " ".join(words)


def pawns(value: Eval | None) -> str:
    """Return an evaluation as players write it.

    >>> pawns({"cp": 31}), pawns({"cp": 0}), pawns({"mate": -3})
    ('+0.31', '0.00', '-M3')
    """
    if value is None:
        return ""
    score = to_score(value)
    if isinstance(score, Mate):
        return f"{'' if score.winner == chess.WHITE else '-'}M{score.moves}"
    return f"{score.cp / 100:+.2f}" if score.cp else "0.00"


def clock_time(seconds: float) -> str:
    """Return a clock as PGN spells it.

    >>> clock_time(5398), clock_time(59.9)
    ('1:29:58', '0:00:59.9')
    """
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    rest = f"{milliseconds / 1000:06.3f}".rstrip("0").rstrip(".")
    return f"{minutes // 60}:{minutes % 60:02}:{rest}"
