import csv
import io

import pytest

from plymill.model.choices import Format
from plymill.model.record import Record, Report
from tests.reading.reading import pgn
from tests.render.reports import FOOLS_MATE, scored, written
from tests.support import game_of


def rows(reports, **options):
    text = written(reports, Format.CSV, **options)
    assert text.startswith("\ufeffindex,")
    table = csv.DictReader(io.StringIO(text[1:], newline=""))
    return [{column: cell for column, cell in row.items() if cell} for row in table]


def test_each_side_has_a_row_even_in_a_rejected_game():
    reports = scored(FOOLS_MATE + pgn("1. e5"))

    white, black, rejected, _ = rows(reports)

    assert float(white.pop("accuracy")) == round(reports[0].record.white.accuracy, 4)
    assert white.pop("summary").startswith("Black won")
    assert white == {
        "index": "0",
        "event": "Open",
        "date": "2024.03.05",
        "round": "2",
        "status": "done",
        "side": "white",
        "player": "Ann",
        "rating": "1500",
        "opponent": "Bob",
        "points": "0",
        "acpl": "510.0",
        "inaccuracy": "1",
        "mistake": "0",
        "blunder": "1",
    }
    assert (black["player"], black["points"]) == ("Bob", "1")
    assert (rejected["status"], "illegal" in rejected["error"]) == ("rejected", True)


def test_each_move_has_a_row_of_plain_numbers():
    first, _, third, _ = rows(scored(FOOLS_MATE), per_move=True)

    assert (first["san"], first["cp"], first["best"], first["clock"]) == (
        "f3",
        "-60",
        "e4",
        "179.5",
    )
    assert (third["move"], third["mate"], third["label"]) == ("2", "-1", "blunder")
    assert third["motifs"] == "mateIn1"


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("\t +A1", "'+A1"),
        ("-2+3", "'-2+3"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("x;=1+1", "x;'=1+1"),
        ("x\r\n=1", "x  =1"),
        ('Duda, Jan-Krzysztof "é"', 'Duda, Jan-Krzysztof "é"'),
    ],
)
@pytest.mark.parametrize("per_move", [False, True])
def test_no_name_becomes_a_formula(name, cell, per_move):
    report = Report(Record.unscored(game_of("e4", White=name), 0, "pending"))

    assert rows([report], per_move=per_move)[0]["player"] == cell
