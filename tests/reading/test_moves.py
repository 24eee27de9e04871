import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.reading import ITALIAN, codes, pgn, played_boards, read_one, sans

PROMOTING = "8/4P3/8/8/8/k7/8/K7 w - - 0 1"


@pytest.mark.parametrize(
    "moves",
    [
        "1.e4 1...e5 2.Nf3 2...Nc6 3.Bc4 Bc5 4.O-O Nf6",
        "1 e4 e5 2 Nf3 Nc6 3 Bc4 Bc5 4 0-0 Nf6",
        "1) e4 e5 2) Nf3 Nc6 3) Bc4 Bc5 4) O-O Nf6",
        "01. e4 e5 02. Nf3 Nc6 03. Bc4 Bc5 04. O-O Nf6",
        "1. e4 1… e5 2. Nf3 2. … Nc6 3. Bc4 3 ... Bc5 4.0-0 4. . . Nf6",
        "1. e4, e5, 2. Nf3, Nc6, 3. Bc4, Bc5, 4. OO, Nf6.",
        "1.e4 e52.Nf3 Nc63.Bc4 Bc54.O-O Nf6",
        "e4 e5 Nf3 Nc6 Bc4 Bc5 o-o Nf6",
        "1. e2-e4 e7\u2013e5 2. Ng1-f3 Nb8c6 3. Bf1\u2014c4 Bf8-c5 4. O\u2011O Ng8-f6",
        "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 e1g1 g8f6",
        "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 e1h1 g8f6",
        "1. e4 e5 2. Ngf3 N8c6 3. Bc4+ Bc5 4. O - O Nf6",
        "1. ♙e4 ♟e5 2. ♘\ufe0ff3 ♞ c6 3. ♗c4 ♝c5 4. O-O ♘f6",
        "1. e4! e5?! 2. Nf3N Nc6 TN 3. Bc4+/= Bc5= 4. O-O!!± Nf6 $13 \u2013+",
        "1.\u00a0e4\u2009e5\t2.\u202fNf3\u200b Nc6\f3. B\u04414 Bc5 4. \u041e-\u041e Nf6",
        "1. e4 {a} {b} e5 ; c {\n% d (\n2. Nf3 [%clk 0:01:00] Nc6 {a {nested} one} 3. Bc4 Bc5 "
        "4. O-O {a lone { brace} Nf6",
    ],
)
def test_other_spellings_of_the_same_moves_need_no_warning(moves):
    game = read_one(pgn(moves))

    assert (sans(game), codes(game)) == (ITALIAN, [])


@pytest.mark.parametrize(
    ("moves", "language"),
    [
        ("1. e4 e5 2. Sf3 Sc6 3. Lc4 Lc5 4. O-O Sf6", "German"),
        ("1. e4 e5 2. Cf3 Cc6 3. Fc4 Fc5 4. O-O Cf6", "French"),
        ("1. e4 e5 2. Cf3 Cc6 3. Ac4 Ac5 4. O-O Cf6", "Spanish"),
        ("1. e4 e5 2. Cf3 Cc6 3. Bc4 Bc5 4. O-O Cf6", "Portuguese"),
        ("1. e4 e5 2. Pf3 Pc6 3. Lc4 Lc5 4. O-O Pf6", "Dutch"),
        ("1. e2-e4 e7-e5 2. Sg1-f3 Sb8-c6 3. Lf1-c4 Lf8-c5 4. 0-0 Sg8-f6", "German"),
        ("1. e4 e5 2. sf3 sc6 3. lc4 lc5 4. o-o sf6", "German"),
        ("1. e4 e5 2. nf3 nc6 3. bc4 bc5 4. o-o nf6", "either case"),
        ("1. E4 E5 2. NF3 NC6 3. BC4 BC5 4. O-O NF6", "either case"),
        ("1. E4 e5 2. Nf3 nc6 3. Bc4 bc5 4. O-O nf6", "either case"),
        ("1. Pe4 Pe5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6", "P for pawn"),
    ],
)
def test_other_piece_letters_are_read_with_a_warning(moves, language):
    game = read_one(pgn(moves))

    assert sans(game) == ITALIAN
    assert language in game.warnings[0].message


def test_the_other_letters_tell_whether_r_is_a_king_or_a_rook():
    opening = "1. e4 e5 2. {0}f3 {0}c6 3. {1}c4 {1}c5 4. Rf1"

    assert sans(read_one(pgn(opening.format("C", "A")))).endswith("Kf1")
    assert sans(read_one(pgn(opening.format("N", "B")))).endswith("Rf1")


@pytest.mark.parametrize(
    "capture", ["exd5", "e:d5", "ed5:", "ed5", "e\u00d7d5", "eXd5", "ed", "exd", "e4:d5"]
)
def test_a_capture_has_many_spellings(capture):
    assert sans(read_one(pgn(f"1. e4 d5 2. {capture} Qxd5"))) == "e4 d5 exd5 Qxd5"


@pytest.mark.parametrize(
    "mark", [" e.p.", "e.p.", "ep", " ep", " e. p.", " (ep)", " (e.p.)", " E.P."]
)
def test_en_passant_may_be_marked(mark):
    game = read_one(pgn(f"1. e4 a6 2. e5 d5 3. exd6{mark} cxd6"))

    assert (sans(game), codes(game)) == ("e4 a6 e5 d5 exd6 cxd6", [])


@pytest.mark.parametrize(
    "move", ["e8N", "e8=n", "e8(N)", "e8=(N)", "e8/N", "e7e8n", "e8=♘", "e8=S", "e7-e8N"]
)
def test_a_promotion_has_many_spellings(move):
    assert sans(read_one(pgn(f"1. {move}", FEN=PROMOTING))) == "e8=N"


@pytest.mark.parametrize("mate", ["Qh4", "Qh4+", "Qh4++", "Qh4‡", "Qh4 mate", "Qh4mate"])
def test_check_marks_are_put_right(mate):
    assert sans(read_one(pgn(f"1. f3 e5 2. g4 {mate}", "0-1"))) == "f3 e5 g4 Qh4#"


def test_a_pinned_piece_makes_no_move_ambiguous():
    game = read_one(pgn("1. d4 e6 2. e3 Bb4+ 3. Nc3 a6 4. Ne2"))

    assert (game.moves[-1].uci, codes(game)) == ("g1e2", [])


@pytest.mark.parametrize(
    ("moves", "fen", "expected"),
    [
        ("1. d4 d5 2. Nf3 Nf6 3. Nd2 e6 4. Ne5", "", "Nbd2 e6 Ne5"),
        ("1. e8 Kb3 2. Nd6", PROMOTING, "e8=N Kb3 Nd6"),
    ],
)
def test_later_moves_may_settle_an_ambiguous_one(moves, fen, expected):
    game = read_one(pgn(moves, "*", FEN=fen))

    assert sans(game).endswith(expected)
    assert codes(game) == ["resolved_move"]


@pytest.mark.parametrize(
    ("moves", "code", "text"),
    [
        ("1. d4 d5 2. Nf3 Nf6\n3. Nd2 e6", "ambiguous_move", "3. Nd2"),
        ("1. d4 e6 2. nc3 bb4\n3. bd2 bxc3 4. bxc3", "ambiguous_move", "4. bxc3"),
        ("1. Pf3 Pf6\n2. Pc3", "ambiguous_move", "1. Pf3"),
        ("1. e4 e5\n2. Nf3 Bb5 3. a3", "illegal_move", "2... Bb5"),
        ("1. e4 e5\n2. Sf3 Lb5 3. a3", "illegal_move", "2... Lb5"),
        ("1. e4 e5 2. Qh5 a6\n3. a3 f6", "illegal_move", "3... f6"),
        ("1. e4 e5\n2. O-O", "illegal_move", "2. O-O"),
        ("1. e4 e5\n2. Qxd2", "illegal_move", "2. Qxd2"),
        ("1. f3 e5 2. g4 Qh4#\n3. a3", "illegal_move", "over"),
        ("1. e4 e5\n2. Nf9 Nc6", "unreadable_move", "2. Nf9"),
        ("1. e4 e5\n2. Nf3 Sc6 3. Bc4", "unreadable_move", "Sc6"),
        ("1. e4 e5\n2. N f3 a6", "unreadable_move", "2. N"),
        ("1. e4 d5\n2. xd5", "unreadable_move", "xd5"),
        ("1. e4 e5\n2. Nf3 perhaps Nc6", "unreadable_move", "perhaps"),
        ("1. e4 e5\n2. Nf3 Nxe", "unreadable_move", "Nxe"),
        ("1. e4 e5\n1-0 2. Nf3 Nc6", "unreadable_move", "1-0"),
        ("\n1. P-K4 P-K4", "unreadable_move", "descriptive"),
        ("1. e4 e5\n2. -- Nc6", "null_move", "--"),
        ("1. e4 e5\n2. Nf3 0000", "null_move", "0000"),
        ("1. e4 e5\n2. Nf3 ) Nc6", "unbalanced", "Nf3 )"),
    ],
)
def test_a_game_with_no_single_legal_reading_is_rejected(moves, code, text):
    game = read_one(pgn(moves))

    assert (game.error.code, game.moves, game.tags["White"]) == (code, (), "Ann")
    assert text in game.error.message
    assert game.error.line == (6 if text == "1. Pf3" else 7)


def test_a_promotion_to_an_unnamed_piece_is_not_guessed():
    assert sans(read_one(pgn("1. e7e8", FEN=PROMOTING))) == "ambiguous_move"


@pytest.mark.parametrize(
    ("signal", "result"),
    [("5. Ke4", "1-0"), ("5. Kd5 Ke5", "1/2-1/2"), ("5. ♔d4 {[%clk 0:01:00]}", "0-1")],
)
def test_a_boards_illegal_kings_in_the_centre_are_dropped(signal, result):
    game = read_one(pgn(f"1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6 {signal}", result))

    assert (sans(game), codes(game)) == (ITALIAN, ["board_signal"])


@pytest.mark.parametrize(
    ("move", "result"),
    [("Kd4", "*"), ("Kd4", "1-0"), ("Kd5", "0-1"), ("Kd5 Ke5", "1-0"), ("Kd4", "1/2-0")],
)
def test_an_illegal_king_move_is_no_signal_unless_its_square_fits_the_result(move, result):
    assert sans(read_one(pgn(f"1. d3 d6 2. {move}", result))) == "illegal_move"


def test_words_after_a_dropped_signal_stay_with_the_last_move():
    game = read_one(pgn("1. d3 d6 2. Ke4 {[%clk 0:01:00] Black's phone rang}"))

    assert [(note.ply, note.comments) for note in game.annotations.notes] == [
        (2, ("Black's phone rang",))
    ]


@pytest.mark.parametrize("ending", ["2. Kc4", "2. Kd4 Nc6", "2. Kd4 Kd5 3. Ke4"])
def test_no_other_illegal_king_move_is_dropped(ending):
    assert sans(read_one(pgn(f"1. e4 e5 {ending}"))) == "illegal_move"


@pytest.mark.parametrize(
    ("moves", "code"),
    [
        ("1. e4 e5 3. Nf3 Nc6", "move_numbers"),
        ("1. e4 e5 2. Nxf3 Nc6", "no_capture"),
        ("1. e4 e5 2. Nf3 Nc6 White resigns.", "dropped_text"),
        ("1. e4 e5 2. Nf3 Nc6 3. Resigns", "dropped_text"),
        ("1. e4 e5 2. Nf3 Nc6 {Usual 3. Bb5 a6 {and White won}", "moves_in_comment"),
        ("1. e4 e5 2. Nf3 Nc6; 3. Bb5 a6 1-0\n", "moves_in_comment"),
        ("Notes by the winner\n1. e4 e5 2. Nf3 Nc6", "dropped_text"),
        ("1. e4 e5 2. Nf3 (2. Nf4 d5) Nc6", "unplayable_side_line"),
    ],
)
def test_a_legal_game_that_looks_wrong_is_read_with_a_warning(moves, code):
    game = read_one(pgn(moves))

    assert (sans(game), codes(game)) == ("e4 e5 Nf3 Nc6", [code])


@settings(max_examples=60)
@given(st.booleans().flatmap(played_boards), st.sampled_from(["san", "lan", "uci", "german"]))
def test_any_game_is_read_as_python_chess_wrote_it(played, notation):
    board, words, expected = played.root(), [], []
    for move in played.move_stack:
        german = board.san(move).translate(str.maketrans("QRBN", "DTLS"))
        words.append(german if notation == "german" else getattr(board, notation)(move))
        expected.append((board.san_and_push(move), move.uci()))
    variant = "Chess960" if board.chess960 else "Standard"

    game = read_one(pgn(" ".join(words), "*", FEN=played.root().fen(), Variant=variant))

    assert [(move.san, move.uci) for move in game.moves] == expected


@settings(max_examples=40)
@given(played_boards(), st.randoms(use_true_random=True))
def test_no_illegal_move_is_ever_accepted(played, random):
    written = chess.Board().variation_san(played.move_stack)
    targets = [move.to_square for move in played.pseudo_legal_moves] or [chess.A1]
    for square in map(chess.square_name, random.choices(targets, k=3)):
        word = random.choice(["", "K", "Q", "R", "B", "N", "Kx", "Qx", "Nx", "dx"]) + square
        game = read_one(pgn(f"{written} {word}"))

        board = chess.Board()
        assert [board.san_and_push(board.parse_uci(move.uci)) for move in game.moves] == [
            move.san for move in game.moves
        ]
