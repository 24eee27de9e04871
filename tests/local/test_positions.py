"""With the real Stockfish."""

import pytest

from plymill.local.backend import LocalBackend
from plymill.local.protocol import Observer
from plymill.model.errors import EngineError, InputError, SetupError
from plymill.model.position import PositionRequest
from plymill.render.position import position_text
from plymill.settings import Settings
from tests.support import OPERA


@pytest.fixture
def analyse(tmp_path):
    def analyse(syzygy=None, engine=None, depth=6, **fields):
        settings = Settings(data_dir=tmp_path, syzygy=syzygy, engine=engine)
        return LocalBackend(settings).position(PositionRequest(depth=depth, **fields), Observer())

    return analyse


def test_lines_are_best_first_for_the_mover_and_scored_from_whites_side(analyse):
    report = analyse(moves=("f3", "e5", "g4"), lines=5)

    best, *others = report.lines
    assert (best.text, best.eval, best.san, best.uci) == ("-M1", {"mate": -1}, ("Qh4#",), ("d8h4",))
    assert [line.win for line in report.lines] == sorted(line.win for line in report.lines)
    assert (len(others), report.turn, report.engine.preset) == (4, "black", "depth-6-lines-5")


def test_there_are_no_more_lines_than_legal_moves(analyse):
    report = analyse(moves=OPERA.split(), ply=31)

    assert [(line.text, line.san) for line in report.lines] == [("M1", ("Nxb8", "Rd8#"))]


def test_the_engine_sees_a_repetition_that_the_fen_does_not_show(analyse):
    moves = ["Nf3", "Nf6", "Ng1", "Ng8", "Nf3", "Nf6", "Ng1"]
    with_history = analyse(
        fen="rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", moves=moves
    )
    without = analyse(fen=with_history.fen)

    assert with_history.lines[0].san[0] == "Ng8"
    assert abs(with_history.lines[0].eval["cp"]) <= 1
    assert without.lines[0].eval["cp"] > 400


def test_chess960_castles_with_the_king_taking_its_rook(analyse):
    report = analyse(fen="2rkr3/2p1p3/8/8/8/8/8/RK6 w A - 0 1")

    assert (report.lines[0].san, report.lines[0].uci) == (("O-O-O#",), ("b1a1",))


@pytest.mark.parametrize(
    ("fields", "ending"),
    [
        ({"moves": OPERA.split()}, ("1-0", "checkmate")),
        ({"fen": "k7/2Q5/8/8/8/8/8/K7 b - - 0 1"}, ("1/2-1/2", "stalemate")),
        ({"fen": "k7/8/8/8/8/8/8/KN6 b - - 0 1"}, ("1/2-1/2", "insufficient_material")),
        ({"fen": "k7/8/8/8/8/8/8/KR6 b - - 150 99"}, ("1/2-1/2", "seventyfive_moves")),
        ({"moves": ["Nf3", "Nf6", "Ng1", "Ng8"] * 4}, ("1/2-1/2", "fivefold_repetition")),
    ],
)
def test_a_finished_game_is_not_searched(analyse, fields, ending):
    report = analyse(**fields)

    assert (report.game_over.result, report.game_over.reason) == ending
    assert (report.status, report.lines, report.engine) == ("done", (), None)
    assert ending[0] in "".join(position_text(report))


def test_a_draw_that_must_be_claimed_is_named_and_still_searched(analyse):
    report = analyse(moves=["Nf3", "Nf6", "Ng1", "Ng8"] * 2)

    assert (report.draw_claim, len(report.lines)) == ("threefold_repetition", 3)


def test_what_cannot_work_here_is_refused(analyse, tmp_path):
    with pytest.raises(InputError, match="--server"):
        analyse(game_id="a-0")
    with pytest.raises(InputError, match="either a depth"):
        analyse(fen="startpos", nodes=5000)
    with pytest.raises(SetupError, match="no Syzygy tables"):
        analyse(fen="startpos", syzygy=str(tmp_path))


def test_a_position_that_keeps_killing_the_engine_is_an_engine_error(analyse, scripted):
    scripted.script(dies_on="/5P2/")

    with pytest.raises(EngineError, match="failed 3 times"):
        analyse(moves=["f3"], engine=str(scripted.path))


def test_the_sheet_has_the_board_and_numbered_lines_and_colours_only_if_asked(analyse):
    report = analyse(moves=("f3", "e5", "g4"))

    plain = "".join(position_text(report))
    assert plain.splitlines()[4] == "4  .  .  .  .  .  .  P  ."
    assert "    -M1   2.5%  2... Qh4#\n" in plain
    assert "\x1b" not in plain
    assert "\x1b[38;5;231;48;5;101m ♚" in "".join(position_text(report, colours=True))
