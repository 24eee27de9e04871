import chess
import pytest

from plymill.engine.cpus import Placement
from plymill.local.backend import LocalBackend
from plymill.local.protocol import Observer
from plymill.model.errors import InputError, SetupError
from plymill.model.openings import BuildRequest
from plymill.model.replay import final_board
from plymill.planning.opening_positions import (
    checked_positions,
    commonest,
    named_lines,
    played_lines,
)
from plymill.planning.order import Order
from plymill.settings import Settings
from tests.support import OPERA, game_of


def epds(*lines):
    return [final_board(game_of(line)).epd() for line in lines]


def lines_of(*games):
    return list(played_lines(map(game_of, games)))


def test_positions_are_counted_by_the_games_that_reach_them_in_any_order_of_moves():
    lines = lines_of(*["d4 d5 Nf3"] * 3, *["Nf3 d5 d4"] * 2, "e4")

    assert commonest(lines, 99, min_lines=3) == epds("", "d4", "d4 d5", "d4 d5 Nf3")
    assert commonest(lines, 99, min_lines=2) == epds(
        "", "d4 d5 Nf3", "d4", "d4 d5", "Nf3", "Nf3 d5"
    )
    assert commonest(lines, 2) == epds("", "d4")


def test_a_checkmate_and_a_game_from_another_start_give_no_position():
    games = [
        game_of("f3 e5 g4 Qh4#"),
        game_of("e4", chess960=True),
        game_of("Kg7", "7K/8/k1P5/7p/8/8/8/8 w - - 0 1"),
    ]

    assert commonest(played_lines(games), 99) == epds("", "f3", "f3 e5", "f3 e5 g4")


def test_the_named_openings_start_with_those_that_most_lines_share():
    assert commonest(named_lines(), 3) == epds("", "e4", "d4")


def test_a_senders_positions_are_checked_and_lose_their_counters():
    start = chess.STARTING_FEN

    assert checked_positions([start, start.replace(" 0 1", " 160 99")]) == epds("")
    with pytest.raises(InputError, match="no legal position"):
        checked_positions([start, "8/8/8/8/8/8/8/8 w - -"])
    with pytest.raises(InputError, match="game is over"):
        checked_positions(epds(OPERA))


def build(backend, positions, depth, observer=None):
    request = BuildRequest(positions=positions, depth=depth)
    return backend.build_openings("mine", request, observer or Observer())


def test_a_stopped_build_keeps_the_old_set_and_goes_on_where_it_was(tmp_path):
    here, positions = LocalBackend(Settings(data_dir=tmp_path)), commonest(lines_of(OPERA), 8)
    old = build(here, epds(""), 1)

    class Stopper(Observer):
        def on_progress(self, progress):
            if progress.positions_done == 5:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(here, positions, 4, Stopper())
    assert here.list_openings() == [old]

    seen, observer = [], Observer()
    observer.on_progress = seen.append
    resumed = build(here, positions, 4, observer)
    assert seen[-1].positions_searched == 3
    elsewhere = LocalBackend(Settings(data_dir=tmp_path / "b"), Placement(2, ()))
    assert resumed == build(elsewhere, positions, 4)


def test_a_missing_damaged_or_misnamed_set_is_a_clear_error(tmp_path):
    here = LocalBackend(Settings(data_dir=tmp_path))
    build(here, epds(""), 1)
    [file] = (tmp_path / "openings").iterdir()
    file.write_bytes(file.read_bytes()[:-9])

    with pytest.raises(SetupError, match="damaged"):
        list(here.review([], Order(openings="mine"), Observer()))
    assert [each.status for each in here.list_openings()] == ["failed"]
    here.remove_openings("mine")
    with pytest.raises(InputError, match="no set of openings named mine"):
        list(here.review([], Order(openings="mine"), Observer()))
    with pytest.raises(InputError, match="cannot name"):
        here.remove_openings("../units")
