import gzip
import io

import pytest

from plymill.client.bundle import bundled
from plymill.model.choices import Format
from plymill.reading.limits import Limits
from plymill.reading.read import read_sources
from tests.reading.reading import GAMES, pgn, read, sources, zipped
from tests.render.reports import scored, written

BAD = pgn("1. e5").encode()
REPAIRED = pgn("1. Sf3 {[%eval 0.2]}").encode()


def files_named(games):
    return [notice.file for game in games for notice in (game.error, *game.warnings) if notice]


def read_all(files):
    return list(read_sources(sources(**files), Limits()))


@pytest.mark.parametrize(
    "data", [BAD, gzip.compress(BAD), zipped({"a.pgn": BAD})], ids=["plain", "gzip", "zip"]
)
def test_a_single_file_is_not_named(data):
    assert files_named(read_all({"games": data})) == [None]


def test_among_several_files_each_notice_names_its_own():
    files = {
        "/club/r1/games.pgn": BAD,
        "/club/r2/games.pgn": REPAIRED,
        "/club/more.json": b'{"moves": "e5"}',
        "/club/empty.pgn": b"",
        "/club/cut.gz": gzip.compress(GAMES)[:-9],
        "/club/old.zip": zipped({"r0/a.pgn": BAD}),
    }

    assert list(dict.fromkeys(files_named(read_all(files)))) == [
        *("r1/games.pgn", "r2/games.pgn", "more.json", "empty.pgn", "cut.gz", "old.zip/r0/a.pgn")
    ]


def test_a_bundle_gives_the_same_games_as_its_files():
    def missing():
        raise FileNotFoundError(2, "No such file or directory")

    files = {"r1/a.pgn": BAD, "r2/a.pgn": b"", "x/b.zip": zipped({"c.pgn": REPAIRED, "d.pgn": b""})}
    given = [*sources(**files), ("y/gone.pgn", missing), ("\n" * 300, lambda: io.BytesIO(BAD))]

    with bundled(given) as (_, bundle):
        bundle.seek(0)

        assert read(bundle.read()) == list(read_sources(given, Limits()))


def test_a_name_is_printable_and_bounded():
    (name,) = files_named(read(zipped({"x" * 5000 + "\x1b.pgn": BAD, "b.pgn": GAMES})))

    assert (len(name), name[-7:]) == (200, "xx?.pgn")


def test_a_records_notices_are_not_given_the_name_of_the_records_file():
    record = written(scored(REPAIRED), Format.NDJSON).encode()

    assert files_named(read_all({"a.ndjson": record, "b.pgn": GAMES})) == [None]


def test_games_in_a_zip_are_not_skipped_in_silence():
    (game,) = read(zipped({"r1.pgn": pgn(), "r2": pgn(), "notes.md": "Well played"}))

    assert [(each.code, each.message[:4]) for each in game.warnings] == [("skipped_file", '"r2"')]
