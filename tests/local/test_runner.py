import pytest

from plymill.engine.cpus import Placement
from plymill.engine.slot import Slot
from plymill.local import read_ahead
from plymill.local.backend import LocalBackend
from plymill.local.protocol import Observer
from plymill.model.errors import LimitError
from plymill.model.game import Game, Notice
from plymill.planning.order import Order
from plymill.settings import Settings
from tests.support import OPERA, game_of

SHORT = game_of("f3 e5 g4 Qh4#")
LONG = game_of(OPERA)


@pytest.fixture
def analyse(tmp_path):
    def analyse(games, folder="data", *, engine=None, on_progress=lambda _: None):
        settings = Settings(data_dir=tmp_path / folder, engine=engine and str(engine))
        observer = Observer()
        observer.on_progress = on_progress
        order = Order(depth=5, model="lichess")
        return LocalBackend(settings, Placement(2, ())).review(games, order, observer)

    return analyse


@pytest.fixture
def searched(monkeypatch):
    """The units that have gone to an engine."""
    units, search = [], Slot.search
    monkeypatch.setattr(Slot, "search", lambda slot, unit: units.append(unit) or search(slot, unit))
    return units


def test_records_come_in_input_order_and_a_bad_game_costs_no_other(analyse):
    games = [LONG, Game(error=Notice("illegal_move", "e5")), Game(), SHORT]

    found = [(record.index, record.status) for record in analyse(games)]

    assert found == [(0, "done"), (1, "rejected"), (2, "no_moves"), (3, "done")]


def test_checkmate_has_no_evaluation_and_the_move_that_allows_it_is_a_blunder(analyse):
    (record,) = analyse([SHORT])

    assert [move.eval for move in record.moves[2:]] == [{"mate": -1}, None]
    assert [move.label for move in record.moves[2:]] == ["blunder", None]


def test_positions_that_are_over_need_no_engine(analyse, searched):
    (record,) = analyse([game_of("Kd2 Ke7", "4k3/8/8/8/8/8/8/4KB2 w - - 0 1")])

    assert (record.status, record.engine.nodes, searched) == ("done", 0, [])


def test_equal_work_is_done_once_and_costs_the_same_on_paper(analyse, searched):
    (alone,) = analyse([LONG], "once")
    units = len(searched)

    copies = list(analyse([LONG] * 3, "thrice"))
    (warm,) = analyse([LONG], "thrice")

    assert len(searched) == 2 * units
    assert [record.model_copy(update={"index": 0}) for record in (*copies, warm)] == [alone] * 4


def test_progress_only_grows_and_ends_at_the_total(analyse):
    seen = []

    list(analyse([LONG, Game(), SHORT], on_progress=seen.append))

    done = [progress.positions_done for progress in seen]
    assert done == sorted(done)
    assert (seen[-1].games_done, seen[-1].games, seen[-1].positions) == (3, 3, 34 + 5)
    assert done[-1] == pytest.approx(34 + 5)


def test_reading_waits_for_room_and_loses_no_game(analyse, monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_WAITING_BYTES", 1000)
    games = [Game({"White": str(number)}) for number in range(100)]

    assert [record.tags for record in analyse(games)] == [game.tags for game in games]


def test_games_before_a_late_refusal_are_still_reported(analyse):
    def games():
        yield SHORT
        raise LimitError("too much")

    records = analyse(games())

    assert next(records).status == "done"
    with pytest.raises(LimitError):
        next(records)


def test_a_unit_that_keeps_killing_the_engine_fails_its_own_game_alone(analyse, scripted):
    scripted.script(dies_on="/5P2/")

    failed, done = analyse([SHORT, game_of("d4 d5")], engine=scripted.path)

    assert (failed.status, done.status) == ("failed", "done")
    assert "3 times" in failed.error.message
