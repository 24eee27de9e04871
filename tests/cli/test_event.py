import json

import pytest
from typer.testing import CliRunner

from plymill.errors import PlymillError
from plymill_cli.event import local as event_local
from plymill_cli.main import app
from tests.events.building import SWISS, game, games, played_games


@pytest.fixture
def event(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLYMILL_SERVER", raising=False)
    (tmp_path / "open.pgn").write_text("".join(played_games(SWISS)))

    def invoke(*arguments):
        command = ["event", "open.pgn", "--data-dir", "data", "-j", "1", "--cpus", "none"]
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


@pytest.mark.parametrize("output", [("-o", "report.html"), (), ("-f", "json")])
def test_the_standings_are_out_before_the_search_ends(event, tmp_path, monkeypatch, output):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(event_local, "_search", interrupted)

    done = event(*output)

    assert "-0.3" in ((tmp_path / output[1]).read_text() if "-o" in output else done.output)


def test_the_screening_goes_into_a_file_of_its_own(event, tmp_path):
    event("--screen", "--depth", "2", "-o", "report.html")

    public = (tmp_path / "report.html").read_text()
    assert "Quality of play" in public
    assert "screen" not in public.lower().partition("</style>")[2]
    assert "screening" in (tmp_path / "report.screening.html").read_text()


def test_in_a_terminal_the_screening_stays_off_standard_output(event):
    done = event("--screen", "--depth", "2")

    assert done.stdout.count("\nStandings\n") == done.stdout.count("\nQuality of play\n") == 1
    assert "screening" in done.stderr
    assert "screening" not in done.stdout


def test_screening_takes_the_quick_preset(event, tmp_path):
    (tmp_path / "open.pgn").write_text(games("1 Ann Bob 1-0"))

    report = json.loads(event("--screen", "-f", "json").stdout)

    assert (report["search"]["preset"], report["players"][0]["screening"]) == ("quick", None)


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
        ("--baseline b.json", "go with --screen"),
        ("--update abc", "goes with --server"),
        ("-f zip", "needs a file"),
        ("-o open.pgn", "also an input"),
        ("--screen -o a.html --screening-output a.html", "a file each"),
        ("--overrides missing.csv", "No such file"),
        ("--compare open.pgn", "is not what"),
    ],
)
def test_what_cannot_work_is_refused_before_any_search(event, arguments, cause):
    with pytest.raises(PlymillError, match=cause):
        event("--engine", "missing", *arguments.split())
