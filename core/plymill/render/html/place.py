"""A position that was searched deeper, as a place in its game."""

from dataclasses import dataclass
from typing import Self

import chess

from plymill.model.notation import numbered_line, pawns, start_of
from plymill.model.position import PositionReport
from plymill.model.record import MoveRecord, Record, to_score
from plymill.render.html.view import Heading
from plymill.scoring.chances import win_percent_lost

# In points of winning chance. Searches of different depths differ by nearly as much.
NOTICEABLE_LOSS = 2


@dataclass(frozen=True, slots=True)
class Place:
    title: str
    when: str
    #: The game's next move, which of the report's lines it begins, from 1, and how it compares.
    played: MoveRecord | None
    rank: int | None
    comparison: str

    @classmethod
    def of(cls, record: Record, ply: int, report: PositionReport) -> Self | None:
        """Return None unless the report is on the position after *ply* plies of this game."""
        board, when = start_of(record), "At the start"
        for move in record.moves[:ply]:
            when = f"After {numbered_line(board, [move.san])}"
            board.push_uci(move.uci)
        if board.fen() != report.fen:
            return None
        title, played = Heading(record).title, next(iter(record.moves[ply:]), None)
        if played is None or not report.lines:
            return cls(title, when, played, None, "")
        firsts = [line.uci[0] for line in report.lines]
        rank = firsts.index(played.uci) + 1 if played.uci in firsts else None
        return cls(title, when, played, rank, _comparison(board, played, rank, report))


def _comparison(
    board: chess.Board, played: MoveRecord, rank: int | None, report: PositionReport
) -> str:
    said, best = f"The game went on {numbered_line(board, [played.san])}", report.lines[0]
    if rank == 1:
        return f"{said}, the engine's first choice."
    value = report.lines[rank - 1].eval if rank else played.eval
    said += f", the engine's choice number {rank}." if rank else ", which is not among these lines."
    if value is None:
        return said
    source = "It gives" if rank else "The game's own analysis gives it"
    loss = win_percent_lost(to_score(best.eval), to_score(value), board.turn)
    cost = f"{loss:.0f} points lost" if loss >= NOTICEABLE_LOSS else "little or no loss"
    return (
        f"{said} {source} {pawns(value)}, against {best.text} for {best.san[0]}: "
        f"{cost} in winning chances."
    )
