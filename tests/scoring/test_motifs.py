import random

import chess
import pytest

from plymill.scoring.explanation.gains import balances
from plymill.scoring.explanation.motifs import motifs_of
from plymill.scoring.explanation.steps import Play
from plymill.scoring.material import balance
from tests.support import game_of


def motifs(fen, sans):
    """The first move is the opponent's."""
    error, *solution = (move.uci for move in game_of(sans, fen).moves)
    board = chess.Board(fen)
    board.push_uci(error)
    return " ".join(motifs_of(board, solution, chess.Board(fen)))


@pytest.mark.parametrize(
    ("named", "fen", "sans"),
    [
        ("mateIn1 backRankMate", "6k1/p4ppp/8/8/8/8/8/4R1K1 b - - 0 1", "a6 Re8#"),
        (
            "mateIn2 smotheredMate sacrifice",
            "r5k1/6pp/7N/3Q4/8/8/8/6K1 b - - 0 1",
            "Kh8 Qg8+ Rxg8 Nf7#",
        ),
        ("hangingPiece", "6k1/8/2n5/8/8/8/8/4R1K1 b - - 0 1", "Ne5 Rxe5"),
        ("fork", "r2k4/7p/8/3N4/8/8/8/6K1 b - - 0 1", "Ke8 Nc7+ Kd7 Nxa8"),
        ("skewer", "4q3/8/8/3k4/8/8/8/R5K1 b - - 0 1", "Ke5 Re1+ Kd4 Rxe8"),
        ("pin", "4k3/7p/2n5/1B6/3P4/8/8/6K1 b - - 0 1", "h6 d5 Kd8 dxc6"),
        ("pin", "3q2k1/7p/3n4/8/4P3/8/8/3R2K1 b - - 0 1", "h6 e5 Qe7 exd6"),
        ("discoveredAttack", "3q2k1/p7/8/8/8/3B4/8/3R2K1 b - - 0 1", "a6 Bc4+ Kg7 Rxd8"),
        ("doubleCheck", "4k3/p7/8/8/4N3/8/8/4R1K1 b - - 0 1", "a6 Nf6+"),
        ("deflection", "3qk3/p4p2/8/8/2B5/8/8/3Q2K1 b - - 0 1", "a6 Bxf7+ Kxf7 Qxd8"),
        (
            "fork attraction sacrifice",
            "6k1/p1q5/8/6N1/8/8/8/5RK1 b - - 0 1",
            "a6 Rf8+ Kxf8 Ne6+ Ke7 Nxc7",
        ),
        ("capturingDefender", "6k1/p5p1/5n2/3b2B1/8/8/8/3R2K1 b - - 0 1", "a6 Bxf6 gxf6 Rxd5"),
        ("trappedPiece", "6k1/8/8/8/8/6P1/5P1b/5K2 b - - 0 1", "Kf7 Kg2 Ke6 Kxh2"),
        ("intermezzo", "6k1/8/8/8/1b6/2N5/1P6/R5K1 b - - 0 1", "Bxc3 Ra8+ Kf7 bxc3"),
        ("promotion", "7k/8/P7/8/8/8/8/6K1 b - - 0 1", "Kg7 a7 Kf7 a8=Q"),
    ],
)
def test_a_solution_shows_its_motifs_and_no_others(named, fen, sans):
    assert motifs(fen, sans) == named


@pytest.mark.parametrize(
    ("fen", "sans"),
    [
        ("6k1/8/8/8/1b6/2N5/1P6/6K1 b - - 0 1", "Bxc3 bxc3"),
        ("r2k4/7p/8/b2N4/8/8/8/6K1 b - - 0 1", "Ke8 Nc7+ Bxc7 Kg2"),
        ("4k3/7p/2n5/8/3P4/8/8/6KB b - - 0 1", "Ke7 d5 h6 dxc6"),
    ],
    ids=["a recapture", "a fork by a piece that is taken", "a piece that could have run"],
)
def test_a_lookalike_is_no_motif(fen, sans):
    assert motifs(fen, sans) in ("", "sacrifice")


@pytest.mark.parametrize(
    "fen",
    [
        "r3k2r/pPp1pppp/2n2n2/3pP3/2pP4/2N2N2/PpP2PPP/R3K2R w KQkq d6 0 1",
        "1r2k1r1/pPp1pppp/2n2q2/3pP3/2pP4/2N2N2/P1P2PpP/R1K4R w HAgb d6 0 1",
    ],
    ids=["standard", "chess960"],
)
def test_the_quick_count_and_spelling_of_a_line_are_python_chesss(fen):
    chance, start = random.Random(1), chess.Board(fen, chess960="H" in fen)
    for _ in range(60):
        board, sans, counts = start.copy(), [], []
        while len(sans) < 12 and (moves := list(board.legal_moves)):
            odds = [1 + 9 * (board.is_capture(m) or board.is_castling(m)) for m in moves]
            sans.append(board.san_and_push(chance.choices(moves, odds)[0]))
            counts.append(balance(board, chess.WHITE) - balance(start, chess.WHITE))
        line = [move.uci() for move in board.move_stack]

        assert balances(start, line) == counts
        assert [step.san for step in Play(start, line).steps(12)] == sans
