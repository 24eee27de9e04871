"""How a game's last moves are judged: resignations, draws by the rules, and a board's signal."""

from dataclasses import replace

import pytest

from plymill.model.choices import ModelName
from plymill.scoring.score import rescored, score
from tests.scoring.rated_play import evaluated
from tests.scoring.reviewing import WHITE_MATES, labels, reviewed
from tests.support import parse_ndjson, run

DRAW = "1/2-1/2"
QUEEN_UP = "6k1/5ppp/2n5/8/8/8/5PPP/3Q2K1 w - - 0 30"
QUEEN_DOWN = QUEEN_UP.replace(" w ", " b ")
WHITE_REPEATS = "Ne7 Qd2 Nc6 Qd1 Ne7 Qd2 Nc6 Qd1"
BLACK_REPEATS = "Qd2 Ne7 Qd1 Nc6 Qd2 Ne7 Qd1 Nc6"
NEARLY_FIFTY = "8/8/4k3/8/8/8/P3K3/7R w - - 98 100"
ROOK_ENDING = "8/5k2/r7/8/8/5K2/8/7R w - - 0 41"


@pytest.mark.parametrize("result", ["0-1", DRAW, "*"])
def test_a_last_move_is_judged_like_any_other(result):
    record = reviewed("Rc1", [0, -500], Result=result)

    assert (labels(record), record.white.labels["blunder"]) == (["blunder"], 1)


def test_completing_a_repetition_throws_away_a_win():
    record = reviewed(WHITE_REPEATS, [900] * 9, QUEEN_DOWN, Result=DRAW)

    last = record.moves[-1]
    assert (last.eval, last.win, last.label, record.key_moments) == ({"cp": 0}, 50, "miss", (8,))
    assert "allows a draw by repetition" in last.comment


@pytest.mark.parametrize("result", ["1-0", "*"])
def test_a_repetition_that_nobody_claims_is_no_draw(result):
    record = reviewed(WHITE_REPEATS, [900] * 9, QUEEN_DOWN, Result=result)

    assert (record.moves[-1].eval, record.key_moments) == ({"cp": 900}, ())


def test_a_position_that_stands_twice_is_no_draw():
    record = reviewed("Ne7 Qd2 Nc6 Qd1", [900] * 5, QUEEN_DOWN, Result=DRAW)

    assert record.moves[-1].eval == {"cp": 900}


@pytest.mark.parametrize(("before", "lines"), [(0, {}), (630, {7: "Nc6"}), (900, {})])
def test_the_move_that_lets_the_defender_repeat_takes_the_blame(before, lines):
    record = reviewed(BLACK_REPEATS, [*[900] * 7, before, 900], QUEEN_UP, lines=lines, Result=DRAW)

    assert [move.eval for move in record.moves[-3:]] == [{"cp": 900}, {"cp": 0}, {"cp": 0}]
    assert (record.key_moments, record.moves[-1].loss) == ((7,), 0)


@pytest.mark.parametrize("result", [DRAW, "1-0"])
def test_a_defender_who_completes_fifty_moves_is_not_blamed(result):
    record = reviewed("Rh4 Kd5", [700, 0, 700], NEARLY_FIFTY, Result=result)

    assert (record.moves[-1].loss, record.key_moments) == (0, (1,))


def test_a_mate_on_the_hundredth_ply_stands():
    fen = "7k/R7/6K1/8/8/8/8/8 w - - 99 100"

    record = reviewed("Ra8#", [WHITE_MATES[1], WHITE_MATES[0]], fen, Result=DRAW)

    assert (labels(record), record.moves[0].win) == (["best"], 100)


def test_a_stored_game_whose_result_is_against_the_board_gets_the_warning_once():
    record = reviewed("f3 e5 g4 Qh4#", [0] * 5, None, Result="1-0")

    again = rescored(record, ModelName.LICHESS)

    assert [warning.code for warning in again.warnings] == ["result_against_board"]


def test_a_stalemate_is_a_draw_where_an_export_gives_it_no_score():
    game = evaluated(sans="Qf7", fen="7k/8/6K1/8/8/8/8/5Q2 w - - 0 60")
    start = replace(game.analysis.positions[0], score=WHITE_MATES[1])

    record = score(game, replace(game.analysis, positions=(start,)), 0, ModelName.REVIEW)

    assert (labels(record), record.moves[0].eval) == (["miss"], {"cp": 0})
    assert rescored(rescored(record, ModelName.LICHESS), ModelName.REVIEW) == record


def test_a_record_keeps_the_scores_that_a_draw_overrules():
    def under(model):
        return reviewed(BLACK_REPEATS, [900] * 9, QUEEN_UP, model=model, Result=DRAW)

    assert rescored(under("review"), ModelName.LICHESS) == under("lichess")
    assert under("lichess").moves[-1].eval == {"cp": 900}


def test_the_engine_and_the_review_agree_on_who_let_the_draw_happen(tmp_path):
    fen = QUEEN_UP.replace("2n5", "2r5")
    text = f'[FEN "{fen}"]\n\nQd2 Re6 Qc1 Rg6 Qd1 Rc6 Qd2 Re6 Qd1 Rc6 {DRAW}'

    [record] = parse_ndjson(
        run("analyse", "-", "-f", "ndjson", stdin=text, data_dir=tmp_path).stdout
    )

    assert [move["eval"] for move in record["moves"][-2:]] == [{"cp": 0}] * 2
    assert record["moves"][-2]["label"] == "miss"


@pytest.mark.parametrize(
    ("move", "tags", "counts"),
    [
        ("Ke4", {"Result": DRAW}, False),
        ("Ke4", {"Result": "1-0"}, False),
        ("Ke4", {"Result": DRAW, "Site": "https://lichess.org/broadcast/a/b/AbCdEfGh"}, False),
        ("Ke4", {"Result": DRAW, "Site": "https://lichess.org/AbCdEfGh"}, True),
        ("Ke4", {"Result": "1-0", "Site": "Chess.com"}, True),
        ("Ke4", {"Result": "0-1"}, True),
        ("Ke4", {"Result": "*"}, True),
        ("Ke2", {"Result": "1-0"}, True),
    ],
)
def test_a_king_put_in_the_centre_to_signal_the_result_is_no_move(move, tags, counts):
    record = reviewed(move, [0, -700], ROOK_ENDING, **tags)

    assert (record.white.accuracy is not None, bool(record.key_moments)) == (counts, counts)


@pytest.mark.parametrize(("before", "label"), [(0, "blunder"), (-400, None)])
def test_a_losers_king_move_is_real_if_nothing_before_it_explains_the_loss(before, label):
    fen = ROOK_ENDING.replace("5K2", "4K3")

    assert labels(reviewed("Kd4", [before, -900], fen, Result="0-1")) == [label]
