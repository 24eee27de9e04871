from pathlib import Path

import pytest

from plymill.model.choices import Format
from plymill.model.errors import InputError, SetupError
from plymill_cli.output import check_output, choose_format, write_reports
from tests.reading.reading import pgn
from tests.render.reports import FOOLS_MATE, scored
from tests.support import run


@pytest.mark.parametrize(
    ("given", "output", "chosen"),
    [
        (None, None, Format.TABLE),
        (None, Path("a.CSV"), Format.CSV),
        (None, Path("a.jsonl"), Format.NDJSON),
        (None, Path("a.txt"), Format.TABLE),
        (None, Path("results"), Format.TABLE),
        (None, Path("/dev/stdout"), Format.TABLE),
        (Format.CSV, Path("a.tsv"), Format.CSV),
        (Format.PGN, Path("a.csv"), Format.PGN),
    ],
)
def test_the_format_is_the_one_given_or_else_the_outputs(given, output, chosen):
    assert choose_format(given, output) == chosen


@pytest.mark.parametrize(
    ("text", "status"),
    [(FOOLS_MATE + pgn(""), 0), (FOOLS_MATE + pgn("1. e5"), 1), (pgn("1. e5"), 2)],
)
def test_the_exit_status_says_how_much_was_done(text, status):
    assert write_reports(scored(text), Format.NDJSON, None) == status


@pytest.mark.parametrize(
    ("format", "per_move", "is_named"),
    [
        (Format.PGN, False, True),
        (Format.CSV, True, True),
        (Format.CSV, False, False),
        (Format.TABLE, False, False),
    ],
)
def test_a_bad_game_is_named_where_the_format_would_hide_it(capsys, format, per_move, is_named):
    write_reports(scored(FOOLS_MATE + pgn("1. e9")), format, None, per_move=per_move)

    message = 'Game 2 (Ann - Bob) rejected, line 16: "1. e9" cannot be read as a move.\n'
    assert capsys.readouterr().err == message * is_named


def test_each_game_is_in_the_file_before_the_next_is_asked_for(tmp_path):
    output, lines_seen = tmp_path / "out.ndjson", []

    def reports():
        for report in scored(FOOLS_MATE * 2):
            yield report
            lines_seen.append(output.read_text().count("\n"))

    write_reports(reports(), Format.NDJSON, output)

    assert lines_seen == [1, 2]


def test_a_refused_input_leaves_the_output_as_it_was(tmp_path):
    (output := tmp_path / "out.csv").write_text("precious")

    def reports():
        yield from scored("<html>")

    with pytest.raises(InputError):
        write_reports(reports(), Format.CSV, output)
    assert output.read_text() == "precious"


def test_an_input_is_never_the_output_under_any_name(tmp_path):
    (games := tmp_path / "games.pgn").write_text(pgn())
    (link := tmp_path / "link.csv").symlink_to(games)
    (earlier := tmp_path / "earlier.csv").write_text("")

    for files, output in ([games], games), ([games], link), ([tmp_path], games):
        with pytest.raises(InputError, match="also an input"):
            check_output(output, files)
    check_output(earlier, [tmp_path])


def test_an_output_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"Cannot write to .*out\.csv: No such file"):
        write_reports(scored(FOOLS_MATE), Format.CSV, tmp_path / "absent" / "out.csv")


@pytest.mark.parametrize(
    ("command", "name", "cure"),
    [("event", "r.PDF", ".html"), ("analyse", "r.xlsx", ".csv"), ("check", "r.ods", ".csv")],
)
def test_text_is_not_written_under_the_name_of_another_format(tmp_path, command, name, cure):
    done = run(command, "-", "-o", tmp_path / name, stdin="1. e4 *")

    assert (done.returncode, cure in done.stderr) == (2, True)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("name", ["out.ndjson.gz", "out.zip"])
def test_an_output_that_would_not_be_packed_as_its_name_says_is_refused(name):
    with pytest.raises(InputError, match="the program that packs"):
        choose_format(Format.NDJSON, Path(name))


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("analyse", "out.jsn"),
        ("score", "out.tsv"),
        ("check", "out.md"),
        ("up", "out.jsn"),
        ("event", "out.pgn"),
        ("position", "out.csv"),
        ("baseline", "out.csv"),
    ],
)
def test_an_ending_that_names_no_format_of_the_commands_is_refused_first(tmp_path, command, name):
    done = run(command, "-", "-o", tmp_path / name, stdin="", engine="none", data_dir=tmp_path)

    assert done.returncode == 2
    assert ".json" in done.stderr.partition("End its name in")[2]
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("given", "name", "is_told"),
    [
        (Format.PGN, "a.csv", True),
        (Format.CSV, "a.csv", False),
        (Format.CSV, "a.txt", False),
        (Format.CSV, "a.dat", False),
        (Format.NDJSON, "a.json", False),
    ],
)
def test_a_format_against_the_ending_counts_and_is_pointed_out(capsys, given, name, is_told):
    assert choose_format(given, Path(name)) == given
    assert ("Despite its ending" in capsys.readouterr().err) == is_told
