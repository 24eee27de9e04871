import json

import chess
import pytest

from plymill.model.choices import ModelName
from plymill.model.record import Record
from plymill.model.replay import game_of_record
from plymill.scoring.score import rescored, score_as_read
from plymill.wording.records import translated
from tests.render.reports import scored
from tests.scoring.reviewing import BLACK_MATES, QUIET, WHITE_MATES, reviewed

MATE_IN_ONE = "1n4k1/2q3r1/4p1Q1/p7/Pp1P4/1Pr1PNb1/5PP1/R3K2R w KQ - 2 26"
LOOSE_KNIGHT = "r2q1rk1/pp2bppp/2n1pn2/1P1p4/3P4/P1N1PN1P/4BPP1/R2Q1RK1 w - - 0 14"
CALM = "Rc1 Rc8 Ra1 Ra8"


def after(sans):
    board = chess.Board()
    for san in sans.split():
        board.push_san(san)
    return board.fen()


def judged(fen, move, scores, better, reply, **how):
    return reviewed(move, scores, fen, lines={0: better, 1: reply}, **how)


def forked():
    fen = after("e4 e5 f4 Bc5 fxe5 Qh4+")
    return judged(fen, "g3", [-100, -600], "Ke2", "Qxe4+ Qe2 Qxh1 Nf3 d6")


def test_the_facts_hold_the_line_up_to_its_point():
    allows = forked().moves[0].explanation.allows

    assert allows.model_dump(include={"motifs", "line", "squares", "wins", "mate"}) == {
        "motifs": ("fork",),
        "line": ("h4e4", "d1e2", "e4h1"),
        "squares": ("e4", "e1", "h1"),
        "wins": ("pawn", "rook"),
        "mate": None,
    }


def test_a_translation_has_the_same_facts_in_its_own_words_and_letters():
    english, portuguese = forked().moves[0], translated(forked(), "pt-BR").moves[0]

    assert english.comment == (
        "g3 allows 4... Qxe4+, which forks the king and the rook on h1. "
        "Then 5. Qe2 Qxh1 wins a rook and a pawn. 4. Ke2 was better."
    )
    assert portuguese.comment == (
        "g3 permite 4... Dxe4+, que dá um garfo, atacando o rei e a torre de h1. "
        "Em seguida, 5. De2 Dxh1 ganha uma torre e um peão. Era melhor 4. Re2."
    )
    assert portuguese.explanation == english.explanation


# fmt: off
ERRORS = {
    "Ba6 puts the bishop where it can be taken, and 14... bxa6 wins it. 14. Rc1 was better.":
        (QUIET, [0, -300], CALM, "bxa6 Rc1 Rc8"),
    "Nxd5 loses a knight for a pawn to 14... exd5. 14. Rc1 was better.":
        (QUIET, [0, -300], CALM, "exd5 Rc1 Rc8"),
    "a3 ignores the threat to the knight on c3, and 4... dxc3 wins a knight for a pawn.":
        (after("Nc3 d5 e4 d4 h3 e5"), [-30, -250], "Nce2 Nf6 d3", "dxc3 bxc3 Nf6 d3"),
    "e3 opens a line to the queen on d1, and 4... Bxd1 wins the queen for a bishop.":
        (after("d4 d5 c4 Bg4 a3 e6"), [0, -600], "Nc3 Nf6 h3", "Bxd1 Kxd1 Nf6 Nc3"),
    "Nd4 leaves the pawn on e5 undefended, and 4. Nxe5 wins it.":
        (after("e4 e5 Nf3 Nc6 Nc3"), [0, 100], "Nf6 Bb5 Bb4", "Nxe5 Qe7 Nf3 c6"),
    "Nf6 ignores the threat of mate with 4. Qxf7#. 3... g6 was better.":
        (after("e4 e5 Bc4 Nc6 Qh5"), [-30, WHITE_MATES[1]], "g6", "Qxf7#"),
    "g4 allows mate with 2... Qh4#. 2. e4 was better.":
        (after("f3 e5"), [0, BLACK_MATES[1]], "e4", "Qh4#"),
    "Qxe6+ misses mate with 26. Qe8#.":
        (MATE_IN_ONE, [WHITE_MATES[1], 243], "Qe8#", "Qf7"),
    "Rc1 misses 14. bxc6, which wins a knight for a pawn.":
        (LOOSE_KNIGHT, [300, 0], "bxc6 bxc6 Rc1", "Na5 Ra1 Rc8"),
    "Qf7 gives stalemate.":
        ("7k/8/8/5Q2/8/8/8/K7 w - - 0 1", [900, 0], "Kb2", ""),
    "Qa7 allows a draw by perpetual check: 1... Qe1+ 2. Kh2 Qh4+ 3. Kg1 Qe1+.":
        ("7k/6pp/8/2Q5/4q3/1R6/6P1/6K1 w - - 0 1", [500, 0], "Rb8+", "Qe1+ Kh2 Qh4+ Kg1 Qe1+"),
    "Ke2 gives up the right to castle, and is met by 2... Nf6.":
        (after("e4 e5"), [30, -90], "Nf3 Nc6", "Nf6 d3"),
    "Bxc6 gives up the bishop pair after 4... dxc6.":
        (after("e4 e5 Nf3 Nc6 Bb5 h6"), [70, 0], "O-O Nf6", "dxc6 d3 Bd6"),
    "Be3 leaves doubled pawns on the e-file, and is met by 5... Bxe3 6. fxe3.":
        (after("e4 e5 Nf3 Nc6 Bc4 Bc5 d3 h6"), [70, 0], "O-O Nf6", "Bxe3 fxe3 d6"),
    "Qg4 loses time, as 3... Nf6 drives the queen away.":
        (after("e4 c5 a3 h6"), [30, -70], "Nf3 d6", "Nf6 Qe2"),
    "Rd8+ leads to a pawn ending after 1... Rxd8 2. Kxd8.":
        ("r6k/2K3pp/8/8/8/8/7P/3R4 w - - 0 1", [0, -300], "Rd7 Ra2", "Rxd8 Kxd8 Kg8"),
    "Ng6 allows 13. Bxe6 fxe6, which loosens the pawns in front of the king.":
        ("r2q1rk1/1pp1npp1/1p1pbn1p/4p3/2BPP3/2P2N1P/PP1N1PP1/R2QR1K1 b - - 0 12", [-7, 93],
         "exd4 Nxd4 Bxc4 Nxc4", "Bxe6 fxe6 dxe5 dxe5 Re3"),
    "Bd7 is met by 13. Nd5, which attacks the queen on a5.":
        ("r1b1k2r/pp3pb1/2npp1p1/q1p4p/3nPP2/P1NP2P1/1PPBN1BP/1R1Q1RK1 b kq - 0 12", [16, 110],
         "h4 Nd5 Qd8", "Nd5 Qd8 Ne3"),
    "Be3 is met by 12... Qxc3, which takes the pawn on c3.":
        ("2kr1b1r/ppp1p1pp/2q5/5p1b/8/2PP1N1P/P1P2PP1/R1BQR1K1 w - - 0 12", [0, -100],
         "g4 fxg4 Ne5 Qxc3 Bd2 Qc5 hxg4 Be8", "Qxc3 Bf4 e6 Qe2 Bxf3 Qxe6+ Kb8 gxf3 Bd6"),
    "Bf5 misses 16... Bxb2, which traps the rook on a1. Then 17. O-O Bxa1 wins a rook and a pawn. "
    "Bf5 ignores the threat to the bishop on d4, and 17. Nxd4 wins it.":
        ("r1b5/pp2k3/5ppB/3p4/3b4/5N2/PPP2PPP/RN2K2R b KQ - 0 16", [100, 917],
         "Bxb2 O-O Bxa1 Na3 Be5 Re1", "Nxd4 Bd7 Nc3 g5"),
    "c4 is met by 6... Bb4+, which drives the king out before it can castle.":
        ("r1bqkb1r/pppp1ppp/2n5/3nP3/3P1p2/5N2/PPP3PP/RNBQKB1R w KQkq - 0 6", [62, -102],
         "Qe2 g5 Qe4", "Bb4+ Ke2 Ne3 Bxe3 fxe3 d5 Nb8 d6 cxd6 a3"),
    "O-O-O is met by 20. Na3.":
        ("r3k3/pp1bn2r/1q3bpp/5p2/3p1B2/5N2/PP2QPPP/RN2R1K1 b q - 0 19", [0, 216],
         "g5 Be5 Bxe5 Qxe5 g4 Nxd4 Qxb2 Na3 Qxa3 Rab1", "Na3 d3 Qxd3 Bc6"),
    "f5 is met by 45... Bf6":
        ("7k/5qbp/2b5/6Q1/4pP2/2P4P/6PK/3R4 w - - 0 45", [224, -41],
         "Rd8+ Bf8 Kg1 Bd7 Qe5+ Kg8 Qxe4 Qe6 Qxe6+ Bxe6", "Bf6 Qh6 Kg8"),
    "Ne5 is met by 14... Nxe5 15. dxe5 Nd7, which attacks the pawn on e5. The position goes from "
    "level to lost for White. 14. Rc1 was better.":
        (QUIET, [0, -300], CALM, "Nxe5 dxe5 Nd7 f4"),
}
# fmt: on


@pytest.mark.parametrize("told", ERRORS)
def test_an_error_is_told_as_its_lines_show(told):
    fen, *facts = ERRORS[told]
    record = judged(fen, told.split()[0], *facts)

    assert record.moves[0].comment.startswith(told)
    assert translated(record, "pt-BR").moves[0].comment != record.moves[0].comment


@pytest.mark.parametrize(
    ("move", "scores", "better", "reply"),
    [
        ("Ba6", [0, -300], CALM, "bxa6"),
        ("Ba6", [0, -60], CALM, "bxa6 Rc1 Rc8"),
        ("Kh1", [0, -100], CALM, "Rc8 b4 a5 Rc1 Bd6 Rc2 axb4 Qc1"),
        ("Kh1", [0, -100], CALM, "Rc8 e4 Nxe4 Qd3"),
    ],
    ids=["the line breaks off", "the score denies it", "long after", "a pawn that was given"],
)
def test_no_loss_of_material_is_claimed_that_is_not_sure(move, scores, better, reply):
    allows = judged(QUIET, move, scores, better, reply).moves[0].explanation.allows

    assert (allows.wins, allows.motifs, len(allows.line)) == ((), (), 1)


def test_a_piece_that_is_lost_in_any_case_is_not_blamed_on_the_move():
    fen = "6k1/5ppp/8/8/8/6P1/5PKb/8 b - - 0 1"
    record = judged(fen, "h5", [0, 120], "Kf8 Kxh2 Ke7 Kg2", "Kxh2 Kh7 Kg2")

    assert record.moves[0].explanation.allows.wins == ()


def test_a_combination_is_followed_to_its_promotion():
    fen = "4r1k1/ppn2pp1/3q3p/5P2/1P1p2P1/7P/1PP2P2/2KRQ3 w - - 0 24"
    reply = "dxc3 Rxd6 Re1+ Rd1 Rxd1+ Kxd1 cxb2 g5 b1=Q+ Kd2"
    record = judged(fen, "Qc3", [-430, -800], "Qd2 Rd8 f4 d3", reply)

    assert record.moves[0].comment.endswith("b1=Q+, which promotes a pawn. 24. Qd2 was better.")


def test_a_recapture_wins_nothing_new():
    lines = {0: "Bxc6", 1: "dxc6 d3 Bd6", 2: "Ba4 Nf6 d3"}
    record = reviewed("Bxc6 h6", [0, 0, 400], after("e4 e5 Nf3 Nc6 Bb5 a6"), lines=lines)

    assert record.moves[1].comment == "h6 misses 4... dxc6, which wins back a bishop."


def test_a_sacrifice_is_told_with_its_point():
    fen = after("e4 e5 Nf3 d6 Bc4 Bg4 Nc3 g6")
    lines = {0: "Nxe5", 1: "dxe5 Qxg4 Nf6 Qf3", 2: "Bxf7+ Ke7 Nd5#"}
    record = reviewed("Nxe5 Bxd1", [250, 250, WHITE_MATES[2]], fen, lines=lines, second={0: 80})

    assert record.moves[0].label == "brilliant"
    assert record.moves[0].comment.startswith("Nxe5 offers the ")


def test_a_great_move_is_told_by_what_the_others_leave():
    record = judged(QUIET, "Rc1", [0, 0], CALM, "Rc8 Ra1", second={0: -300})

    assert record.moves[0].comment.startswith("Rc1 is the only move that holds the balance. After")


def test_the_games_own_moves_stand_in_where_it_has_no_lines():
    moves = "e4 e5 Ba6 bxa6 Nf3 Nc6"
    scores = [{"eval": cp} for cp in (30, 30, -400, -400, -410, -410)]
    record = scored(json.dumps({"moves": moves, "analysis": scores}))[0].record

    assert record.moves[2].explanation.allows.wins == ("bishop",)


def test_a_mate_that_is_no_errors_fault_is_shown_once():
    fen = "r5k1/6pp/7N/3Q4/8/8/8/6K1 b - - 0 1"
    scores = [WHITE_MATES[n] for n in (2, 2, 1, 1, 0)]
    lines = {0: "Kh8", 1: "Qg8+ Rxg8 Nf7#", 2: "Rxg8", 3: "Nf7#"}
    record = reviewed("Kh8 Qg8+ Rxg8 Nf7#", scores, fen, lines=lines)

    assert [move.comment for move in record.moves if move.comment] == [
        "Kh8 cannot prevent a smothered mate in 2 with 2. Qg8+ Rxg8 3. Nf7#."
    ]


def test_a_game_stored_without_explanations_gets_them():
    record = forked()
    stored = record.model_dump(exclude={"summary": True, "moves": {0: {"explanation"}}})

    assert rescored(Record.model_validate(stored | {"model_version": 2})) == record
    assert score_as_read(game_of_record(record), 0, ModelName.LICHESS).moves[0].comment


@pytest.mark.parametrize(
    ("result", "scores", "told"),
    [
        (
            "1-0",
            [0, 0, 400, 400],
            "White won without ever standing worse. The deciding error was 14... Rc8.",
        ),
        ("1-0", [0, -400, 400, 400], "White came back from a lost position to win. The deciding"),
        (
            "0-1",
            [0, 0, 400, 400],
            "Black won without an advantage in the last position. The costliest",
        ),
        ("1/2-1/2", [0, 0, 400, 0], "White had a winning position, but the game was drawn."),
        (
            "*",
            [0, 0, 0, 0],
            "The last position is level, and the game has no result. No single move",
        ),
    ],
)
def test_a_game_is_summed_up(result, scores, told):
    assert reviewed("Rc1 Rc8 Ra1", scores, Result=result).summary.startswith(told)
