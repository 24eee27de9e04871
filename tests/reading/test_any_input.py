"""Whatever the bytes, there are records or a refusal; and real events are read in full."""

import gzip
import json

import chess.pgn
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ops.fuzz.invariants import assert_read_soundly
from plymill.model.choices import Format
from plymill.model.errors import InputError
from tests.reading.reading import read, sans, zipped
from tests.reading.test_json import LICHESS
from tests.render.reports import FOOLS_MATE, scored, written
from tests.render.test_pgn import AWKWARD
from tests.support import SHARED, needs_shared

SAMPLES = [
    AWKWARD.encode(),
    FOOLS_MATE.encode(),
    FOOLS_MATE.encode("utf-16"),
    gzip.compress(FOOLS_MATE.encode(), mtime=0),
    zipped({"a.pgn": FOOLS_MATE}),
    json.dumps({"games": [LICHESS]}).encode(),
    written(scored(FOOLS_MATE), Format.NDJSON).encode(),
]
SPLICES = st.binary(max_size=4) | st.sampled_from([bytes([byte]) for byte in b'{}[]()"\n;\\-0x '])
CASES = SHARED / "cases" / "pgn"


@settings(max_examples=250)
@given(st.sampled_from(SAMPLES), st.data())
def test_a_damaged_file_gives_sound_games_or_a_refusal(sample, data):
    for _ in range(data.draw(st.integers(1, 3))):
        place = data.draw(st.integers(0, len(sample)))
        sample = (
            sample[:place] + data.draw(SPLICES) + sample[place + data.draw(st.integers(0, 8)) :]
        )

    assert_read_soundly(sample)


@given(st.binary())
def test_any_bytes_give_sound_games_or_a_refusal(data):
    assert_read_soundly(data)


@needs_shared
def test_everyday_dirty_files_are_read_as_their_owners_expect():
    for name, case in json.loads((CASES / "expected.json").read_bytes()).items():
        if case["refused"]:
            with pytest.raises(InputError):
                read((CASES / name).read_bytes())
            continue
        for game, want in zip(read((CASES / name).read_bytes()), case["games"], strict=True):
            assert bool(game.error) == (want["status"] == "rejected"), name
            assert [move.uci for move in game.moves] == want["moves"], name
            assert game.tags.items() >= want.get("tags", {}).items(), name


@needs_shared
@pytest.mark.parametrize("name", ["round-robin-candidates-2022", "chess960-biel-2025"])
def test_a_real_event_is_read_as_python_chess_reads_it(name):
    path = SHARED / "data" / "events" / f"{name}.pgn"

    with path.open(encoding="utf-8") as file:
        for game in read(path.read_bytes()):
            theirs = chess.pgn.read_game(file)
            board = theirs.board()

            assert sans(game) == " ".join(map(board.san_and_push, theirs.mainline_moves()))
            assert [move.clock for move in game.moves] == [
                node.clock() for node in theirs.mainline()
            ]
        assert chess.pgn.read_game(file) is None
