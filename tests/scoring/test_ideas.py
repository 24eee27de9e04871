import chess
import pytest

from plymill.scoring.explanation.ideas import idea_of, king_attack
from plymill.scoring.explanation.offers import refutation
from plymill.scoring.explanation.purposes import drawing_device, purpose_of_praised
from plymill.scoring.explanation.steps import Play
from plymill.wording.ideas import idea_phrase
from plymill.wording.names import Names
from tests.scoring.test_explanations import after, judged


def play(fen, sans):
    board = chess.Board(fen)
    return Play(chess.Board(fen), [board.push_san(san).uci() for san in sans.split()])


# fmt: off
IDEAS = {
    "threatens mate with Qxf7#": (idea_of, after("e4 e5 Bc4 Nc6"), "Qh5 g6"),
    "threatens Nc7+, forking the king and the rook on a8":
        (idea_of, "r3k3/8/8/8/8/2N5/8/4K3 w - - 0 1", "Nb5 Kd7"),
    "gives discovered check": (idea_of, "4k3/8/8/8/4B3/8/8/K3R3 w - - 0 1", "Bd3+ Kd7"),
    "pins the knight on f6 to the queen on d8": (idea_of, after("d4 Nf6 c4 e6"), "Bg5 Be7"),
    "pushes a passed pawn": (idea_of, "7k/8/8/P7/8/8/8/K7 w - - 0 1", "a6 Kg7"),
    "takes the opposition": (idea_of, "8/8/4k3/8/8/4K3/4P3/8 w - - 0 1", "Ke4 Kd6"),
    "brings the king nearer to the passed pawn on a4":
        (idea_of, "7k/8/8/8/p7/8/3K4/8 w - - 0 1", "Kc3 Kg7"),
    "puts the rook behind the passed pawn on a2":
        (idea_of, "6k1/5p1p/8/4Pp2/8/6P1/P2r1P1P/4R1K1 w - - 0 1", "Ra1 Rd5"),
    "opens an attack on the king, with Nf6+ to come":
        (king_attack, "r4rk1/1p5p/1q1p2pQ/1p2p1Pn/4P3/P1N2P2/1PP5/R3K2R w KQ - 0 21",
         "Nd5 Qd8 Rxh5 gxh5 Nf6+ Rxf6 gxf6 Qf8 Qg5+"),
    "meets the threat of Qxf7#": (purpose_of_praised, after("e4 e5 Bc4 Nc6 Qh5"), "g6 Qf3"),
    "gets the knight on f6 out of danger": (purpose_of_praised, after("e4 Nf6 e5"), "Nd5 d4"),
    "would leave a stalemate after Bxf7":
        (drawing_device, "5k2/2r5/3R1KB1/8/8/8/8/8 b - - 0 72", "Rf7+ Ke5"),
    "starts a run of checks that draws":
        (drawing_device, "8/4k3/1b2p3/1P6/6P1/P2N1B2/7q/3Q1K2 b - - 0 58", "Qg1+ Ke2 Qe3+ Kf1"),
}
COMMENTS = {
    "Then 14. Kg1 Nxe5 wins the queen and a pawn for a bishop.":
        ("r2q1k1r/p1p2ppp/bp3n2/2b1Q3/8/2N3P1/PPP2PBP/R1B1K2R b KQ - 0 12", "h6", [-511, 12],
         "Bxf2+ Kxf2 Ng4+ Kg1 Nxe5 Nd5 Bb7 Ne3 Qd4 Bxb7 Re8 Kg2", "Be3 Bxe3 Qxe3 Rc8"),
    "it guards against 14... Nf4.":
        ("3r1rk1/ppq1bppp/2n1b3/1B1np3/8/1NP2P2/PP2QBPP/RN3RK1 w - - 0 14", "Bxc6", [-81, -170],
         "g3 a6 Bd3", "Nf4 Qe3 Bg5 Qc5"),
    "and later 18... Ra8 traps the bishop on a7.":
        ("2kr1b1r/B1p3pp/1pq1p3/5p1b/8/2PP1N1P/P1P2PP1/R2QR1K1 w - - 0 14", "Re5", [110, -310],
         "Ne5", "Bxf3 Qxf3 Qxf3 gxf3 Bd6 Rxe6 Kd7 Re2 Ra8 Bxb6 cxb6"),
    "11... Qxh1 wins a rook for a bishop after 12. cxb4.":
        ("r1b1k1nr/pppp1ppp/8/8/1b1P4/2PQ4/PPK3qP/RNB3NR w kq - 0 11", "Ne2", [-309, -466],
         "Qe2+ Qxe2+ Nxe2 Be7 Rg1", "Qxh1 cxb4 Ne7 Nbc3 d6"),
    "17... Ng4, which attacks the bishop on e5. In the end that wins a bishop for a pawn.":
        ("r2qr1k1/3b1ppp/5n2/p3B3/1p6/1P6/2P2PPP/RN1QR1K1 w - - 0 17", "Qf3", [-32, -321],
         "Nd2 Bg4 Nf3", "Ng4 Qd5 Bc6 Qxd8 Raxd8 Bc3 bxc3 Nxc3 Nf6"),
}
# fmt: on


@pytest.mark.parametrize("told", IDEAS)
def test_an_idea_is_read_off_the_board(told):
    find, fen, line = IDEAS[told]
    idea = find(play(fen, line))

    assert idea_phrase(idea, Names("en")) == told
    assert idea_phrase(idea, Names("pt-BR")) != told


@pytest.mark.parametrize(
    ("opening", "line"),
    [("e4 e5 Bc4 Nf6", "Qh5 Nxh5"), ("e4 e5", "a3 Nf6"), ("e4 e5", "Ke2 Nf6")],
    ids=["the mover is taken", "a waiting move", "a king's walk in the opening"],
)
def test_no_idea_is_invented(opening, line):
    assert idea_of(play(after(opening), line)) is None


@pytest.mark.parametrize("told", COMMENTS)
def test_a_comment_tells_the_idea(told):
    assert told in judged(*COMMENTS[told]).moves[0].comment


def test_an_offered_piece_cannot_be_taken_for_a_mate_in_two():
    board = chess.Board(after("e4 e5 Nf3 d6 Bc4 Bg4 Nc3 g6 Nxe5"))
    moves, mate = refutation(board, chess.D1)

    assert (board.variation_san(moves), mate) == ("5... Bxd1 6. Bxf7+ Ke7 7. Nd5#", 2)


def test_an_offer_is_not_called_poisoned_where_no_punishment_is_seen():
    assert refutation(chess.Board(after("e4 e5 Nf3 Nc6 Nxe5")), chess.E5) is None
