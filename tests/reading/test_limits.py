import gzip
import io
import tracemalloc

import pytest

from plymill.model.errors import LimitError
from plymill.reading.limits import MIB, Limits
from plymill.reading.read import read_games, read_sources, refuse_oversized
from plymill.reading.unpack import zstd
from tests.reading.reading import GAMES, ITALIAN, pgn, read, sans, sources, zipped

# Enough that some starts straddle two blocks.
MANY = 30_000


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("game", [b'[Event "?"]\r\n\r\n1. e4 *\r\n', b'{"moves": ["e4"]}\n'])
def test_one_game_too_many_is_refused_with_none_read(game, pack, monkeypatch):
    monkeypatch.delattr("chess.Board.push")  # No move can be played.
    halves = [("half", lambda: io.BytesIO(pack(game * (MANY // 2))))] * 2

    refuse_oversized(halves, Limits(max_upload_games=MANY))
    with pytest.raises(LimitError, match="PLYMILL_MAX_UPLOAD_GAMES"):
        refuse_oversized(halves, Limits(max_upload_games=MANY - 1))


def test_only_an_upload_is_limited_in_games():
    both = sources(a=GAMES, b=GAMES)

    assert len(list(read_sources(both, Limits(max_upload_games=59)))) == 60
    assert len(list(read_sources(both, Limits(max_upload_games=60), upload=True))) == 60
    with pytest.raises(LimitError, match=r"59 games \(PLYMILL_MAX_UPLOAD_GAMES"):
        list(read_sources(both, Limits(max_upload_games=59), upload=True))


@pytest.mark.parametrize(
    "pack", [gzip.compress, zstd.compress, lambda data: zipped({"a.pgn": data})]
)
def test_a_bomb_is_refused_by_name_before_any_game_and_in_little_memory(pack):
    bomb = io.BytesIO(pack(pgn().encode() * 400_000))

    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match=r"32 MiB \(PLYMILL_MAX_UNPACKED_BYTES"):
            next(read_games(bomb, Limits(max_unpacked_bytes=32 * MIB)))
        assert tracemalloc.get_traced_memory()[1] < 16 * MIB
    finally:
        tracemalloc.stop()


def test_the_limit_holds_past_the_part_that_is_probed(monkeypatch):
    monkeypatch.setattr("plymill.reading.unpack.PROBED_BYTES", 1)
    padded = gzip.compress(GAMES + b"\n" * 4 * MIB, compresslevel=0)
    games = read_games(io.BytesIO(padded), Limits(max_unpacked_bytes=4 * MIB))

    assert sans(next(games)) == ITALIAN
    with pytest.raises(LimitError):
        list(games)


def test_the_files_of_an_upload_share_one_budget_and_local_files_do_not():
    files = sources(a=gzip.compress(GAMES), b=gzip.compress(GAMES))
    limits = Limits(max_unpacked_bytes=len(GAMES))

    assert len(list(read_sources(files, limits))) == 60
    with pytest.raises(LimitError):
        list(read_sources(files, limits, upload=True))


def test_packing_within_packing_has_a_bound():
    with pytest.raises(LimitError, match="packed"):
        read(gzip.compress(gzip.compress(gzip.compress(gzip.compress(GAMES)))))


@pytest.mark.parametrize(
    ("game", "variable"),
    [
        (pgn("1. e4 {" + "x" * 2 * MIB + "} e5"), "MAX_GAME_BYTES"),
        (pgn("1. e4 {" + "é" * (MIB // 2) + "} e5"), "MAX_GAME_BYTES"),
        (pgn(Event="x" * 5 * MIB), "MAX_GAME_BYTES"),
        (pgn("Nf3 Nf6 Ng1 Ng8 " * 500 + "e4"), "MAX_GAME_PLIES"),
        (pgn("1. e4 " + "(1. d4 " * 5000 + ")" * 5000), "MAX_NESTING"),
    ],
    ids=["comment", "bytes", "tag", "plies", "nesting"],
)
def test_a_game_past_a_limit_is_rejected_by_name_and_costs_no_other(game, variable):
    games = read(pgn() + game + pgn())

    assert [sans(game) for game in games] == [ITALIAN, "limit", ITALIAN]
    assert f"PLYMILL_{variable}" in games[1].error.message


def test_a_flood_of_side_lines_is_rejected():
    assert "20,000 side lines" in read(pgn("1. e4 " + "(d4)" * 20_001))[0].error.message


def test_a_game_at_the_limits_is_read():
    nested = "1. e4 " + "(1. d4 " * 200 + ")" * 200

    assert len(read(pgn("Nf3 Nf6 Ng1 Ng8 " * 500))[0].moves) == 2000
    assert sans(read(pgn(nested), max_nesting=200)[0]) == "e4"


def test_limits_come_from_variables_that_are_not_empty(monkeypatch):
    monkeypatch.setenv("PLYMILL_MAX_GAME_PLIES", "7")
    monkeypatch.setenv("PLYMILL_MAX_GAME_BYTES", "")

    assert (Limits().max_game_plies, Limits().max_game_bytes) == (7, MIB)
