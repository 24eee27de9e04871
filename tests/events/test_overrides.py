import pytest

from plymill.events.corrections import starter
from plymill.events.overrides import COLUMNS, MAX_BYTES, Override, in_force, read_overrides
from plymill.model.errors import InputError, LimitError
from plymill.render.event.formats import write_overrides
from tests.events.building import SWISS, by_name, faults, game, games, report_of

CLEAN = 'player,rating,round,result\n"Müller, Jörg",2105,3,draw\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f'{",".join(COLUMNS)},club\n"Müller, Jörg",,,2105,,3,=,,,Bern'.encode(),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        "sep=;\nPlayer;Rating;Round;Result;\n;;;;\nMüller, Jörg ;2.105;3,0;0,5;\n".encode(),
        "Corrections\n\nresult\tround\tplayer\trating\n½\t3\tMüller, Jörg\t2105.0\n".encode(),
        'player, rating, round, result\n"Müller, Jörg", 2105, 3, DRAW'.encode(),
    ],
)
def test_overrides_read_alike_however_they_are_saved(saved):
    assert read_overrides(saved) == [Override("Müller, Jörg", rating=2105, round=3, result="draw")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("player,round,result\nAnn,1,Jan-00", r"line 2: the result \"Jan-00\".*into a date"),
        ("player,k\n\nAnn,fourty", "line 3: k must be a whole number"),
        ("player,rating\nAnn,2105.5", "rating must be"),
        ("player,raiting\nAnn,2000", 'a column "raiting"'),
        ("player,k\nLee, Ann,40", "more cells than columns"),
        ("player,k\n,40", "names no player"),
        ("player,result\nAnn,win", "needs its round"),
        ("Ann,40", "no header"),
        ("", "no header"),
        ("PK\x03\x04", "Save them as CSV"),
    ],
)
def test_bad_overrides_are_refused_with_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_overrides(text.encode())


def test_overrides_past_the_limit_are_refused():
    with pytest.raises(LimitError):
        read_overrides(b" " * (MAX_BYTES + 1))


def test_a_starter_changes_nothing_keeps_what_is_in_force_and_runs_no_formula():
    report = report_of(games(SWISS) + game(4, "=SUM(A1)", "Ann", "*"))
    given = [Override("=SUM(A1)", k=40)]
    text = write_overrides(starter(report, given))
    rows = read_overrides(text.encode())

    assert in_force(rows) == given
    assert write_overrides(starter(report, rows)) == text
    assert "'=SUM(A1),,,,,4,,Ann," in text
    assert "Bob,,,,,,,,Now rated 2200 with K 20" in text


def test_a_rating_is_marked_in_every_figure_that_it_affects_and_no_other():
    players = by_name(report_of(games(SWISS), "player,rating\nBob,2300"))

    assert {"rating", "rating_change"} <= set(players["Bob"].overridden)
    assert {"performance", "rating_change"} <= set(players["Ann"].overridden)
    assert "points" not in players["Ann"].overridden
    assert [each.rating_overridden for each in players["Ann"].rounds] == [False, True, False]
    assert players["Fay"].overridden == ()


def test_a_result_is_the_named_players_and_is_marked_in_opponents_tiebreaks():
    report = report_of(games(SWISS), "player,round,result\nDan,1,win")

    assert (report.games[0].result, report.games[0].overridden) == ("0-1", True)
    assert "tiebreaks" in by_name(report)["Cat"].overridden


def test_a_result_mends_a_missing_one():
    report = report_of(games("1 Ann Bob *"), "player,round,result\nBob,1,1-0")

    assert [fault.code for fault in report.faults] == ["override"]
    assert by_name(report)["Ann"].rating_change == 2.4


def test_byes_and_games_that_the_file_lacks_can_be_added():
    rows = "player,round,result,opponent\nCat,4,half bye\nDan,4,forfeit win,Eve\nFay,9,full bye"
    report = report_of(games(f"{SWISS}4 Ann Fay 1-0"), rows)

    players = by_name(report)
    assert [(players[name].points, players[name].games) for name in ("Cat", "Dan")] == [
        (1, 3),
        (2.5, 3),
    ]
    # The bye that is asked for in advance waits for its round.
    assert (players["Fay"].points, report.rounds) == (1, (1, 2, 3, 4))


@pytest.mark.parametrize("row", ["Zed,,win,1", "Ann,,half bye,1", "Ann,,win,7", "Zed,40,,"])
def test_an_override_that_fits_nothing_is_an_error_and_changes_nothing(row):
    report = report_of(games(SWISS), f"player,k,result,round\n{row}")

    assert [fault.severity for fault in faults(report, "unused_override")] == ["error"]
    assert report.players == report_of(games(SWISS)).players


def test_a_void_game_makes_room_for_a_bye():
    report = report_of(games(SWISS), "player,round,result\nAnn,1,void\nAnn,1,half bye")

    assert (by_name(report)["Ann"].points, faults(report, "unused_override")) == (2, [])


@pytest.mark.parametrize("fide_id", [123, None])
def test_a_name_that_is_edited_in_place_gets_a_warning_and_an_untouched_starter_none(fide_id):
    pgn = game(1, "Bok,  Benjamn", "Ann", "1-0", WhiteFideId=fide_id)
    text = write_overrides(starter(report_of(pgn)))

    (warning,) = faults(report_of(pgn, text.replace("Benjamn", "Benjamin")), "unused_override")

    assert (warning.severity, "new_name" in warning.message) == ("warning", True)
    assert report_of(pgn, text) == report_of(pgn)


@pytest.mark.parametrize(
    ("name", "is_close"),
    [("Benjamin Bok", True), ("benjamin bock", True), ("Bok", True), ("Zed", False)],
)
def test_an_unknown_name_gets_the_closest(name, is_close):
    report = report_of(game(1, "Bok, Benjamin", "Ann", "1-0"), f"player,k\n{name},40")

    (error,) = faults(report, "unused_override")
    assert ('Did you mean "Bok, Benjamin"?' in error.message) == is_close
