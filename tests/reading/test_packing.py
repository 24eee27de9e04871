import bz2
import gzip
import itertools

import pytest

from plymill.model.errors import InputError
from plymill.reading.limits import MIB, Limits
from plymill.reading.read import read_games, read_sources
from plymill.reading.unpack import zstd
from tests.reading.reading import GAMES, ITALIAN, pgn, read, sans, sources, zipped


class Pipe:
    """A stream that cannot seek, and gives no more than a piece at a time."""

    def __init__(self, pieces):
        self.pieces, self.piece, self.given = iter(pieces), b"", 0

    def read(self, size):
        piece = self.piece or next(self.pieces, b"")
        data, self.piece = piece[:size], piece[size:]
        self.given += len(data)
        return data


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        bz2.compress,
        zstd.compress,
        lambda data: gzip.compress(data[:1000]) + gzip.compress(data[1000:]),
        lambda data: b"\x50\x2a\x4d\x18\4\0\0\0size" + zstd.compress(data),
        lambda data: zipped({"games.dat": data}),
        lambda data: zipped(
            {"a/x.pgn.gz": gzip.compress(data), "__MACOSX/._x.pgn": b"\0", "a.png": b""}
        ),
    ],
)
def test_packing_changes_nothing_even_through_a_slow_pipe(pack):
    pipe = Pipe(bytes([byte]) for byte in pack(GAMES))

    assert list(read_games(pipe, Limits())) == read(GAMES)


def test_an_endless_stream_is_read_lazily():
    pipe = Pipe(itertools.repeat(GAMES))

    games = itertools.islice(read_games(pipe, Limits()), 100)

    assert {sans(game) for game in games} == {ITALIAN}
    assert pipe.given < 3 * MIB


@pytest.mark.parametrize("lost", [4, 9, 30, 60])
def test_a_cut_gzip_gives_the_games_before_the_cut_and_one_rejected(lost):
    *whole, last = read(gzip.compress(GAMES)[:-lost])

    assert whole == read(GAMES)[: len(whole)] != []
    assert sans(last) == "truncated"


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, zstd.compress, lambda d: zipped({"a": d})]
)
def test_a_packed_file_cut_before_any_game_is_refused(pack):
    with pytest.raises(InputError, match="cut short"):
        read(pack(GAMES)[:15])


def test_an_office_document_is_not_taken_for_an_archive_of_games():
    with pytest.raises(InputError, match="office document"):
        read(zipped({"[Content_Types].xml": "<Types/>"}))


def test_a_refused_file_among_good_ones_is_one_rejected_game():
    files = {"a.pgn": b"", "b.pgn": pgn().encode(), "c.pgn": b"<html>"}

    games = list(read_sources(sources(**files), Limits()))

    assert [sans(game) for game in games] == ["refused_file", ITALIAN, "refused_file"]
    assert games[2].error.message.startswith("c.pgn: This is a web page")
    assert read(zipped(files)) == games


def test_nothing_is_yielded_where_no_file_can_be_read():
    with pytest.raises(InputError, match=r"None of the 2 files.*a: The file is empty"):
        next(read_sources(sources(a=b"", b=b"<html>"), Limits()))
