"""A position's analysis in few words. Every figure is the report's."""

import chess
from mcp.server.mcpserver import Image

from plymill.model.notation import pawns
from plymill.model.position import PositionReport, Tablebase
from plymill_cli.assistant.wording import line_text, picture

SHOWN_TABLEBASE_MOVES = 5


def position_answer(report: PositionReport, *, pictures: bool) -> list[str | Image]:
    board = chess.Board(report.fen, chess960=report.chess960)
    lines = [f"{report.turn.capitalize()} to move in {report.fen}"]
    lines += [f"Warning: {warning.message}" for warning in report.warnings]
    if over := report.game_over:
        lines.append(f"The game is over: {over.reason.replace('_', ' ')}, {over.result}.")
    if report.draw_claim:
        lines.append(f"A draw can be claimed: {report.draw_claim.replace('_', ' ')}.")
    if report.tablebase:
        lines.append(_exact(report.tablebase))
    if report.engine and report.lines:
        lines.append(f"Searched by {report.engine.name} to depth {report.depth}. Best first:")
    lines += [
        f"{pawns(line.eval)} (White's chances {line.win:.0f}%): {line_text(board, line.uci)}"
        for line in report.lines
    ]
    best = next((line.uci[0] for line in report.lines if line.uci), None)
    text = "\n".join(lines)
    return [text, picture(board, best=best, bottom=board.turn)] if pictures else [text]


def _exact(table: Tablebase) -> str:
    keeping = [move.san for move in table.moves if move.result == table.result]
    doubt = "" if table.certain else ", unless the fifty-move rule draws it"
    cause = ", by the fifty-move rule" if table.fifty_move_draw else ""
    shown = ", ".join(keeping[:SHOWN_TABLEBASE_MOVES])
    return (
        f"Endgame tables: {table.result} with perfect play{cause}{doubt}. "
        f"{len(keeping)} of {len(table.moves)} moves keep that result, the best first: {shown}."
    )
