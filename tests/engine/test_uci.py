"""The lines here follow what each version's source prints. Only 15.1 is run, elsewhere."""

import chess
import pytest

from plymill.engine.uci import (
    LINE_PLIES,
    parse_identity,
    parse_instruction_sets,
    parse_release,
    parse_search,
)
from plymill.model.errors import EngineError
from plymill.model.evaluation import Centipawns, Line, Mate
from plymill.planning.unit import EngineId, Found


def info(depth, score, pv, nodes=1000, rank=1):
    return (
        f"info depth {depth} seldepth {depth + 3} multipv {rank} score {score} nodes {nodes} "
        f"nps 500000 hashfull 3 tbhits 0 time 2 pv {pv}"
    )


def parse(*lines, turn=chess.WHITE):
    return parse_search("\n".join([*lines, "bestmove e2e4 ponder e7e5", ""]), turn)


@pytest.mark.parametrize(
    ("name", "options", "network", "release"),
    [
        ("Stockfish 11", {}, None, 11),
        ("Stockfish 15.1", {"EvalFile": "nn-a.nnue"}, "nn-a.nnue", 15),
        (
            "Stockfish 17.1",
            {"SyzygyPath": "<empty>", "EvalFile": "nn-a.nnue", "EvalFileSmall": "nn-b.nnue"},
            "nn-a.nnue+nn-b.nnue",
            17,
        ),
        ("Stockfish 19", {"EvalFile": "nn-1a298aa575a0.nnue"}, "nn-1a298aa575a0.nnue", 19),
        ("Stockfish dev-20240928-nogit", {"EvalFile": "nn-a.nnue"}, "nn-a.nnue", None),
        ("Stockfish 280322", {}, None, None),
    ],
)
def test_an_engine_is_known_by_its_name_and_networks(name, options, network, release):
    greeting = [
        f"{name} by the Stockfish developers (see AUTHORS file)",
        f"id name {name}",
        *(f"option name {key} type string default {value}" for key, value in options.items()),
        "uciok",
    ]

    assert parse_identity("\n".join(greeting)) == EngineId(name, network)
    assert parse_release(name) == release


def test_a_program_without_a_name_is_no_engine():
    with pytest.raises(EngineError, match="name"):
        parse_identity("uciok\n")


@pytest.mark.parametrize(
    ("answer", "sets"),
    [
        ("Compilation settings include:  64bit SSE2", ("64bit", "SSE2")),
        ("Compilation settings       : 64bit BMI2 AVX2", ("64bit", "BMI2", "AVX2")),
        ("Unknown command: 'compiler'.", ()),
    ],
)
def test_a_build_says_which_instructions_it_uses(answer, sets):
    assert parse_instruction_sets(f"Compiled by g++\n{answer}\nreadyok\n") == sets


@pytest.mark.parametrize(
    ("score", "turn", "expected"),
    [
        ("cp 31", chess.WHITE, Centipawns(31)),
        ("cp 31", chess.BLACK, Centipawns(-31)),
        ("mate 3", chess.BLACK, Mate(3, chess.BLACK)),
        ("mate -2", chess.BLACK, Mate(2, chess.WHITE)),
        pytest.param("cp -19993", chess.WHITE, Centipawns(-19993), id="a tablebase loss"),
        ("cp 31 wdl 70 920 10", chess.WHITE, Centipawns(31)),
    ],
)
def test_scores_are_from_whites_side(score, turn, expected):
    assert parse(info(9, score, "e2e4"), turn=turn).lines[0].score == expected


def test_the_chatter_of_newer_versions_is_ignored():
    found = parse(
        "info string Available processors: 0-7",
        "info string Using 1 thread",
        "info string NNUE evaluation using nn-a.nnue (133MiB, (22528, 3072, 15, 32, 1))",
        info(20, "cp 25", "e2e4 e7e5", nodes=900),
        "info depth 21 currmove d2d4 currmovenumber 2",
        "readyok",
    )

    assert found == Found((Line(Centipawns(25), ("e2e4", "e7e5")),), depth=20, nodes=900)


@pytest.mark.parametrize(
    "bound", ["lowerbound", "upperbound", "wdl 9 990 1 lowerbound", "upperbound wdl 9 990 1"]
)
def test_a_search_cut_short_on_a_bound_gives_that_estimate_and_all_the_nodes(bound):
    found = parse(info(12, "cp 20", "e2e4", 600), info(13, f"cp 45 {bound}", "d2d4", 1000))

    assert found == Found((Line(Centipawns(45), ("d2d4",)),), depth=12, nodes=1000)


def test_a_bound_keeps_the_longer_line_that_it_begins():
    found = parse(info(12, "cp 20", "e2e4 e7e5 g1f3"), info(13, "cp 5 upperbound", "e2e4 e7e5"))

    assert found.lines == (Line(Centipawns(5), ("e2e4", "e7e5", "g1f3")),)


def test_a_bound_neither_makes_a_mate_nor_takes_one_back():
    made = parse(info(12, "cp 900", "e2e4"), info(13, "mate 9 upperbound", "e2e4"))
    taken = parse(info(12, "mate 9", "e2e4"), info(13, "cp 900 lowerbound", "e2e4"))

    assert (made.lines[0].score, taken.lines[0].score) == (Centipawns(900), Mate(9, chess.WHITE))


@pytest.mark.parametrize(
    "second",
    [
        pytest.param(info(8, "cp 10", "d2d4", rank=2), id="of the depth before"),
        pytest.param(info(9, "cp 10 upperbound", "d2d4", rank=2), id="a bound"),
        pytest.param(info(9, "cp 99", "d2d4", rank=2), id="out of order"),
    ],
)
def test_several_lines_come_from_one_finished_depth(second):
    finished = [info(8, "cp 20", "e2e4"), info(8, "cp 10", "d2d4", rank=2)]

    found = parse(*finished, info(9, "cp 30", "e2e4"), second)

    assert found.depth == 8
    assert [line.score for line in found.lines] == [Centipawns(20), Centipawns(10)]


def test_what_only_a_slow_machine_prints_changes_nothing():
    before, extra = info(12, "cp 20", "e2e4"), info(13, "cp 30", "c2c4")
    last = info(13, "cp 45 lowerbound", "d2d4")

    assert parse(before, extra, last) == parse(before, last)


def test_a_bound_serves_where_there_is_nothing_else():
    assert parse(info(1, "cp 5 lowerbound", "a7a8q")).lines == (Line(Centipawns(5), ("a7a8q",)),)


def test_a_long_line_is_cut():
    found = parse(info(30, "cp 0", "g1f3 g8f6 f3g1 f6g8 " * 8))

    assert len(found.lines[0].moves) == LINE_PLIES


def test_a_search_without_a_line_is_an_error():
    with pytest.raises(EngineError, match="no score"):
        parse("info depth 0 score mate 0")
