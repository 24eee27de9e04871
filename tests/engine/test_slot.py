import os
import signal
import subprocess
import sys
from contextlib import closing
from queue import SimpleQueue

import chess
import psutil
import pytest

from ops.harness.cluster import is_alive
from ops.harness.waiting import wait_for
from plymill.engine import process as engine_module
from plymill.engine.cpus import Placement
from plymill.engine.locate import Installation, find_engine
from plymill.engine.slot import Slot, SlotPool
from plymill.model.errors import EngineError, SetupError
from plymill.model.evaluation import Mate
from plymill.planning.unit import Effort, EngineId, Search, Unit
from plymill.settings import Settings

SHALLOW = Effort(nodes=100_000, depth=8)
OPENING = Unit(
    False,
    tuple(
        Search(chess.STARTING_FEN, moves, SHALLOW) for moves in [("g1f3", "g8f6"), ("g1f3",), ()]
    ),
)
ENDLESS = Unit(False, (Search(chess.STARTING_FEN, (), Effort(nodes=10**9)),))


def unit_of(fen, moves=(), among=(), *, chess960=False):
    return Unit(chess960, (Search(fen, moves, SHALLOW, among),))


@pytest.fixture(scope="module")
def stockfish():
    return find_engine(Settings())


@pytest.fixture
def slot(stockfish):
    with closing(Slot(stockfish.path, stockfish.identity)) as slot:
        yield slot


@pytest.fixture
def watched(stockfish, tmp_path, monkeypatch):
    """Stockfish in a shell that notes in `status` how it ended, and in `heard` what it was told."""
    monkeypatch.setattr(engine_module, "QUIT_SECONDS", 60)
    path = tmp_path / "watched"
    path.write_text(
        f'#!/bin/sh\ncd "{tmp_path}"\n: > heard\n'
        'while read -r line; do echo "$line" >> heard; echo "$line"; [ "$line" = quit ] && break\n'
        f'done | "{stockfish.path}"\necho $? > status\n'
    )
    path.chmod(0o755)
    return Installation(path, stockfish.identity)


def has_quit(engine):
    heard = engine.path.with_name("heard").read_text().splitlines()
    return heard[-2:] == ["stop", "quit"] and engine.path.with_name("status").read_text() == "0\n"


def wait_for_search(engine):
    heard = engine.path.with_name("heard")
    wait_for(lambda: heard.exists() and "\ngo " in heard.read_text(), "the search")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(engine_module, "QUIET_SECONDS", 0.02)
    monkeypatch.setattr(engine_module, "ANSWER_SECONDS", 2)


def test_a_unit_gives_the_same_whatever_was_searched_before(slot):
    first = slot.search(OPENING)
    pid = slot.start().pid
    slot.search(Unit(False, (Search(chess.STARTING_FEN, (), Effort(5000, None, lines=3)),)))

    assert slot.search(OPENING) == first
    assert slot.start().pid == pid


def test_scores_are_from_whites_side(slot):
    (found,) = slot.search(unit_of("rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b KQkq - 0 1"))

    assert (found.lines[0].score, found.lines[0].moves) == (Mate(1, chess.BLACK), ("d8h4",))


def test_castling_is_spelt_as_each_variant_spells_it(slot):
    standard = unit_of("4k3/8/8/8/8/8/8/4K2R w K - 0 1", among=("e1g1",))
    chess960 = unit_of("4k3/8/8/8/8/8/8/4K2R w H - 0 1", among=("e1h1",), chess960=True)

    best = [slot.search(unit)[0].lines[0].moves[0] for unit in (standard, chess960, standard)]

    assert best == ["e1g1", "e1h1", "e1g1"]


@pytest.mark.parametrize(
    "unit",
    [
        unit_of("8/8/8/8/8/8/8/4K3 w - - 0 1"),
        unit_of("4k3/8/8/8/8/8/8/4K3 w KQ - 0 1"),
        unit_of("4k3/8/8/8/8/8/8/4K2R w K - 0\n1"),
        unit_of("4k3/8/8/8/8/8/8/4K2R w K - 0 1", ("e1h1",)),
        unit_of(chess.STARTING_FEN, ("e2e5",)),
        unit_of(chess.STARTING_FEN, ("0000",)),
        unit_of(chess.STARTING_FEN, ("f2f3", "e7e5", "g2g4", "d8h4")),
        unit_of(chess.STARTING_FEN, among=("e2e4\nquit",)),
    ],
)
def test_an_unsound_position_never_reaches_the_engine(unit, tmp_path):
    no_engine = Slot(tmp_path / "missing", EngineId("none", None))

    with pytest.raises(EngineError, match="unsound"):
        no_engine.search(unit)


@pytest.mark.usefixtures("impatient")
def test_an_engine_that_hangs_is_killed_and_the_next_unit_gets_a_new_one(slot):
    calm = slot.search(OPENING)
    frozen = psutil.Process(slot.start().pid)
    frozen.suspend()

    with pytest.raises(EngineError, match="hung"):
        slot.search(OPENING)

    assert not frozen.is_running()
    assert slot.search(OPENING) == calm


def test_an_engine_that_dies_in_a_search_is_reported_and_replaced(slot):
    calm, engine = slot.search(OPENING), slot.start()

    with pytest.raises(EngineError, match="signal 9"):
        slot.search(ENDLESS, on_life=lambda: os.kill(engine.pid, signal.SIGKILL))

    assert slot.search(OPENING) == calm


def test_an_idle_engine_is_told_to_quit_and_is_not_killed(watched):
    find_engine(Settings(engine=str(watched.path)))

    assert has_quit(watched)


def test_ctrl_c_in_a_search_lets_the_engine_quit(watched):
    def ctrl_c():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Slot(watched.path, watched.identity).search(ENDLESS, on_life=ctrl_c)

    assert has_quit(watched)


def test_a_closing_pool_lets_a_searching_engine_quit_and_takes_no_result_from_it(watched):
    results = SimpleQueue()

    with closing(SlotPool(watched, Placement(1, ()))) as pool:
        pool.submit(ENDLESS, 0, results.put)
        wait_for_search(watched)

    assert has_quit(watched)
    assert isinstance(results.get_nowait(), EngineError)


def test_a_closing_pool_kills_an_engine_that_does_not_quit(stockfish, monkeypatch):
    monkeypatch.setattr(engine_module, "ANSWER_SECONDS", 3600)
    before, results = set(psutil.Process().children()), SimpleQueue()

    with closing(SlotPool(stockfish, Placement(1, ()))) as pool:
        pool.submit(OPENING, 0, results.put)
        results.get()
        [frozen] = set(psutil.Process().children()) - before
        frozen.suspend()
        pool.submit(ENDLESS, 0, results.put)

    assert not is_alive(frozen)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux binds a child to its parent")
def test_an_engine_whose_owner_is_killed_gets_to_clean_up(tmp_path):
    path, cleaned = tmp_path / "engine", tmp_path / "cleaned"
    path.write_text(
        f"#!/bin/sh\ntrap 'touch \"{cleaned}\"; exit' TERM\n"
        "read -r _; echo 'id name Deaf'; echo uciok\n"
        'while read -r line && [ "$line" != isready ]; do :; done; echo readyok\n'
        "while :; do sleep 0.1; done\n"
    )
    path.chmod(0o755)
    program = (
        "import os, sys; from plymill.engine.process import Engine\n"
        "engine = Engine(sys.argv[1]); os.kill(os.getpid(), 9)"
    )

    assert subprocess.run([sys.executable, "-c", program, path]).returncode == -signal.SIGKILL
    wait_for(cleaned.exists, "the engine's clean-up")


def test_asking_a_quiet_engine_whether_it_is_there_changes_no_result(slot, monkeypatch):
    long_one = Unit(False, (Search(chess.STARTING_FEN, (), Effort(nodes=100_000)),) * 2)
    calm = slot.search(long_one)
    monkeypatch.setattr(engine_module, "QUIET_SECONDS", 0.001)

    assert slot.search(long_one) == calm


def test_an_engine_that_was_swapped_on_disk_is_not_used(stockfish):
    with pytest.raises(EngineError, match="replaced by"):
        Slot(stockfish.path, EngineId("Stockfish 1", None)).search(OPENING)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux binds a child to its parent")
def test_even_a_frozen_engine_ends_with_its_owner(stockfish):
    program = (
        "import sys; from plymill.engine.process import Engine\n"
        "engine = Engine(sys.argv[1]); print(engine.pid, flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-c", program, stockfish.path], **pipes) as owner:
        engine = psutil.Process(int(owner.stdout.readline()))
        engine.suspend()
        wait_for(lambda: engine.status() == psutil.STATUS_STOPPED, "the engine to freeze")
        os.kill(owner.pid, signal.SIGKILL)

    assert wait_for(lambda: not is_alive(engine), "the engine's end", 10)


@pytest.mark.parametrize(
    ("script", "cause"),
    [(None, "not there"), ("#!/bin/sh\necho no network; exit 3", "status 3, saying 'no network'")],
)
def test_a_program_that_is_no_engine_is_refused_with_the_cause(tmp_path, script, cause):
    path = tmp_path / "engine"
    if script:
        path.write_text(script)
        path.chmod(0o755)

    with pytest.raises(SetupError, match=cause):
        find_engine(Settings(engine=str(path)))
