import io
import json
import subprocess

import pytest

from plymill.local import openings
from plymill.local.backend import LocalBackend
from plymill.model.errors import SetupError
from plymill.planning.opening_import import import_evaluations
from plymill.reading.unpack import Content, zstd
from plymill.settings import Settings
from plymill_cli.opening_imports import store_import
from tests.planning.opening_files import AFTER_E4, START, UNWANTED, epd
from tests.support import PLYMILL, environment, run

GAMES = "1. e4 e5 2. Nf3 *\n\n1. e4 e5 2. Bc4 *\n"
EVALUATIONS = START + UNWANTED + AFTER_E4


@pytest.fixture
def games(tmp_path):
    (tmp_path / "games.pgn").write_text(GAMES)
    return tmp_path / "games.pgn"


def test_an_imported_set_serves_games_and_is_the_same_on_another_machine(tmp_path, games):
    file, other = tmp_path / "lichess_db_eval.jsonl.zst", tmp_path / "other"
    file.write_bytes(zstd.compress(EVALUATIONS.encode()))

    made = run("openings", "import", "deep", file, games, data_dir=tmp_path)
    export = [PLYMILL, "openings", "export", "deep"]
    piped = subprocess.check_output(export, env=environment(data_dir=tmp_path))
    (tmp_path / "deep.set").write_bytes(piped)
    copied = run("openings", "import", "deep", tmp_path / "deep.set", data_dir=other)
    search = ("--openings", "deep", "--depth", 2, "-j", 1, "-f", "json")
    record, _ = json.loads(run("analyse", games, *search, data_dir=other).stdout)

    assert (made.returncode, copied.stdout) == (0, made.stdout)
    assert "Found 2 of 3 positions in 3 lines.\nThe file lacks 1." in made.stderr
    assert [move["depth"] for move in record["moves"]] == [40, 2, 2]
    assert [move["best"] for move in record["moves"][:2]] == ["e2e4", "c7c5"]
    assert record["engine"]["openings"] in made.stdout


def test_a_download_that_is_cut_short_makes_a_set_but_replaces_none(tmp_path, games):
    command = ("openings", "import", "deep", "-", games)

    first = run(*command, stdin=(AFTER_E4 + START)[:-9], data_dir=tmp_path)
    second = run(*command, stdin=EVALUATIONS[:-9], data_dir=tmp_path)

    assert (first.returncode, second.returncode) == (1, 2)
    assert "cut short or damaged after line 1." in first.stderr
    assert "The starting position is missing" in first.stderr
    assert "stays as it was" in second.stderr
    assert openings.load(Settings(data_dir=tmp_path), "deep").digest in first.stdout


def test_a_sample_of_the_file_does_not_replace_a_fuller_set(tmp_path, games):
    command = ("openings", "import", "deep", "-", games)

    first, sample, again = (
        run(*command, stdin=text, data_dir=tmp_path) for text in (EVALUATIONS, START, EVALUATIONS)
    )

    assert [each.returncode for each in (first, sample, again)] == [0, 2, 0]
    assert "stays as it was" in sample.stderr


def test_a_file_with_none_of_the_positions_makes_no_set(tmp_path, games):
    command = ("openings", "import", "deep", "-", games, "--min-depth", 51)

    done = run(*command, stdin=EVALUATIONS, data_dir=tmp_path)

    assert done.returncode == 2
    assert "Left out 2 below depth 51" in done.stderr
    assert openings.summaries(Settings(data_dir=tmp_path)) == []


def test_an_import_that_cannot_be_stored_is_saved_as_a_file(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "openings").write_text("in the way")
    imported = import_evaluations(Content(io.BytesIO(START.encode()).read), [epd("")], 20)

    with pytest.raises(SetupError, match="Cannot write"):
        store_import(LocalBackend(Settings(data_dir=tmp_path)), "deep", imported, 1, None)

    [saved] = tmp_path.glob("*/deep.set")
    assert saved.read_bytes() == imported.packed()
    assert str(saved) in capsys.readouterr().err
