"""What a reader can play on the board: lines to step through, and moves of their own to try.

The pages know no rules of chess. They are told each line's moves, and which moves are legal.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypedDict

import chess

from plymill.model.notation import line_in_san, numbered_line, pawns
from plymill.model.record import Eval, MoveRecord, Record, Tactic, to_score
from plymill.scoring.chances import win_percent

VariationKind = Literal["best", "allows", "finds"]

ANSWER_PLIES = 8


class Move(NamedTuple):
    uci: str
    #: In SAN, after its number where it has one.
    text: str


def moves_of(board: chess.Board, line: Sequence[str]) -> tuple[Move, ...]:
    """Return a line as far as it is legal."""
    text = numbered_line(board, line_in_san(board, line)).replace(". ", ".\N{NO-BREAK SPACE}")
    return tuple(map(Move, line, text.split(" "))) if text else ()


def legal_moves(board: chess.Board) -> dict[str, str]:
    """Return the SAN of each move by its UCI."""
    return {move.uci(): board.san(move) for move in board.legal_moves}


@dataclass(frozen=True, slots=True)
class Variation:
    #: `allows` starts after the game's move, and the others before it.
    kind: VariationKind
    moves: tuple[Move, ...]
    #: The squares to look at, and the index of the move at which they matter.
    squares: tuple[str, ...] = ()
    point: int = 0

    @classmethod
    def of(
        cls,
        kind: VariationKind,
        board: chess.Board,
        line: Sequence[str],
        tactic: Tactic | None = None,
    ) -> Self | None:
        if not (moves := moves_of(board, line)):
            return None
        if tactic is None:
            return cls(kind, moves)
        return cls(kind, moves, tactic.squares, tactic.point.step if tactic.point else 0)

    @property
    def text(self) -> str:
        return " ".join(move.text for move in self.moves).replace("\N{NO-BREAK SPACE}", " ")


class Answer(TypedDict):
    """The play that starts with one move, shaped as a line of `/v1/positions` is."""

    text: str
    win: float
    uci: Sequence[str]
    san: Sequence[str]


class Trial(TypedDict):
    """A key moment at which the reader tries a move."""

    #: The plies from White's first move, which number the moves.
    plies: int
    legal: dict[str, str]
    best: str | None
    #: The evaluation with best play, and White's winning chance by it.
    text: str
    win: float
    #: By their first move, the lines that the record holds. Any other needs a server.
    answers: dict[str, Answer]


def trial_of(
    record: Record, move: MoveRecord, board: chess.Board, before: Eval | None
) -> Trial | None:
    if before is None or record.basis is None:
        return None
    reply = record.moves[move.ply].line if move.ply < len(record.moves) else record.basis.end_line
    lines = [
        *((each.eval, each.line) for each in move.alternatives),
        (move.eval, (move.uci, *reply)),
        (before, move.line),
    ]
    answers = {
        line[0]: Answer(text=pawns(value), win=_win(value), uci=line[: len(san)], san=san)
        for value, line in lines
        if value and (san := line_in_san(board, line[:ANSWER_PLIES]))
    }
    return Trial(
        plies=board.ply(),
        legal=legal_moves(board),
        best=move.best if move.best in answers else None,
        text=pawns(before),
        win=_win(before),
        answers=answers,
    )


def _win(value: Eval) -> float:
    return round(win_percent(to_score(value)), 1)
