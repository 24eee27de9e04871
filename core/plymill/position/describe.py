"""Making a position's report."""

import chess

from plymill.evaluation import Line, Provenance
from plymill.games.game import Game, Notice
from plymill.position.report import Claim, PositionLine, PositionReport
from plymill.position.search import Answer, final_board, game_over
from plymill.position.tablebase import probe
from plymill.record import to_eval
from plymill.render.notation import line_in_san, pawns
from plymill.scoring.chances import win_percent
from plymill.search.presets import Preset


def describe(
    game: Game, preset: Preset, result: Answer | Notice | None, syzygy: str | None
) -> PositionReport:
    """Return the report on *game*'s last position, from its search's answer or error, if any."""
    board = final_board(game)
    ending = game_over(board)
    tablebase, warnings = (None, ()) if ending else probe(board, syzygy)
    report = PositionReport(
        status="done" if ending else "pending",
        warnings=(*game.warnings, *warnings),
        fen=board.fen(),
        chess960=game.chess960,
        turn="white" if board.turn == chess.WHITE else "black",
        game_over=ending,
        draw_claim=None if ending else _claim(board),
        tablebase=tablebase,
    )
    if isinstance(result, Notice):
        return report.model_copy(update={"status": "failed", "error": result})
    if result is None:
        return report
    engine, found = result.engine, result.found
    origin = Provenance(engine.name, engine.network, preset.name, preset.version, None, found.nodes)
    lines = tuple(_line(board, line) for line in found.lines)
    return report.model_copy(
        update={"status": "done", "engine": origin, "depth": found.depth, "lines": lines}
    )


def _line(board: chess.Board, line: Line) -> PositionLine:
    value, san = to_eval(line.score), line_in_san(board, line.moves)
    assert value is not None, "a position in play is not checkmate"
    return PositionLine(
        eval=value,
        text=pawns(value),
        win=round(win_percent(line.score), 2),
        san=tuple(san),
        uci=line.moves[: len(san)],
    )


def _claim(board: chess.Board) -> Claim | None:
    if board.is_repetition():
        return "threefold_repetition"
    return "fifty_moves" if board.is_fifty_moves() else None
