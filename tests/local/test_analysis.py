import asyncio
import gzip
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import plymill
from ops.harness.cluster import is_alive
from ops.harness.games import random_games
from tests.support import OPERA, parse_ndjson, run

pytestmark = pytest.mark.usefixtures("own_data")
TEXT = '[White "Réti"]\n\n1. e4 { [%eval 0.3] } e5 { [%eval 0.2] } *\n'
GAME = TEXT.encode()


def test_records_are_those_of_the_command(tmp_path):
    done = run("analyse", "-", "--depth", 4, "-f", "ndjson", stdin=OPERA, data_dir=tmp_path / "cli")

    [record] = plymill.analyse(OPERA.encode(), depth=4, jobs=1)

    assert [record.model_dump(mode="json")] == parse_ndjson(done.stdout)


def test_every_form_of_a_game_gives_the_same_record(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    path = tmp_path / "club" / "my games"
    path.parent.mkdir()
    path.write_bytes(GAME)
    with path.open() as text, path.open("rb") as binary:
        forms = [
            path,
            str(path),
            path.parent,
            "~/club",
            GAME,
            GAME.replace(b"\n", b" "),
            text,
            binary,
        ]
        forms += [TEXT.encode("utf-16"), gzip.compress(GAME), io.StringIO(TEXT)]

        records = [record.model_copy(update={"index": 0}) for record in plymill.score(forms)]

        assert not binary.closed
    assert records == [records[0]] * len(forms)
    assert (records[0].status, records[0].tags["White"]) == ("done", "Réti")


def test_a_file_that_is_skipped_in_a_folder_is_named_in_a_warning(tmp_path, caplog):
    for name in ("round1.pgn", "round2.pg"):
        (tmp_path / name).write_bytes(GAME)

    assert len(list(plymill.score(tmp_path))) == 1
    assert [(each.levelname, "round2.pg" in each.message) for each in caplog.records] == [
        ("WARNING", True)
    ]


def test_a_temporary_text_file_is_read_as_text():
    with tempfile.NamedTemporaryFile("w+", encoding="utf-8") as file:
        file.write(TEXT)
        file.seek(0)

        assert list(plymill.score(file)) == list(plymill.score(GAME))


def test_records_are_scored_again_as_they_are():
    records = plymill.score([GAME, OPERA.encode()])

    assert list(plymill.score(records, model="lichess")) == list(
        plymill.score([GAME, OPERA.encode()], model="lichess")
    )


@pytest.mark.parametrize("call", [plymill.analyse, plymill.score])
@pytest.mark.parametrize(
    "text",
    [TEXT, OPERA, "1.e4", '{"moves":"e4"}', "e4 e5 " * 2000, "e4\0", "", " ", [GAME, TEXT]],
    ids=lambda text: repr(text)[:20],
)
def test_text_in_a_str_is_refused_with_what_to_pass_and_is_not_echoed(call, text):
    with pytest.raises(plymill.InputError, match=r"as bytes.* or as an open file") as raised:
        call(text)

    assert len(str(raised.value)) < 200


@pytest.mark.parametrize(
    "name", ["missing", "my games.pgn", "1.pgn", "a long way/" * 9 + "a.pgn", Path("e4 e5")]
)
def test_a_mistyped_name_is_a_missing_file_at_the_call(name):
    with pytest.raises(plymill.InputError, match="No such file") as raised:
        plymill.analyse(name)

    assert str(name) in str(raised.value)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: plymill.analyse(GAME, preset="fast"), "one of quick, standard"),
        (lambda: plymill.analyse(GAME, preset="quick", depth=3), "Choose one"),
        (lambda: plymill.analyse(GAME, jobs=0), "At least one"),
        (lambda: plymill.score(GAME, model="best"), "model must be"),
        (lambda: plymill.analyse_position(depth=0), "depth"),
        (lambda: plymill.analyse_position("8/8 w"), "no FEN"),
        (lambda: next(plymill.analyse(GAME, openings="mine")), "no set of openings"),
    ],
)
def test_a_bad_option_is_an_input_error_that_names_it(call, words):
    with pytest.raises(plymill.InputError, match=words):
        call()


@pytest.mark.parametrize("games", [None, 3, [None]])
def test_what_is_no_game_at_all_is_a_type_error(games):
    with pytest.raises(TypeError, match="Games are"):
        plymill.score(games)


def test_dropping_the_generator_stops_its_engines():
    before = set(psutil.Process().children())
    records = plymill.analyse(random_games(3).encode(), depth=2, jobs=1)
    next(records)
    engines = set(psutil.Process().children()) - before

    del records

    assert engines
    assert not any(map(is_alive, engines))


def test_it_works_inside_a_running_event_loop_as_in_a_notebook():
    async def cell():
        return list(plymill.analyse(GAME, depth=2, jobs=1))

    assert asyncio.run(cell())[0].status == "done"


def test_a_script_with_no_main_guard_runs_once_and_ends_with_records_unread(tmp_path):
    script = tmp_path / "first.py"
    script.write_text(
        "import plymill\n"
        f"records = plymill.analyse({random_games(20).encode()!r}, depth=3, jobs=2)\n"
        "print(next(records).status)\n"
    )

    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)

    assert (done.returncode, done.stdout, done.stderr) == (0, "done\n", "")
