"""Scoring made-up evaluations, and searching a few moves with the real engine."""

import chess

from plymill.model.choices import ModelName
from plymill.model.evaluation import Analysis, Centipawns, Evaluation, Line, Mate
from plymill.model.replay import boards_of
from plymill.scoring.score import score
from tests.support import game_of

WHITE_MATES = {moves: Mate(moves, chess.WHITE) for moves in range(20)}
BLACK_MATES = {moves: Mate(moves, chess.BLACK) for moves in range(20)}
# Out of every book, with White to move.
QUIET = "r2q1rk1/pp2bppp/2n1pn2/3p4/3P4/P1N1PN1P/1P2BPP1/R2Q1RK1 w - - 0 14"


def as_score(value):
    return Centipawns(value) if isinstance(value, int) else value


def reviewed(sans, scores, fen=QUIET, *, lines=(), second=(), model="review", **tags):
    """Return the record. *lines* has best lines in SAN by position, and *second* runners-up."""
    game = game_of(sans, fen, **tags)
    lines, second, positions = dict(lines), dict(second), []
    for ply, (board, value) in enumerate(zip(boards_of(game), scores, strict=True)):
        played = game.moves[ply].uci if ply < len(game.moves) else None
        other = tuple(sorted({move.uci() for move in board.legal_moves} - {played})[:1])
        line = game_of(lines.get(ply, ""), board.fen()).moves
        alternatives = (Line(as_score(second[ply]), other),) if ply in second else ()
        best = tuple(move.uci for move in line) or other
        positions.append(Evaluation(as_score(value), best, 17, alternatives))
    return score(game, Analysis(tuple(positions)), 0, ModelName(model))


def labels(record):
    return [move.label for move in record.moves]
