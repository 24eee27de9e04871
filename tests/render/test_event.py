import csv
import io
import json
import re
import zipfile
from html.parser import HTMLParser

import pytest
from rich.cells import cell_len

from plymill.events.choices import EventFormat, TableName
from plymill.model.errors import InputError
from plymill.render.event.formats import render_event
from tests.events.building import SWISS, game, games, report_of

HOSTILE = "=1+1</style><script>alert(1)</script>\x1b[2J"


def rows(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_terminal_gives_the_faults_first_and_stays_within_80_columns():
    pgn = games(SWISS) + game(4, "Wolfeschlegelsteinhausenbergerdorff, " * 2, "漢字" * 20, "*")
    text = render_event(report_of(pgn), EventFormat.TABLE).decode()

    assert text.index("provisional") < text.index("Faults in") < text.index("\nStandings")
    assert max(map(cell_len, text.splitlines())) <= 80


def test_every_table_is_in_the_zip_and_no_result_there_looks_like_a_date():
    packed = render_event(report_of(games(SWISS)), EventFormat.ZIP, list(TableName))

    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        tables = {name: rows(archive.read(f"{name}.csv")) for name in TableName}
    assert [row["rating_change"] for row in tables["rated-games"][:3]] == ["0.8", "-2.6", "1.5"]
    assert [tables["crosstable"][0][f"round_{round}"] for round in (1, 2, 3)] == [
        "3w1",
        "2b½",
        "4w1",
    ]
    assert (tables["games"][1]["white_points"], tables["games"][1]["black_points"]) == ("0", "1")
    assert not {"1-0", "0-1"} & {
        cell for table in tables.values() for row in table for cell in row.values()
    }


def test_a_round_robin_has_a_grid_of_everyone_against_everyone():
    report = report_of(games("1 Ann Bob 1-0\n2 Cat Ann 1/2-1/2\n3 Bob Cat 1-0F"))
    text = render_event(report, EventFormat.TABLE, [TableName.CROSSTABLE]).decode()

    grid = [line.split() for line in text.splitlines() if line.startswith("  ")]
    assert [row[1:] for row in grid] == [
        ["Ann", "\N{MULTIPLICATION SIGN}", "1", "½", "1.5"],
        ["Bob", "0", "\N{MULTIPLICATION SIGN}", "+", "1.0"],
        ["Cat", "½", "-", "\N{MULTIPLICATION SIGN}", "0.5"],
    ]


def test_overrides_are_marked_in_every_format():
    report = report_of(games(SWISS), "player,k\nAnn,40")

    assert "†-1.2" in render_event(report, EventFormat.TABLE).decode()
    assert "†</span>-1.2" in render_event(report, EventFormat.HTML).decode()
    assert rows(render_event(report, EventFormat.CSV))[0]["overridden"] == "rating_change"
    assert "k" in json.loads(render_event(report, EventFormat.JSON))["players"][0]["overridden"]


def test_a_strangers_text_stays_text():
    report = report_of(game(1, HOSTILE, "Ann", "1-0", Event=HOSTILE))
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)

    parser.feed(render_event(report, EventFormat.HTML).decode())

    assert "table" in tags
    assert "script" not in tags
    assert rows(render_event(report, EventFormat.CSV))[0]["name"].startswith("'=")
    assert all(b"\x1b" not in render_event(report, each) for each in EventFormat if each != "zip")


def test_a_csv_file_holds_one_table():
    with pytest.raises(InputError, match="zip"):
        render_event(report_of(games(SWISS)), EventFormat.CSV, [TableName.GAMES, TableName.PLAY])


@pytest.mark.parametrize(
    ("lines", "sentence", "sections"),
    [
        (SWISS, "No errors and no warnings.", ["standings", "crosstable"]),
        (
            SWISS.replace("Fay", "Zed"),
            "No errors and no warnings; 1 note.",
            ["standings", "faults"],
        ),
        (SWISS.replace("Ann Eve 1-0", "Ann Eve *"), "1 error and ", ["faults", "standings"]),
    ],
)
def test_a_sentence_says_if_the_data_is_sound_and_in_print_mere_notes_follow_the_standings(
    lines, sentence, sections
):
    report = report_of(games(lines))
    text, page = (render_event(report, EventFormat(each)).decode() for each in ("table", "html"))

    assert f"\nFaults in the data\n{sentence}" in text
    assert page.index(sentence) < page.index("<table")
    assert re.findall(r'<section id="(\w+)', page)[:2] == sections
