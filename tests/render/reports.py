"""Reports to write: read from text, or made up with all that a search would give."""

import random

import chess

from plymill.model.choices import ModelName
from plymill.model.evaluation import Analysis, Centipawns, Evaluation, Line, Mate, Provenance
from plymill.model.record import Report
from plymill.render.formats import render
from plymill.scoring.score import score, score_as_read
from tests.reading.reading import pgn, read

ENGINE = Provenance("Stockfish 15.1", "nn-test", "quick", 1, None, 1000)
FOOLS_MATE = pgn(
    "1. f3 {[%eval -0.6] [%clk 0:02:59.5]} (1. e4 e5) e5 {[%eval -0.55]} "
    "2. g4 {[%eval #-1]} (2. Nc3 Nf6) Qh4#",
    "0-1",
    WhiteElo="1500",
    Date="2024.03.05",
    Round="2",
)


def scored(text):
    return [
        Report(score_as_read(game, index, ModelName.LICHESS), game.annotations)
        for index, game in enumerate(read(text))
    ]


def searched(game, seed=0):
    """The report on *game* by an engine whose opinions are random but legal."""
    dice, board, positions = random.Random(seed), game.start(), []
    for move in [*game.moves, None]:
        line = board.copy(stack=False)
        while len(line.move_stack) < 3 and (moves := list(line.legal_moves)):
            line.push(dice.choice(moves))
        best = tuple(each.uci() for each in line.move_stack)
        value = dice.choice(
            [
                Mate(dice.randint(1, 9), dice.random() < 0.5),
                *[Centipawns(dice.randint(-300, 300))] * 9,
            ]
        )
        if board.is_checkmate():
            positions.append(Evaluation(Mate(0, not board.turn)))
        else:
            positions.append(Evaluation(value, best, 14, (Line(Centipawns(5), best[:1]),)))
        if move:
            board.push(chess.Move.from_uci(move.uci))
    analysis = Analysis(tuple(positions), engine=ENGINE)
    return Report(score(game, analysis, 0, ModelName.LICHESS), game.annotations)


def written(reports, format, **options):
    return "".join(render(reports, format, **options))
