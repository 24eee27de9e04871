import json
import os
import re
import subprocess
import zipfile
from stat import S_IMODE

import pytest
from typer.testing import CliRunner

from ops.harness.cluster import environment
from plymill.local.backend import LocalBackend
from plymill.model.errors import PlymillError
from plymill_cli.main import app
from tests.events.building import SWISS, game, games, played_games
from tests.support import PLYMILL


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    """One cache for all, so that the screening's search is made once."""
    return str(tmp_path_factory.mktemp("data"))


@pytest.fixture
def event(tmp_path, monkeypatch, data_dir):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLYMILL_SERVER", raising=False)
    (tmp_path / "open.pgn").write_text("".join(played_games(SWISS)))

    def invoke(*arguments):
        command = ["event", "open.pgn", "--data-dir", data_dir, "-j", "1", "--cpus", "none"]
        return CliRunner().invoke(app, [*command, *arguments], catch_exceptions=False)

    return invoke


def test_no_engine_needs_none(event):
    done = event("--no-engine", "--engine", "missing", "-f", "json")

    report = json.loads(done.stdout)
    assert (done.exit_code, report["search"], report["players"][0]["accuracy"]) == (0, None, None)
    assert "screening" not in report["players"][0]


def test_a_report_in_a_file_is_announced_with_the_state_of_the_data(event):
    done = event("--no-engine", "-o", "report.html")

    assert (done.stdout, done.stderr) == ("", "Wrote report.html. No errors and no warnings.\n")


def test_a_name_that_ends_in_trf_gets_a_trf(event, tmp_path):
    event("--no-engine", "-o", "rated.TRF")

    assert (tmp_path / "rated.TRF").read_text().startswith("012 Club Open\n")


@pytest.mark.parametrize("output", [("-o", "report.html"), (), ("-f", "json")])
def test_the_standings_are_out_before_the_search_ends(event, tmp_path, monkeypatch, output):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(LocalBackend, "review", interrupted)

    done = event(*output)

    assert "-0.3" in ((tmp_path / output[1]).read_text() if "-o" in output else done.output)


def content_of(path):
    if path.suffix != ".zip":
        return path.read_text()
    with zipfile.ZipFile(path) as archive:
        return "".join(name + archive.read(name).decode() for name in archive.namelist())


@pytest.mark.parametrize("ending", ["html", "json", "csv", "txt", "zip"])
def test_screening_adds_a_private_file_and_changes_nothing_public(event, tmp_path, ending):
    public, private = tmp_path / f"report.{ending}", tmp_path / f"report.screening.{ending}"
    event("--depth", "2", "-o", public.name)
    unscreened = content_of(public)

    done = event("--screen", "--depth", "2", "-o", public.name)

    assert content_of(public) == unscreened
    assert "Ann" in content_of(private)
    assert S_IMODE(private.stat().st_mode) == 0o600
    assert "Ann" not in done.output


@pytest.mark.parametrize(("format", "ending"), [("table", "txt"), ("json", "json")])
def test_with_no_output_file_the_screening_is_on_neither_stream(event, tmp_path, format, ending):
    unscreened = event("--depth", "2", "-f", format)

    done = event("--screen", "--depth", "2", "-f", format)

    assert done.stdout == unscreened.stdout
    assert done.stderr.count("Ann") == unscreened.stderr.count("Ann")
    assert f"open.screening.{ending}" in done.stderr
    assert S_IMODE((tmp_path / f"open.screening.{ending}").stat().st_mode) == 0o600


def test_a_screening_in_the_folder_of_games_is_not_read_as_one_of_them(event, tmp_path):
    (tmp_path / "rounds").mkdir()
    (tmp_path / "rounds" / "4.pgn").write_text(game(4, "Ann", "Cat", "1-0", "1. e4 e5"))
    arguments = ["rounds", "--screen", "--depth", "2", "--screening-output"]

    first, second = (event(*arguments, "rounds/open.screening.txt") for _ in range(2))

    assert second.stdout == first.stdout


def test_a_screening_file_that_others_could_read_is_made_private(event, tmp_path):
    (private := tmp_path / "arbiter.json").write_text("x" * 100_000)
    private.chmod(0o666)

    event("--screen", "--depth", "2", "-f", "json", "--screening-output", private.name)

    assert S_IMODE(private.stat().st_mode) == 0o600
    assert json.loads(private.read_text()).keys() >= {"baseline", "rows"}


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("flag", ["-o", "--compare"])
def test_the_screening_is_not_written_over_a_report_under_another_name(event, link, flag):
    event("--no-engine", "-o", "report.json")
    link("report.json", "other.json")

    with pytest.raises(PlymillError, match="a file each"):
        event("--screen", flag, "report.json", "--screening-output", "other.json")


@pytest.mark.parametrize("name", ["log.txt", "/dev/stdout"])
def test_the_screening_does_not_follow_standard_output_into_a_file(event, tmp_path, name):
    command = [PLYMILL, "event", "open.pgn", "--screen", "--screening-output", name]

    with (tmp_path / "log.txt").open("w") as log:
        done = subprocess.run(command, env=environment(), stdout=log, stderr=subprocess.PIPE)

    assert (done.returncode, b"a file of its own" in done.stderr) == (2, True)


def test_a_servers_screening_is_kept_apart_too(event, tmp_path, real_cluster):
    done = event("--screen", "--depth", "2", "-f", "json", "--server", real_cluster.url)

    private = tmp_path / "open.screening.json"
    assert (done.exit_code, "screening" in done.stdout) == (0, False)
    assert S_IMODE(private.stat().st_mode) == 0o600
    event("--screen", "--depth", "2", "-f", "json", "--screening-output", "local.json")
    remote = re.sub(r'"\w{20}-\d+"', "null", private.read_text())
    assert json.loads(remote) == json.loads((tmp_path / "local.json").read_text())


def test_screening_takes_the_quick_preset(event, tmp_path):
    (tmp_path / "open.pgn").write_text(games("1 Ann Bob 1-0"))

    report = json.loads(event("--screen", "-f", "json").stdout)

    assert report["search"]["preset"] == "quick"


def test_the_screening_makes_its_own_search_beside_the_events(event, tmp_path):
    (tmp_path / "open.pgn").write_text(played_games("1 Ann Bob 1-0", plies=24)[0])
    event("--screen", "-f", "json", "--screening-output", "alone.json")

    report = json.loads(event("--screen", "--depth", "2", "-f", "json").stdout)

    screening = json.loads((tmp_path / "open.screening.json").read_text())
    assert (report["search"]["preset"], screening["baseline"]["kind"]) == ("depth-2", "fitted")
    assert screening == json.loads((tmp_path / "alone.json").read_text())


def test_a_bad_game_costs_the_exit_status_and_no_other_game(event, tmp_path):
    (tmp_path / "bad.pgn").write_text(game(4, "Ann", "Cat", "1-0", "1. e5"))

    done = event("bad.pgn", "--depth", "2", "-f", "json")

    assert (done.exit_code, json.loads(done.stdout)["search"]["done"]) == (1, 9)


def test_a_starter_is_filled_in_and_the_difference_is_told(event, tmp_path):
    event("--no-engine", "--starter", "fix.csv", "-o", "before.json")
    fix = tmp_path / "fix.csv"
    fix.write_bytes(fix.read_bytes().replace(b"Ann,,,,", b"Ann,,,,40"))

    done = event("--no-engine", "--overrides", "fix.csv", "--compare", "before.json")

    assert "- Ann: k 10 → 40; rating change -0.3 → -1.2\n" in done.stderr
    with pytest.raises(PlymillError, match="may hold corrections"):
        event("--no-engine", "--starter", "fix.csv")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--no-engine --screen", "--no-engine goes with"),
        ("--baseline b.json", "goes with --screen"),
        ("--update abc", "goes with --server"),
        ("-f zip", "needs a file"),
        ("-f table -o open.pgn", "also an input"),
        ("--screen -o a.html --screening-output a.html", "a file each"),
        ("--screen --screening-output -", "a file of its own"),
        ("--screen --screening-output /dev/null", "a file of its own"),
        ("--screen --screening-output open.pgn", "cannot be a .pgn file"),
        ("--screen -f json --screening-output a.jsn", "End its name in .txt, .json"),
        ("--screen -o a.trf", "A TRF cannot hold a screening"),
        ("-o a.ndjson", "End its name in .txt, .json, .csv, .html or .zip"),
        ("-f html -o a.zip", "cannot hold html"),
        ("--starter fix.xlsx", "End its name in .csv"),
        ("-o a.csv --starter a.csv", "a file each"),
        ("--overrides missing.csv", "No such file"),
        ("--compare open.pgn", "is not what"),
    ],
)
def test_what_cannot_work_is_refused_before_any_search(event, arguments, cause):
    with pytest.raises(PlymillError, match=cause):
        event("--engine", "missing", *arguments.split())
