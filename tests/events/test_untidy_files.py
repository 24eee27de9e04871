"""Files as they are an hour before the prize-giving."""

import unicodedata

import pytest

from plymill.model.errors import InputError
from tests.events.building import SWISS, by_name, faults, game, games, report_of

ALL_PLAY_ALL = """
1 Ann Bob 1-0
1 Cat Dan 1-0
2 Ann Cat 1-0
2 Bob Dan 0-1
3 Dan Ann 0-1
3 Bob Cat 1-0
"""


def bare(lines):
    return "".join(game(*row.split(), moves="") for row in lines.strip().splitlines())


def kinds(report):
    return [each.kind for each in report.games]


@pytest.mark.parametrize("event", [ALL_PLAY_ALL, SWISS], ids=["round robin", "Swiss"])
@pytest.mark.parametrize(("ruling", "errors"), [("", 1), ("void", 0), ("win", 0)])
def test_a_rematch_of_players_who_are_not_level_is_an_error_until_it_is_ruled_on(
    event, ruling, errors
):
    pgn = games(f"{event}4 Ann Dan 1-0")

    report = report_of(pgn, f"player,round,result\nAnn,4,{ruling}")

    assert [(f.round, f.severity) for f in faults(report, "rematch")] == [(4, "error")] * errors


def test_a_second_cycle_and_a_pairing_after_a_forfeit_are_no_rematch():
    second_cycle = f"{ALL_PLAY_ALL}4 Bob Ann 1-0\n4 Dan Cat 1-0"
    after_forfeit = SWISS.replace("1 Ann Dan 1-0", "1 Ann Dan 1-0F") + "4 Dan Ann 1-0"

    assert faults(report_of(games(second_cycle)), "rematch") == []
    assert faults(report_of(games(after_forfeit)), "rematch") == []


def test_a_round_that_is_partly_here_is_one_error_and_no_withdrawals():
    (fault,) = report_of(games(f"{SWISS}4 Ann Cat 1-0")).faults

    assert (fault.code, fault.severity, fault.round) == ("partial_round", "error", 4)


def test_a_round_robin_with_a_withdrawal_is_still_one():
    rows = [row for row in ALL_PLAY_ALL.splitlines() if "Dan" not in row or row[0] == "1"]

    report = report_of(games("\n".join(rows)))

    assert report.system == "round-robin"
    assert [(fault.code, fault.players) for fault in report.faults] == [("withdrawal", ("Dan",))]


def test_results_beside_the_top_boards_moves_are_played_games():
    top, *rest = ALL_PLAY_ALL.strip().splitlines()
    pgn = games(top) + bare("\n".join(rest)) + game(4, "Eve", "Fay", "+/-", "")
    pgn += game(5, "Fay", "Eve", "1-0", "1. e4")

    report = report_of(pgn)

    assert kinds(report) == ["played"] * 6 + ["forfeit"] * 2
    assert "5 games" in faults(report, "many_without_moves")[0].message


def test_one_players_forfeits_are_not_taken_for_a_list_of_results():
    rows = [row + "F" * ("Dan" in row) for row in ALL_PLAY_ALL.strip().splitlines()]
    again = [f"{int(row[0]) + 3}{row[1:]}" for row in rows]

    report = report_of(games("\n".join(rows + again)))

    assert kinds(report).count("forfeit") == 6
    assert "taken as forfeits" in faults(report, "many_without_moves")[0].message


def test_a_forfeit_stays_one_when_a_list_of_all_results_comes_too():
    pgn = games(SWISS.replace("1 Ann Dan 1-0", "1 Ann Dan 1-0F"))

    assert sorted(kinds(report_of(pgn + bare(SWISS)))) == [
        "forfeit",
        *["played"] * 8,
        *["void"] * 9,
    ]


def test_an_unfinished_game_takes_its_result_from_the_list():
    report = report_of(games(SWISS.replace("1-0", "*")) + bare(SWISS))

    assert report.players == report_of(games(SWISS)).players


def test_a_play_off_of_several_games_is_told_by_its_date_and_struck_out_by_one_row():
    rows = ALL_PLAY_ALL.strip().splitlines()
    event = "".join(game(*row.split(), Date="2026.05.01") for row in rows)
    pgn = event + game("1.1", "Ann", "Dan", "0-1", "1. d4 d5", Date="2026.05.02")
    pgn += game("1.2", "Dan", "Ann", "1-0", "1. c4 c5", Date="2026.05.02")

    struck = report_of(pgn, "player,round,result,opponent\nAnn,1,void,Dan")

    assert [fault.game for fault in faults(report_of(pgn), "rematch")] == [6, 7]
    assert {fault.code for fault in struck.faults} == {"override"}
    assert by_name(struck)["Dan"].points == by_name(report_of(event))["Dan"].points


def test_a_swiss_of_double_rounds_is_no_round_robin():
    rows = [
        row.split() for row in f"{SWISS}4 Ann Cat 1-0\n4 Bob Fay 1-0\n4 Dan Eve 1-0".split("\n")
    ]
    pgn = "".join(
        game(2 * int(round) - 1, white, black, result) + game(2 * int(round), black, white, result)
        for round, white, black, result in filter(None, rows)
    )

    assert report_of(pgn).system == "swiss"


@pytest.mark.parametrize("copy", [bare(SWISS), bare(SWISS.replace("1-0", "*"))], ids=["same", "*"])
def test_a_list_of_results_does_not_displace_the_games(copy):
    alone = report_of(games(SWISS))

    report = report_of(games(SWISS) + copy)

    assert report.players == alone.players
    assert {(fault.code, fault.severity) for fault in report.faults} == {("duplicate", "note")}


@pytest.mark.parametrize(("month", "rating"), [("04", 2000), ("05", 2050)])
def test_the_rating_of_the_first_month_counts_and_within_it_the_commonest(month, rating):
    pgn = game(1, "Uma", "Ann", "1-0", WhiteElo=2000, Date=f"2026.{month}.01")
    for round, opponent in (2, "Bob"), (3, "Cat"):
        pgn += game(round, "Uma", opponent, "1-0", WhiteElo=2050, Date="2026.05.02")

    assert by_name(report_of(pgn))["Uma"].rating == rating


def test_a_bye_in_advance_needs_a_known_player():
    report = report_of(games(SWISS), "player,round,result\nAnn,9,half bye\nNobody,9,half bye")

    assert [fault.players for fault in faults(report, "unused_override")] == [("Nobody",)]


def test_a_result_one_column_too_far_is_refused():
    with pytest.raises(InputError, match=r"line 2: .draw. is a result"):
        report_of(games(SWISS), "player,round,result,opponent\nAnn,2,,draw")


def test_a_name_fits_however_its_accents_are_stored():
    overrides = unicodedata.normalize("NFD", "player,rating\nJörg,2105")

    assert by_name(report_of(game(1, "Jörg", "Ann", "1-0"), overrides))["Jörg"].rating == 2105
