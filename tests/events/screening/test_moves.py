import math
from dataclasses import replace

import chess
import pytest

from plymill.events.screening.moves import FEATURES, LOSS_CAP, counted_moves
from plymill.model.evaluation import Analysis, Centipawns, Evaluation
from tests.support import OPERA, game_of

# Eight moves each that no book has.
ODD_START = "a3 a6 h3 h6 a4 a5 h4 h5 b3 b6 g3 g6 c3 c6 f3 f6"


def evaluated(game, scores=(), best=()):
    """Give every position a level score and the played move as best, but where told otherwise."""
    scores, best = dict(scores), dict(best)
    lines = [(best.get(ply, move.uci),) for ply, move in enumerate(game.moves, 1)]
    positions = [
        Evaluation(Centipawns(scores.get(plies, 0)), line)
        for plies, line in enumerate([*lines, ()])
    ]
    return replace(game, analysis=Analysis(tuple(positions)))


def test_every_move_is_counted_or_left_out_for_one_reason():
    plays = counted_moves(evaluated(game_of(OPERA), scores={24: 301, 26: 300}))

    assert plays[chess.WHITE].excluded == {"opening": 8, "decided": 1}
    assert plays[chess.BLACK].excluded == {"opening": 8, "forced": 1}
    assert [len(plays[color].moves) for color in chess.COLORS] == [8, 7]
    assert plays[chess.BLACK].moves[0].text == "9...b5"


def test_theory_is_left_out_past_the_eighth_move():
    marshall = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 O-O c3 d5 exd5 Nxd5 Nxe5 Nxe5 Rxe5"

    assert counted_moves(evaluated(game_of(marshall)))[chess.WHITE].excluded == {"opening": 11}


def test_a_position_counts_only_the_first_time():
    white = counted_moves(evaluated(game_of(f"{ODD_START} Ra2 Ra7 Ra1 Ra8 Ra2 Ra7 Ra1")))[
        chess.WHITE
    ]

    assert (len(white.moves), white.excluded["repeated"]) == (2, 2)


def test_a_king_put_in_the_centre_to_signal_the_result_is_no_move():
    game = game_of(f"{ODD_START} Kf2 Kf7 Ke3 Kg7 Ke4", Result="1/2-1/2")

    white = counted_moves(evaluated(game, scores={21: -900}, best={21: "e3f2"}))[chess.WHITE]

    assert (white.moves[-1].text, white.excluded["suspect_last_move"]) == ("10.Ke3", 1)


def test_moves_past_the_last_evaluation_are_left_out():
    game = evaluated(game_of(OPERA))
    cut = replace(game, analysis=Analysis(game.analysis.positions[:20]))

    assert counted_moves(cut)[chess.WHITE].excluded["unevaluated"] == 7


@pytest.mark.parametrize(
    ("before", "after", "best", "loss"),
    [
        (0, 50, "d7d6", math.log(1.5)),
        (-300, -200, "d7d6", math.log(4 / 3)),
        (0, 900, "d7d6", LOSS_CAP),
        (0, -50, "d7d6", 0),
        (0, 50, "e7e6", 0),
    ],
    ids=["level", "lopsided", "blunder", "gain", "engine's own"],
)
def test_loss_is_the_movers_and_is_scaled_and_capped(before, after, best, loss):
    game = evaluated(game_of(f"{ODD_START} e3 e6"), {17: before, 18: after}, {18: best})

    (move,) = counted_moves(game)[chess.BLACK].moves

    assert move.loss * LOSS_CAP == pytest.approx(loss)


def test_how_forcing_a_position_was_does_not_depend_on_the_move_played():
    start = " ".join(OPERA.split()[:19])
    took, declined = (
        counted_moves(evaluated(game_of(f"{start} {reply}"), {20: cp}, {20: "c6b5"}))[False].moves[
            -1
        ]
        for reply, cp in (("cxb5", 0), ("Qb4+", 200))
    )

    assert (took.matched, declined.matched) == (True, False)
    assert took.features == declined.features
    features = dict(zip(FEATURES, took.features, strict=True))
    assert features["best_recaptures"] == features["best_wins_material"] == 1
    assert features["best_checks"] == features["in_check"] == 0
