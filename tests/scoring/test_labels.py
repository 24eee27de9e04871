"""The rules of the labels, on made-up evaluations."""

import pytest

from plymill.model.choices import ModelName
from plymill.model.evaluation import Analysis, Centipawns, Evaluation
from plymill.scoring.score import score
from tests.scoring.reviewing import BLACK_MATES, WHITE_MATES, labels, reviewed
from tests.support import game_of

BLACK_TO_MOVE = "r2q1rk1/pp2bppp/2n1pn2/3p4/3P4/P1N1PN1P/1P2BPP1/R2Q1RK1 b - - 0 14"
GREEK_GIFT = "r1bq1rk1/pppn1ppp/4p3/3pP3/1b1P4/2NB1N2/PPP2PPP/R2QK2R w KQ - 0 9"


@pytest.mark.parametrize(
    ("after", "label"),
    [
        (40, "excellent"),
        (-10, "excellent"),
        (-30, "good"),
        (-60, "inaccuracy"),
        (-120, "mistake"),
        (-180, "blunder"),
        (BLACK_MATES[3], "blunder"),
    ],
)
def test_a_move_is_graded_by_the_chances_that_it_loses(after, label):
    assert labels(reviewed("Rc1", [0, after])) == [label]


def test_the_mover_comes_from_the_board():
    assert labels(reviewed("Rc8 Rc1", [0, 300, 600], BLACK_TO_MOVE)) == ["blunder", "excellent"]


def test_the_engines_choice_loses_nothing_whatever_the_next_search_says():
    record = reviewed("Rc1", [0, -500], lines={0: "Rc1"})

    assert (labels(record), record.moves[0].loss) == (["best"], 0)
    assert (record.white.accuracy, record.white.acpl) == (100, 0)


def test_a_rise_is_no_loss():
    assert reviewed("Rc1", [0, 300]).moves[0].loss == 0


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (1766, 1042),
        (-900, -2500),
        (WHITE_MATES[4], WHITE_MATES[12]),
        (WHITE_MATES[9], 1500),
        (WHITE_MATES[2], 2500),
        (BLACK_MATES[9], BLACK_MATES[4]),
        (BLACK_MATES[3], BLACK_MATES[1]),
        (-1200, BLACK_MATES[7]),
    ],
)
def test_no_move_is_an_error_in_a_game_that_stays_decided(before, after):
    assert labels(reviewed("Rc1", [before, after]))[0] in ("excellent", "good")


def test_passing_over_a_short_mate_for_a_long_one_is_not_excellent():
    assert labels(reviewed("Rc1", [WHITE_MATES[1], WHITE_MATES[5]])) == ["good"]
    assert labels(reviewed("Rc1", [WHITE_MATES[2], WHITE_MATES[1]])) == ["excellent"]


def test_a_mate_that_one_search_overlooks_makes_no_error():
    still_there = reviewed("Rc1 Rc8", [WHITE_MATES[9], 400, WHITE_MATES[8]], lines={1: "Rc8"})
    was_there = reviewed("Rc1 Rc8", [WHITE_MATES[9], 400, WHITE_MATES[7]], lines={0: "Rc1"})

    assert [move.loss for move in (*still_there.moves, *was_there.moves)] == [0] * 4


@pytest.mark.parametrize(
    ("scores", "label"),
    [
        ([400, 400, 0], "miss"),
        ([0, 180, -20], "miss"),
        ([180, 180, -20], "blunder"),
        ([0, 400, -400], "blunder"),
        ([800, 800, 350], "blunder"),
        ([0, WHITE_MATES[1], 243], "miss"),
        ([0, WHITE_MATES[1], 900], "miss"),
        ([0, WHITE_MATES[3], BLACK_MATES[3]], "blunder"),
    ],
)
def test_a_miss_throws_away_a_win_without_losing(scores, label):
    assert labels(reviewed("Rc8 Rc1", scores, BLACK_TO_MOVE))[1] == label


@pytest.mark.parametrize(("after", "label"), [(-30, "book"), (-90, "book"), (-150, "mistake")])
def test_book_hides_an_inaccuracy_and_nothing_worse(after, label):
    (move,) = reviewed("f3", [0, after], None).moves

    assert (move.label, move.accuracy == 100) == (label, label == "book")


def test_book_and_the_openings_name_go_by_position():
    usual = reviewed("e4 e5 Nf3 Nc6 Bb5", [0] * 6, None)
    roundabout = reviewed("e3 e6 Bb5 e5 e4 Nc6 Nf3 a6 Ba4", [0] * 10, None)

    assert (usual.opening.eco, labels(usual)) == ("C60", ["book"] * 5)
    assert usual.opening.name == "Ruy Lopez"
    assert labels(roundabout)[-1] == "book" != labels(roundabout)[3]


@pytest.mark.parametrize(
    ("sans", "eco", "name"),
    [
        ("e4 c6 d4 d5 exd5 cxd5 Nf3 Nc6", "B13", "Caro-Kann Defense: Exchange Variation"),
        ("e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6", "B90", "Sicilian Defense: Najdorf Variation"),
        ("d4 Nf6 c4 e6 Nf3 d5 Nc3 Bb4", "D38", "Queen's Gambit Declined: Ragozin Defense"),
        ("e3", "A00", "Van't Kruijs Opening"),
    ],
)
def test_an_opening_has_the_name_and_code_that_players_use(sans, eco, name):
    opening = reviewed(sans, [0] * (len(sans.split()) + 1), None).opening

    assert (opening.eco, opening.name) == (eco, name)


def test_the_side_to_move_is_part_of_a_book_position():
    assert labels(reviewed("e3 e5 e4", [0] * 4, None))[-1] != "book"


def test_forced_means_one_legal_move():
    one, two = "7k/8/8/8/8/8/6R1/K7 b - - 0 1", "7k/8/8/8/8/8/5R2/K7 b - - 0 1"

    assert labels(reviewed("Kh7", [0, 900], one)) == ["forced"]
    assert labels(reviewed("Kh7", [0, 900], two, lines={0: "Kh7"})) == ["best"]


def test_checkmate_is_best_even_if_the_engine_named_another():
    record = reviewed("Ra8#", [WHITE_MATES[1], WHITE_MATES[0]], "7k/R7/6K1/8/8/8/8/1R6 w - - 0 1")

    assert labels(record) == ["best"]


@pytest.mark.parametrize(
    ("before", "after", "label"),
    [
        (-550, BLACK_MATES[1], "blunder"),
        (-850, BLACK_MATES[3], "mistake"),
        (-2000, BLACK_MATES[1], "inaccuracy"),
        (BLACK_MATES[9], BLACK_MATES[1], "inaccuracy"),
        (BLACK_MATES[4], BLACK_MATES[3], "good"),
        (-2000, BLACK_MATES[4], "good"),
        (BLACK_MATES[2], BLACK_MATES[2], "excellent"),
    ],
)
@pytest.mark.parametrize("model", ["review", "expected-points"])
def test_allowing_a_quick_mate_is_an_error_however_lost_the_game(before, after, label, model):
    assert labels(reviewed("Rc1", [before, after], model=model, WhiteElo="2000")) == [label]


def test_the_engines_choice_may_allow_a_quick_mate():
    assert labels(reviewed("Rc1", [-2000, BLACK_MATES[2]], lines={0: "Rc1"})) == ["best"]


FAR_BEHIND = "1q2k3/pp3ppp/2n5/8/8/7P/6P1/3R3K w - - 0 30"
FAR_AHEAD = "4k3/pp3ppp/2n5/8/8/1Q5P/1Q4P1/3R3K w - - 0 30"


@pytest.mark.parametrize(
    ("fen", "move", "scores", "lines", "label"),
    [
        (FAR_BEHIND, "Rd4", [-1200, -1900], {}, "inaccuracy"),
        (FAR_BEHIND, "Rd4", [-1200, -1220], {0: "Rf1 Qg3", 1: "Nxd4 Kg1"}, "inaccuracy"),
        (FAR_BEHIND, "Rd2", [-1200, -1900], {}, "excellent"),
        (FAR_BEHIND, "Rd4", [BLACK_MATES[9], BLACK_MATES[9]], {}, "excellent"),
        (FAR_AHEAD, "Rd8+", [2500, 1500], {}, "inaccuracy"),
        (FAR_AHEAD, "Rd8+", [2500, WHITE_MATES[6]], {}, "excellent"),
        (FAR_AHEAD, "Rd8+", [2500, 2480], {}, "excellent"),
    ],
    ids=["behind", "by the lines", "kept", "mated anyway", "ahead", "for mate", "at no cost"],
)
def test_dropping_a_rook_is_an_error_in_a_decided_game(fen, move, scores, lines, label):
    assert labels(reviewed(move, scores, fen, lines=lines)) == [label]


def test_a_rook_that_falls_to_a_fork_is_dropped():
    fen, lines = (
        "1q2k3/pp3ppp/8/8/4n3/7P/6P1/R6K w - - 0 30",
        {0: "Rf1 Qg3", 1: "Nf2+ Kg1 Nxd1 Kf1"},
    )

    assert labels(reviewed("Rd1", [-1200, -1900], fen, lines=lines)) == ["inaccuracy"]


def test_a_position_without_a_score_is_not_taken_to_be_level():
    game = game_of("Rc8", BLACK_TO_MOVE)
    analysis = Analysis((Evaluation(), Evaluation(Centipawns(500))))

    (move,) = score(game, analysis, 0, ModelName.REVIEW).moves

    assert (move.label, move.loss, round(move.win)) == (None, None, 86)


@pytest.mark.parametrize(
    ("value", "second", "label"),
    [
        (0, {0: -200}, "great"),
        (300, {0: 50}, "great"),
        (0, {0: -60}, "best"),
        (0, {}, "best"),
        (-300, {0: -900}, "best"),
        (WHITE_MATES[5], {0: 700}, "best"),
        (WHITE_MATES[5], {0: WHITE_MATES[9]}, "best"),
    ],
)
def test_great_is_the_only_good_move_in_an_undecided_game(value, second, label):
    assert labels(reviewed("Rc1", [value] * 2, lines={0: "Rc1"}, second=second)) == [label]


@pytest.mark.parametrize(
    "sans",
    [
        "e4 e5 Nf3 Nc6 Bc4 Nd4 a3 Nxf3+ Qxf3",
        "a3 e5 Nf3 Qh4 Nxh4",
        "a3 e6 f4 a6 d3 Qh4+ g3",
        "a3 d5 Nc3 d4 Ne4",
        "e4 Nf6 Nc3 d6 h3 Bg4 hxg4 Nxg4 Nh3 h5 f3 g6 Be2 a6 fxg4",
    ],
    ids=[
        "a recapture",
        "a loose piece",
        "out of check",
        "an attacked piece moves",
        "a piece too weakly defended",
    ],
)
def test_an_obvious_move_is_not_great(sans):
    *earlier, last = sans.split()
    ply = len(earlier)

    record = reviewed(sans, [0] * (ply + 2), None, lines={ply: last}, second={ply: -500})

    assert labels(record)[-1] == "best"


@pytest.mark.parametrize(
    ("scores", "best", "second", "label"),
    [
        ([300, 300], "Bxh7+", {0: 250}, "brilliant"),
        ([300, 290], "O-O", {0: 290}, "brilliant"),
        ([300, 200], "O-O", {0: 200}, "inaccuracy"),
        ([300, 300], "Bxh7+", {}, "best"),
        ([900, 900], "Bxh7+", {0: 800}, "best"),
        ([-300, -300], "Bxh7+", {0: -600}, "best"),
    ],
    ids=["best", "nearly best", "unsound", "one line", "won anyway", "lost anyway"],
)
def test_brilliant_is_a_sound_sacrifice_in_an_undecided_game(scores, best, second, label):
    record = reviewed("Bxh7+", scores, GREEK_GIFT, lines={0: best}, second=second)

    assert labels(record) == [label]


def test_only_the_first_check_of_a_perpetual_is_great():
    fen, sans = "6k1/6p1/8/8/8/8/rr2Q1PP/7K w - - 0 1", "Qe8+ Kh7 Qh5+"
    lines, second = dict(enumerate(sans.split())), {0: -600, 2: -600}

    record = reviewed(sans, [0] * 4, fen, lines=lines, second=second)

    assert labels(record) == ["great", "forced", "best"]


def test_expected_points_judges_the_same_loss_more_harshly_the_stronger_the_player():
    def loss(**tags):
        return reviewed("Rc1", [0, -200], model="expected-points", **tags).moves[0].loss

    assert loss(WhiteElo="800") < loss() < loss(WhiteElo="2600")
    assert (
        loss()
        == loss(WhiteElo="1500", Site="lichess.org")
        == loss(WhiteElo="?")
        == loss(BlackElo="2600")
    )


@pytest.mark.parametrize(
    ("scores", "label"),
    [([30, 30], "best"), ([30, 45], "best"), ([30, 25], "excellent"), ([1500, 1400], "excellent")],
)
def test_expected_points_calls_any_move_best_that_loses_nothing(scores, label):
    def found(model):
        return labels(reviewed("Rc1", scores, lines={0: "Rb1"}, model=model))

    assert (found("review"), found("expected-points")) == (["excellent"], [label])


def test_expected_points_calls_a_blunder_from_a_fifth_of_a_point():
    records = [reviewed("Rc1", [0, -cp], model="expected-points") for cp in range(100, 600, 10)]
    moves = [record.moves[0] for record in records]

    assert {move.loss >= 20 for move in moves if move.label == "blunder"} == {True}
    assert {10 <= move.loss < 20 for move in moves if move.label == "mistake"} == {True}


def test_expected_points_reads_a_lichess_rating_as_a_weaker_players():
    def loss(**tags):
        return (
            reviewed("Rc1", [0, -80], model="expected-points", WhiteElo="1000", **tags)
            .moves[0]
            .loss
        )

    assert loss(Site="https://lichess.org/abcdefgh") < loss(Site="Chess.com") == loss()


@pytest.mark.parametrize(
    ("after", "review", "expected_points"),
    [(-200, "blunder", "miss"), (-700, "blunder", "blunder")],
)
def test_expected_points_calls_it_a_miss_to_give_a_mistake_back(after, review, expected_points):
    found = [
        labels(reviewed("Rc1 Rc8 Rc2", [-180, -180, 100, after], model=model))[-1]
        for model in ("review", "expected-points")
    ]

    assert found == [review, expected_points]


@pytest.mark.parametrize(
    ("fen", "move", "lead", "label"),
    [
        # Kxf7 Qd5+ wins the piece back.
        (
            "r1bqk1nr/pppp1ppp/2n5/2b5/2B1P3/2p2N2/PP3PPP/RNBQK2R w KQkq - 0 16",
            "Bxf7+",
            90,
            "brilliant",
        ),
        (
            "r1bqk1nr/pppp1ppp/2n5/2b5/2B1P3/2p2N2/PP3PPP/RNBQK2R w KQkq - 0 16",
            "Bxf7+",
            900,
            "best",
        ),
        ("r1bq1rk1/pp3ppp/1bn1pn2/2P5/2B5/P3PN2/1P2NPPP/R1BQ1RK1 b - - 0 11", "Qxd1", 0, "best"),
        ("8/pp2k1p1/4pp2/1P6/8/P3P1P1/6Kb/2B5 b - - 0 34", "Bxg3", 0, "best"),
    ],
    ids=["a piece on offer", "a won game", "an even trade", "a trapped piece"],
)
def test_expected_points_takes_a_sacrifice_at_face_value(fen, move, lead, label):
    def found(model):
        return labels(reviewed(move, [lead, lead], fen, lines={0: move}, model=model))[0]

    assert (found("review"), found("expected-points")) == ("best", label)
