import chess
import pytest

from plymill.model.evaluation import Centipawns, Evaluation, Mate
from plymill.model.game import Note
from tests.reading.reading import pgn, read_one


@pytest.mark.parametrize(
    ("command", "score", "depth"),
    [
        ("0.29", Centipawns(29), None),
        ("-1.1,22", Centipawns(-110), 22),
        ("+3", Centipawns(300), None),
        ("#-3", Mate(3, chess.BLACK), None),
        ("#0", Mate(0, chess.WHITE), None),
    ],
)
def test_an_evaluation_is_read_from_its_command(command, score, depth):
    game = read_one(pgn(f"1. e4 {{[%eval\n{command}]}} e5"))

    assert game.analysis.positions == (Evaluation(), Evaluation(score, depth=depth))
    assert game.annotations is None


def test_a_ply_without_an_evaluation_keeps_its_place():
    analysis = read_one(pgn("1. e4 e5 {[%eval 0.3]} 2. Nf3 {[%eval nan]}")).analysis

    assert [position.score for position in analysis.positions] == [None, None, Centipawns(30)]
    assert not analysis.names_best_moves


@pytest.mark.parametrize(
    ("remark", "line"),
    [
        ("(1. d4 d5) (1. c4)", ("d2d4", "d7d5")),
        ("{Inaccuracy. Nf3 was best.}", ("g1f3",)),
        ("{c4 was best.} (1. d4) (1. c4 e5)", ("c2c4", "e7e5")),
        ("(1. d4 -- 2. e4)", ("d2d4",)),
    ],
)
def test_the_best_move_comes_from_a_comment_or_a_side_line(remark, line):
    analysis = read_one(pgn(f"1. a4 {{[%eval -0.3]}} {remark}")).analysis

    assert (analysis.positions[0].line, analysis.names_best_moves) == (line, True)


def test_the_users_own_words_are_kept_in_standard_form():
    game = read_one(
        pgn(
            "{Before} 1. e4!? ± {A [%clk 1:02:03.5]\n b} (1.d4 Sf6 {x} (1...d5) 2.c4 $1) "
            "1... e5 ; c}\n2. Sf3 (a good move) (2. Ke3)"
        ).replace("1-0\n\n", "1-0 {After}\n")
    )

    assert game.moves[0].clock == 3723.5
    assert game.annotations.notes == (
        Note(0, comments=("Before",)),
        Note(1, (5, 16), ("A b",), ("1. d4 Nf6 { x } ( 1... d5 ) 2. c4 $1",)),
        Note(2, comments=("c)",)),
        Note(3, comments=("After", "(a good move)", "(2. Ke3)")),
    )


def test_a_persons_side_line_does_not_excuse_the_errors_without_one():
    game = read_one(pgn("1. f3 {[%eval -0.6]} (1. b3) e5 {[%eval -0.6]} 2. g4 {[%eval #-1]}"))

    assert (game.analysis.names_best_moves, game.analysis.positions[0].best) == (False, None)
