"""A position's report for a terminal: the board, the engine's lines and the tables' verdict."""

import textwrap
from collections.abc import Iterator
from itertools import groupby

import chess
from rich.color import ColorSystem
from rich.style import Style

from plymill.model.notation import numbered_line
from plymill.model.position import PositionReport, Tablebase, Verdict
from plymill.model.tags import SIDES
from plymill.render.table import Column, Row, Table
from plymill.render.text import WIDTH, figure, paragraph

ENDINGS = {
    "checkmate": "Checkmate",
    "stalemate": "Stalemate",
    "insufficient_material": "Neither side can mate",
    "seventyfive_moves": "Drawn by the seventy-five-move rule",
    "fivefold_repetition": "Drawn by fivefold repetition",
}
CLAIMS = {"threefold_repetition": "threefold repetition", "fifty_moves": "the fifty-move rule"}
OUTCOMES = {"1-0": "White wins", "0-1": "Black wins", "1/2-1/2": "Draw"}

_SQUARES = ("color(101)", "color(144)")
_PIECES = {chess.WHITE: "color(231)", chess.BLACK: "color(16)"}
_LINE_WIDTH = 65
_LINES = [Column("Eval", 7), Column("White", 6), Column(" Line", _LINE_WIDTH, "text")]
# Keeps a move's number on the line of its move.
_TIE = "\N{NO-BREAK SPACE}"


def position_text(report: PositionReport, *, colours: bool = False) -> Iterator[str]:
    board = chess.Board(report.fen, chess960=report.chess960)
    yield from _diagram(board, colours)
    yield f"\n{report.fen}\n{state_text(report, board)}\n"
    if report.engine:
        yield "\n"
        yield from Table(_LINES, _lines(report, board)).text()
        engine = report.engine
        yield "\n" + paragraph(f"{engine.name}, depth {report.depth}, {engine.nodes:,} nodes.")
    if report.tablebase:
        yield from _tablebase(report.tablebase)
    for warning in report.warnings:
        yield paragraph(f"Warning: {warning.message}")


def _diagram(board: chess.Board, colours: bool) -> Iterator[str]:
    for rank in reversed(range(8)):
        squares = (_square(board, chess.square(file, rank), colours) for file in range(8))
        yield f"{rank + 1} {''.join(squares)}".rstrip() + "\n"
    yield f"   {'  '.join(chess.FILE_NAMES)}\n"


def _square(board: chess.Board, square: chess.Square, colours: bool) -> str:
    piece = board.piece_at(square)
    if not colours:
        # Without colours, figurines would swap sides between a light and a dark terminal.
        return f" {piece.symbol() if piece else '.'} "
    is_light = bool(chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES)
    style = Style(color=_PIECES[piece.color] if piece else None, bgcolor=_SQUARES[is_light])
    # The selector keeps the pawn from being drawn as an emoji, which has a colour of its own.
    solid = piece and chess.Piece(piece.piece_type, chess.BLACK).unicode_symbol() + "\ufe0e"
    return style.render(f" {solid or ' '} ", color_system=ColorSystem.EIGHT_BIT)


def state_text(report: PositionReport, board: chess.Board) -> str:
    variant = "Chess960. " * report.chess960
    if over := report.game_over:
        return f"{variant}{ENDINGS[over.reason]}: {over.result}."
    check = ", in check" * board.is_check()
    claim = f" A draw can be claimed by {CLAIMS[report.draw_claim]}." if report.draw_claim else ""
    return f"{variant}{SIDES[board.turn]} to move{check}.{claim}"


def _lines(report: PositionReport, board: chess.Board) -> Iterator[Row]:
    for line in report.lines:
        moves = numbered_line(board, line.san).replace(". ", f".{_TIE}")
        first, *rest = _wrapped(moves, _LINE_WIDTH, " ", " ").split("\n")
        yield line.text, f"{figure(line.win, 1)}%", first
        yield from (("", "", part) for part in rest)


def _tablebase(tablebase: Tablebase) -> Iterator[str]:
    distance = f", DTZ {tablebase.dtz}" if tablebase.dtz else ""
    yield f"\nTablebase: {outcome_text(tablebase)}{distance}.\n"
    for outcome, moves in groupby(tablebase.moves, outcome_text):
        names = (f"{move.san}{_TIE}({move.dtz})" if move.dtz else move.san for move in moves)
        yield _wrapped(", ".join(names), WIDTH, f"  {outcome}: ", "    ") + "\n"


def outcome_text(verdict: Verdict) -> str:
    if verdict.fifty_move_draw:
        return "Draw by the fifty-move rule"
    return OUTCOMES[verdict.result] + " if the fifty-move rule allows" * (not verdict.certain)


def _wrapped(text: str, width: int, start: str, indent: str) -> str:
    return textwrap.fill(
        text, width, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
    ).replace(_TIE, " ")
