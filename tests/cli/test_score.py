import subprocess

from tests.reading.reading import pgn
from tests.render.reports import FOOLS_MATE
from tests.support import PLYMILL, environment, parse_ndjson, run


def test_scoring_its_own_records_changes_nothing(tmp_path):
    first = run("score", "-", "-o", tmp_path / "out.ndjson", stdin=FOOLS_MATE)

    again = run("score", tmp_path / "out.ndjson", "--format", "ndjson")

    assert (first.returncode, first.stdout, first.stderr) == (0, "", "")
    assert again.stdout == (tmp_path / "out.ndjson").read_text()
    assert parse_ndjson(again.stdout)[0]["moves"][2]["label"] == "blunder"


def test_games_without_evaluations_are_sent_to_analyse():
    done = run("score", "-", stdin=pgn())

    assert (done.returncode, "Analyse it instead" in done.stdout) == (2, True)


def test_a_reader_that_goes_away_ends_it_quietly(tmp_path):
    (file := tmp_path / "games.pgn").write_text(FOOLS_MATE * 2000)
    command = [PLYMILL, "score", file, "--format", "ndjson"]

    with subprocess.Popen(
        command, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().startswith(b'{"index":0')
        process.stdout.close()

        assert process.stderr.read() == b""
