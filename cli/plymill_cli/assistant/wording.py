"""The phrases and pictures that the answers share."""

from collections.abc import Iterator
from dataclasses import dataclass

import chess
import chess.pgn
import chess.svg
import resvg_py
from mcp.server.mcpserver import Image

from plymill.model.notation import MARKS, as_drawn, line_in_san, numbered_line, pawns, positions
from plymill.model.notices import player
from plymill.model.puzzle import Puzzle
from plymill.model.record import Eval, MoveRecord, RatingEstimate, Record
from plymill.model.text import printable

PIXELS = 400
LINE_PLIES = 8
TAG_CHARACTERS = 80


def line_text(board: chess.Board, line: tuple[str, ...]) -> str:
    return numbered_line(board, line_in_san(board, line[:LINE_PLIES]))


def tag(record: Record | Puzzle, name: str) -> str:
    """Return a stranger's text, short and on one line; or nothing if it only says "unknown"."""
    value = record.tags.get(name, "")
    return printable(value[:TAG_CHARACTERS]) if value.strip("?.-*") else ""


def named(record: Record, side: str) -> str:
    rating = tag(record, f"{side}Elo")
    return printable(player(record.tags, side)) + (f" ({rating})" if rating else "")


def opening(record: Record) -> str:
    return f"{record.opening.eco} {record.opening.name}" if record.opening else ""


def searched_by(record: Record) -> str:
    return f"Searched by {record.engine.name}, {record.engine.preset}." if record.engine else ""


def estimate_text(estimate: RatingEstimate) -> str:
    interval = f"80% interval {estimate.low} to {estimate.high}"
    return f"about {estimate.value} on {estimate.scale.label}'s scale ({interval})"


def picture(
    board: chess.Board, *, best: str | None, played: str | None = None, bottom: chess.Color
) -> Image:
    """Draw *board* with a green arrow for the *best* move, and a red one for the one *played*."""
    arrows = [
        chess.pgn.Arrow(move.from_square, move.to_square, color=colour)
        for uci, colour in ((played, "red"), (best, "green"))
        if uci and (move := as_drawn(board, uci))
    ]
    check = board.king(board.turn) if board.is_check() else None
    svg = chess.svg.board(board, orientation=bottom, arrows=arrows, check=check, size=PIXELS)
    # Assistants take PNG as an image, and not SVG.
    # The coordinates are drawn as shapes, so no font is needed.
    return Image(data=resvg_py.svg_to_bytes(svg, skip_system_fonts=True), format="png")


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
