import random

import chess
import pytest

from plymill.model.boards import after_legal_move, epd_of, has_moves

STARTS = {
    "the usual start": chess.Board(),
    "castling and pins": chess.Board(
        "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
    ),
    "a pinned capture en passant": chess.Board("8/8/3p4/KPp4r/1R3p1k/8/4P1P1/8 w - c6 0 2"),
    "promotions": chess.Board("n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1"),
    "Chess960": chess.Board("1r3kr1/pp4pp/8/8/8/8/PP4PP/1R3KR1 w GBgb - 0 1", chess960=True),
}


@pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)
def test_every_move_gives_the_board_that_python_chess_gives(start):
    chance, theirs, ours = random.Random(1), start.copy(), start.copy()

    while len(theirs.move_stack) < 50 and not theirs.is_game_over():
        assert epd_of(ours) == theirs.epd(shredder=start.chess960)
        assert has_moves(ours, theirs.legal_moves.count())
        assert not has_moves(ours, theirs.legal_moves.count() + 1)
        following = {move: after_legal_move(ours, move) for move in theirs.pseudo_legal_moves}
        for move, after in following.items():
            is_legal = theirs.is_legal(move)
            theirs.push(move)
            assert (after and vars(after)) == (vars(theirs.copy(stack=False)) if is_legal else None)
            theirs.pop()
        move = chance.choice(list(theirs.legal_moves))
        theirs.push(move)
        ours = following[move]


@pytest.mark.parametrize("uci", ["e7e5", "e2e5", "e4e5", "e1g1", "0000"])
def test_a_move_that_cannot_be_made_gives_no_board(uci):
    assert after_legal_move(chess.Board(), chess.Move.from_uci(uci)) is None


def test_pinned_pawns_give_no_choice():
    board = chess.Board("7k/8/8/b7/7b/4n3/3P1P2/4K3 w - - 0 1")

    assert has_moves(board, 1)
    assert not has_moves(board, 2)
