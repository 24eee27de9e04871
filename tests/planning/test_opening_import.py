import gzip
import io
import json
import tracemalloc

import chess
import pytest

from plymill.model.errors import InputError, LimitError
from plymill.model.evaluation import Centipawns, Line, Mate
from plymill.planning.opening_file import checked_set
from plymill.planning.opening_import import import_evaluations
from plymill.planning.opening_set import OpeningSet
from plymill.planning.unit import Found
from plymill.reading.unpack import Content, zstd
from tests.planning.opening_files import AFTER_E4, START, UNWANTED, epd, evaluation, published

WANTED = [epd(""), epd("e4"), epd("d4")]
# More than a block lies between the two.
TEXT = START + UNWANTED * 1500 + AFTER_E4
# What pzstd puts before each frame.
SKIPPABLE = b"\x50\x2a\x4d\x18\x04\0\0\0\0\0\0\0"


def imported(data, wanted=WANTED, min_depth=20):
    data = data.encode() if isinstance(data, str) else data
    return import_evaluations(Content(io.BytesIO(data).read), wanted, min_depth)


def found_in(sans, *evaluations):
    return imported(published(epd(sans), *evaluations), [epd(sans)]).found[epd(sans)]


def line(cp, moves):
    return Line(Centipawns(cp), tuple(moves.split()))


def in_frames(text):
    parts = (text[start : start + 50_000].encode() for start in range(0, len(text), 50_000))
    return b"".join(SKIPPABLE + zstd.compress(part) for part in parts)


def respelt(text):
    return "".join(
        json.dumps(json.loads(each), sort_keys=True) + "\n" for each in text.splitlines()
    )


@pytest.mark.parametrize(
    "save",
    [
        in_frames,
        lambda text: gzip.compress(text.encode()),
        str.rstrip,
        respelt,
        lambda text: text.replace(AFTER_E4, respelt(AFTER_E4)),
        lambda text: text.replace(' -","', ' - 0 1","'),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", "\r"),
    ],
    ids=["pzstd", "gzip", "no end", "respelt", "mixed", "counters", "Notepad", "PowerShell", "CR"],
)
def test_a_file_gives_the_same_set_however_it_is_saved(save):
    result = imported(save(TEXT))

    assert result.found == {
        epd(""): Found((line(18, "e2e4 e7e5"),), 50, 50_000_000),
        epd("e4"): Found((line(25, "c7c5 g1f3"),), 40, 40_000_000),
    }
    assert (result.lines, result.is_cut_short, result.faults) == (1502, False, {})


def test_the_set_names_its_source_and_does_not_depend_on_the_order_of_lines():
    packed = imported(TEXT).packed()

    contents = OpeningSet(checked_set(packed)).contents()
    assert (contents.engine, contents.preset) == ("Lichess", "depth-40-to-50")
    assert imported(AFTER_E4 + START).packed() == packed


def test_the_deepest_evaluation_counts_and_takes_other_lines_at_their_distance():
    found = found_in(
        "",
        evaluation(44, (9, "d2d4"), (8, "g1f3")),
        evaluation(55, (20, "e2e4 e7e5")),
        evaluation(35, (50, "e2e4 c7c5"), (45, "d2d4"), (30, "c2c4"), (0, "b2b3"), (-9, "a2a3")),
        evaluation(30, (90, "e2e4"), (0, "g2g3")),
    )

    lines = line(20, "e2e4 e7e5"), line(15, "d2d4"), line(0, "c2c4"), line(-30, "b2b3")
    assert (found.lines, found.depth) == (lines, 55)


def test_a_shallow_evaluation_gives_neither_a_position_nor_other_lines():
    shallow = evaluation(19, (30, "e2e4"), (-200, "d2d4"))

    assert found_in("", shallow, evaluation(20, (20, "e2e4"))).lines == (line(20, "e2e4"),)
    result = imported(published(epd(""), shallow))
    assert (result.found, result.too_shallow) == ({}, {epd("")})


def test_scores_are_from_whites_side_though_black_is_to_move():
    found = found_in("f3 e5 g4", evaluation(30, ("#-1", "d8h4"), (-150, "h7h5")))

    assert found.lines == (Line(Mate(1, chess.BLACK), ("d8h4",)), line(-150, "h7h5"))


@pytest.mark.parametrize("moves", ["e1h1 g8f6 f1e1 e8h8 e1f1", "e1g1 g8f6 f1e1 e8g8 e1f1"])
def test_castling_is_stored_as_the_kings_move(moves):
    found = found_in("e4 e5 Nf3 Nc6 Bc4 Bc5", evaluation(30, (20, moves)))

    assert found.lines == (line(20, "e1g1 g8f6 f1e1 e8g8 e1f1"),)


def test_a_rook_that_goes_from_e1_to_h1_does_not_castle():
    fen = "4k3/p7/8/8/8/8/3K4/4R3 b - -"

    result = imported(published(fen, evaluation(30, (600, "e8f7 e1h1"))), [fen])

    assert result.found[fen].lines == (line(600, "e8f7 e1h1"),)


def test_an_en_passant_square_counts_only_where_a_pawn_can_take():
    takes = epd("e4 a6 e5 d5")
    text = AFTER_E4.replace("KQkq -", "KQkq e3")
    text += published(takes.replace("d6", "-"), evaluation(60, (1, "d2d4")))
    text += published(takes, evaluation(30, (90, "e5d6")))

    found = imported(text, [*WANTED, takes]).found

    assert (found.keys(), found[takes].depth) == ({epd("e4"), takes}, 30)


@pytest.mark.parametrize(
    ("old", "new"),
    [(" w ", " b "), ("KQkq", "Kkq"), ("NR w", "NR[] w"), ("KQkq -", "KQkq - +0+0"), (" w ", " ")],
    ids=["turn", "castling", "crazyhouse", "three-check", "broken"],
)
def test_the_same_men_in_another_position_or_variant_are_passed_over(old, new):
    result = imported(START.replace(old, new) + AFTER_E4)

    assert (list(result.found), result.faults) == ([epd("e4")], {})


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("e7e5", "e7e4", '"e7e4" is not legal'),
        ("e7e5", "0000", '"0000" is not legal'),
        ("e2e4", "e4", "not a move in UCI form"),
        ("e2e4 e7e5", "", "no move"),
        ('"cp":18', '"mate":0', "no score"),
        ('"cp":18', '"cp":1e99', "evals.0.pvs.0.cp"),
        ("}]}\n", "\n", "JSON is broken"),
    ],
)
def test_a_faulty_line_is_named_and_costs_no_other(old, new, words):
    result = imported(AFTER_E4 + START.replace(old, new) + UNWANTED[:60] + "\n")

    assert list(result.found) == [epd("e4")]
    [fault] = result.faults.values()
    assert fault.startswith("Line 2: ")
    assert words in fault


def test_an_unsound_evaluation_gives_way_to_the_next_deepest():
    assert found_in("", evaluation(60, (0, "e2e5")), evaluation(30, (20, "e2e4"))).depth == 30


def test_of_two_lines_for_a_position_the_deeper_counts():
    shallower = START.replace('"depth":50', '"depth":21')

    assert imported(shallower + START + shallower).found[epd("")].depth == 50


@pytest.mark.parametrize("data", [TEXT[:-9], in_frames(TEXT)[:-9]], ids=["plain", "pzstd"])
def test_a_download_that_is_cut_short_gives_what_it_has_and_says_so(data):
    result = imported(data)

    assert (list(result.found), result.is_cut_short) == ([epd("")], True)


def test_reading_stops_once_every_position_is_found():
    result = imported(TEXT[:-9], [epd("")])

    assert result.lines < 1000
    assert not result.is_cut_short


@pytest.mark.parametrize(
    "data", ["", "1. e4 e5 *\n", '{"fen":"startpos","moves":"e4"}\n', b"\0\xff"]
)
def test_another_kind_of_file_is_refused(data):
    with pytest.raises(InputError, match="not Lichess's evaluations"):
        imported(data)


def test_an_endless_line_is_refused():
    with pytest.raises(LimitError, match="Line 2 is past"):
        imported(zstd.compress(START.encode() + b"x" * 2_000_000))


def test_memory_does_not_grow_with_the_file():
    data = zstd.compress(UNWANTED.encode() * 100_000)
    tracemalloc.start()
    try:
        assert imported(data).lines == 100_000
        assert tracemalloc.get_traced_memory()[1] < len(UNWANTED) * 100_000 / 5
    finally:
        tracemalloc.stop()
