from contextlib import closing

import pytest

from plymill.engine.cpus import Placement
from plymill.engine.locate import find_engine
from plymill.engine.pool import SlotPool
from plymill.local import read_ahead
from plymill.local.runner import LocalRun
from plymill.model.choices import ModelName
from plymill.model.errors import LimitError
from plymill.model.game import Game, Notice
from plymill.planning.presets import choose_preset
from plymill.settings import Settings
from tests.support import OPERA, game_of

SHORT = game_of("f3 e5 g4 Qh4#")
LONG = game_of(OPERA)


class Cache(dict):
    puts = 0

    def put(self, key, findings):
        self[key] = findings
        self.puts += 1


def analyse(games, cache=None, *, engine=None, on_progress=lambda _: None):
    installation = find_engine(Settings(engine=engine and str(engine)))
    with closing(SlotPool(installation, Placement(2, ()))) as pool:
        cache = Cache() if cache is None else cache
        run = LocalRun(pool, cache, choose_preset(depth=5), ModelName.LICHESS)
        for report in run.reports(games, on_progress):
            yield report.record


def test_records_come_in_input_order_and_a_bad_game_costs_no_other():
    games = [LONG, Game(error=Notice("illegal_move", "e5")), Game(), SHORT]

    found = [(record.index, record.status) for record in analyse(games)]

    assert found == [(0, "done"), (1, "rejected"), (2, "no_moves"), (3, "done")]


def test_checkmate_has_no_evaluation_and_the_move_that_allows_it_is_a_blunder():
    (record,) = analyse([SHORT])

    assert [move.eval for move in record.moves[2:]] == [{"mate": -1}, None]
    assert [move.label for move in record.moves[2:]] == ["blunder", None]


def test_positions_that_are_over_need_no_engine():
    cache = Cache()

    (record,) = analyse([game_of("Kd2 Ke7", "4k3/8/8/8/8/8/8/4KB2 w - - 0 1")], cache)

    assert (record.status, record.engine.nodes, cache) == ("done", 0, {})


def test_equal_work_is_done_once_and_costs_the_same_on_paper():
    once, thrice = Cache(), Cache()
    (alone,) = analyse([LONG], once)

    copies = list(analyse([LONG] * 3, thrice))
    (warm,) = analyse([LONG], thrice)

    assert thrice.puts == once.puts
    assert [record.model_copy(update={"index": 0}) for record in (*copies, warm)] == [alone] * 4


def test_progress_only_grows_and_ends_at_the_total():
    seen = []

    list(analyse([LONG, Game(), SHORT], on_progress=seen.append))

    done = [progress.positions_done for progress in seen]
    assert done == sorted(done)
    assert (seen[-1].games_done, seen[-1].games, seen[-1].positions) == (3, 3, 34 + 5)
    assert done[-1] == pytest.approx(34 + 5)


def test_reading_waits_for_room_and_loses_no_game(monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_WAITING_BYTES", 1000)
    games = [Game({"White": str(number)}) for number in range(100)]

    assert [record.tags for record in analyse(games)] == [game.tags for game in games]


def test_games_before_a_late_refusal_are_still_reported():
    def games():
        yield SHORT
        raise LimitError("too much")

    records = analyse(games())

    assert next(records).status == "done"
    with pytest.raises(LimitError):
        next(records)


def test_a_unit_that_keeps_killing_the_engine_fails_its_own_game_alone(scripted):
    scripted.script(dies_on="/5P2/")

    failed, done = analyse([SHORT, game_of("d4 d5")], engine=scripted.path)

    assert (failed.status, done.status) == ("failed", "done")
    assert "3 times" in failed.error.message
