"""One move of a reviewed game, told in words and drawn."""

from collections.abc import Iterator
from dataclasses import dataclass

import chess
from mcp.server.mcpserver import Image

from plymill.model.notation import MARKS, numbered_line, pawns, positions
from plymill.model.record import Eval, MoveRecord, Record
from plymill_cli.assistant.picture import picture
from plymill_cli.assistant.wording import line_text


@dataclass(frozen=True, slots=True)
class Moment:
    """A move, with the position and the evaluation before it, and the best play after it."""

    board: chess.Board
    before: Eval | None
    move: MoveRecord
    sequel: tuple[str, ...]

    def played(self) -> str:
        mark = MARKS[self.move.label][1] if self.move.label in MARKS else ""
        return numbered_line(self.board, [self.move.san + mark])

    def told(self) -> str:
        after = self.board.copy()
        after.push_uci(self.move.uci)
        swing = f"{pawns(self.before)} to {pawns(self.move.eval) or 'checkmate'}"
        lines = [f"{self.played()} ({self.move.label}, {swing}). {self.move.comment or ''}".strip()]
        if self.move.line:
            lines.append(f"  Best: {line_text(self.board, self.move.line)}")
        if self.sequel:
            lines.append(f"  After the move played: {line_text(after, self.sequel)}")
        lines.append(f"  FEN before it: {self.board.fen()}")
        return "\n".join(lines)

    def picture(self) -> Image:
        played = None if self.move.uci == self.move.best else self.move.uci
        return picture(self.board, best=self.move.best, played=played, bottom=self.board.turn)


def moments(record: Record) -> Iterator[Moment]:
    before = record.basis.start_eval if record.basis else None
    sequels = [move.line for move in record.moves[1:]]
    sequels.append(record.basis.end_line if record.basis else ())
    for (board, move), sequel in zip(positions(record), sequels, strict=False):
        yield Moment(board.copy(stack=False), before, move, sequel)
        before = move.eval
