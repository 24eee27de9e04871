"""The search of one position, which is always the last of a game that may have no moves.

So the engine is told the history, and a cluster stores, plans and caches it as it does any game.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import chess

from plymill.model.errors import InputError
from plymill.model.evaluation import Line, Provenance
from plymill.model.game import Game, Notice
from plymill.model.notation import line_in_san, pawns
from plymill.model.position import (
    DEFAULT_DEPTH,
    Claim,
    Ending,
    GameOver,
    PositionLine,
    PositionReport,
    PositionRequest,
    Result,
    Tablebase,
)
from plymill.model.record import to_eval
from plymill.model.replay import final_board
from plymill.planning.knowledge import Knowledge
from plymill.planning.passes import Request, Run, Sweep
from plymill.planning.planner import Plan
from plymill.planning.presets import Preset, choose_preset
from plymill.planning.unit import EngineId, Found
from plymill.scoring.chances import win_percent

#: Looks a position up in the endgame tables. The notices say why there is no result.
Probe = Callable[[chess.Board], tuple[Tablebase | None, tuple[Notice, ...]]]

RESULTS: dict[chess.Color | None, Result] = {
    chess.WHITE: "1-0",
    chess.BLACK: "0-1",
    None: "1/2-1/2",
}
_ENDINGS: dict[chess.Termination, Ending] = {
    chess.Termination.CHECKMATE: "checkmate",
    chess.Termination.STALEMATE: "stalemate",
    chess.Termination.INSUFFICIENT_MATERIAL: "insufficient_material",
    chess.Termination.SEVENTYFIVE_MOVES: "seventyfive_moves",
    chess.Termination.FIVEFOLD_REPETITION: "fivefold_repetition",
}


@dataclass(frozen=True, slots=True)
class Answer:
    engine: EngineId
    found: Found


def game_over(board: chess.Board) -> GameOver | None:
    if outcome := board.outcome():
        return GameOver(result=RESULTS[outcome.winner], reason=_ENDINGS[outcome.termination])
    return None


@dataclass(frozen=True, slots=True)
class _LastPosition(Sweep):
    def runs(self, known: Knowledge) -> Iterator[Run]:
        yield [Request(len(known.timeline.moves), self.effort)]


def position_plan(game: Game, preset: Preset) -> Plan:
    """Return the plan of a position in play, under a *preset* of a depth or a number of nodes."""
    sweep = preset.passes[0]
    assert isinstance(sweep, Sweep)
    return Plan(game, replace(preset, passes=(_LastPosition(sweep.effort, unit_plies=1),)))


def answer_of(plan: Plan, engine: EngineId) -> Answer:
    """Conclude a `position_plan` that has no next pass."""
    return Answer(engine, plan.found(len(plan.game.moves)))


def describe(
    game: Game, preset: Preset, result: Answer | Notice | None, probe: Probe
) -> PositionReport:
    """Return the report on *game*'s last position, from its search's answer or error, if any."""
    board = final_board(game)
    ending = game_over(board)
    tablebase, warnings = (None, ()) if ending else probe(board)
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


def preset_for(request: PositionRequest, max_default_depth: int = DEFAULT_DEPTH) -> Preset:
    if request.depth and request.nodes:
        raise InputError("Choose either a depth or a number of nodes.")
    depth = request.depth or (None if request.nodes else min(DEFAULT_DEPTH, max_default_depth))
    return choose_preset(depth=depth, nodes=request.nodes, lines=request.lines)
