"""What counts as giving up a piece. The positions are model-labelled."""

import chess
import pytest

from plymill.model.replay import boards_of
from plymill.scoring.sacrifice import sacrificed
from tests.support import game_of

START = chess.STARTING_FEN


def given_up(fen, sans, reply=""):
    game = game_of(sans, fen)
    *earlier, before, after = boards_of(game)
    line = [move.uci for move in game_of(reply, after.fen()).moves]
    move = chess.Move.from_uci(game.moves[-1].uci)
    return sacrificed(before, move, earlier[-1] if earlier else None, line)


@pytest.mark.parametrize(
    ("fen", "sans", "pawns"),
    [
        ("4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k - 0 16", "Qb8+", 9),
        (START, "e4 e5 Bc4 Nc6 Bxf7+", 2),
        (START, "e4 e5 Nf3 Nc6 Bb5 a6 h3", 3),
    ],
    ids=["the queen for mate", "a bishop for a pawn", "a piece left where it stands"],
)
def test_a_sacrifice_is_what_is_gone_when_the_captures_end(fen, sans, pawns):
    assert given_up(fen, sans) == pawns


@pytest.mark.parametrize(
    ("fen", "sans"),
    [
        (START, "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6"),
        (START, "e4 e5 f4"),
        (START, "e4 e5 Nf3 Nc6 Bb5 a6 h3 h6 a3"),
        (START, "e4 e6 d4 d5 e5 c5 c3 Nc6 Nf3 Qb6 Bd3 cxd4 cxd4 Nxd4 Nxd4"),
        ("8/pp2k1p1/4pp2/1P6/8/P3P1P1/6Kb/2B5 b - - 0 34", "Bxg3"),
        ("r3k3/2N5/8/8/8/8/8/4K3 b - - 0 1", "Kd7"),
        ("3r2k1/1P6/8/8/8/8/8/1R4K1 w - - 0 1", "b8=Q"),
        ("4k3/4n3/8/8/8/8/2B5/4RK2 w - - 0 1", "Bf5"),
        ("r1b1kbnr/pp2pppp/4n3/1N3P2/8/8/PP1P2PP/R1B1KB1R b KQkq - 0 12", "a6"),
        ("rnb1k2r/pp1pq2p/6p1/2pPp3/2P5/2PB1N2/P1K2nPP/R1BQ3R w kq - 0 13", "Qe2"),
    ],
    ids=[
        "an even trade",
        "a pawn",
        "the same offer again",
        "a check wins the taker",
        "a trapped piece",
        "a fork",
        "a promotion",
        "the taker is pinned",
        "a knight for a knight, and pawns",
        "the queen leaves a fork",
    ],
)
def test_a_move_that_makes_no_new_and_willing_offer_of_a_piece_is_no_sacrifice(fen, sans):
    assert given_up(fen, sans) == 0


def test_a_piece_that_the_engines_line_wins_straight_back_was_only_lent():
    fork_trick = "e4 e5 Nf3 Nc6 Nc3 Nf6 Bc4 Nxe4"

    assert given_up(START, fork_trick) == 2
    assert given_up(START, fork_trick, reply="Nxe4 d5 Bd3 dxe4 Bxe4 Bd6 O-O") == 0


def test_a_board_full_of_queens_is_settled_too():
    fen = "k7/pp6/1qqqqqqq/8/8/1QQQQQQQ/PP5N/K7 w - - 0 1"

    assert 0 <= given_up(fen, "Qdd5") <= 63
