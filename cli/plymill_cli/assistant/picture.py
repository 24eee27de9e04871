"""Boards as PNG, which assistants take as an image. They do not take SVG."""

import chess
import chess.pgn
import chess.svg
import resvg_py
from mcp.server.mcpserver import Image

from plymill.model.notation import as_drawn

PIXELS = 400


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
    # The coordinates are drawn as shapes, so no font is needed.
    return Image(data=resvg_py.svg_to_bytes(svg, skip_system_fonts=True), format="png")
