import pytest

from plymill.render.event.trf import write_trf
from tests.events.building import SWISS, by_name, faults, game, played_games, report_of
from tests.events.crosstables import report_from, teams_trf

DRAW = "1/2-1/2"
SEMI_FINALS = """
1.1 Ann Dan 1-0
1.1 Bob Cat 1-0
1.2 Dan Ann 1/2-1/2
1.2 Cat Bob 0-1
"""
LEVEL_FINAL = f"{SEMI_FINALS}2.1 Ann Bob {DRAW}\n2.2 Bob Ann {DRAW}"
# Ann and Bob end level.
ROUND_ROBIN = """
1 Ann Dan 1-0
1 Bob Cat 1-0
2 Dan Cat 0-1
2 Ann Bob 1/2-1/2
3 Bob Dan 1-0
3 Cat Ann 0-1
"""
UNEQUAL_CLOCKS = "1. d4 {[%clk 0:05:00]} d5 {[%clk 0:04:00]}"


def games(lines):
    """Each has other moves, or a match's games would be copies of each other."""
    return "".join(played_games(lines))


def ranks(report):
    return {player.name: player.rank for player in report.players}


def errors(report):
    return [fault.code for fault in report.faults if fault.severity == "error"]


def test_a_knock_out_is_ranked_by_its_bracket_and_rates_each_game_by_its_time_control():
    tie_break = game("2.3", "Ann", "Bob", "1-0", "1. d4 d5", TimeControl="900+10")

    report = report_of(games(LEVEL_FINAL) + tie_break)

    assert (report.system, errors(report)) == ("knock-out", [])
    assert [each.name for each in report.bracket] == ["Semi-final", "Semi-final", "Final"]
    assert ranks(report) == {"Ann": 1, "Bob": 2, "Cat": 3, "Dan": 3}
    assert by_name(report)["Ann"].rated_games == 4


def test_a_loser_who_goes_on_in_a_knock_out_is_an_error():
    report = report_of(games(f"{SEMI_FINALS}2.1 Ann Cat 1-0\n2.2 Cat Ann 0-1"), system="knock-out")

    assert [set(each.players) for each in faults(report, "bracket")] == [{"Bob", "Cat"}]
    assert errors(report) == ["bracket"]


@pytest.mark.parametrize(
    "sign", [{"moves": UNEQUAL_CLOCKS}, {"moves": "1. d4 d5", "Event": "Club Open Armageddon"}]
)
@pytest.mark.parametrize(
    ("before", "round"),
    [(ROUND_ROBIN, "4"), (LEVEL_FINAL, "2.3")],
    ids=["play-off", "knock-out"],
)
def test_a_draw_wins_an_armageddon_game_for_black(before, round, sign):
    report = report_of(games(before) + game(round, "Ann", "Bob", DRAW, **sign))

    assert (ranks(report)["Bob"], ranks(report)["Ann"], errors(report)) == (1, 2, [])


def test_a_play_off_orders_the_leaders_and_gives_no_points():
    play_off = game("4", "Ann", "Bob", "0-1", "1. d4 d5", TimeControl="300+2")

    report = report_of(games(ROUND_ROBIN) + play_off)

    assert [(each.name, each.points) for each in report.players[:2]] == [("Bob", 2.5), ("Ann", 2.5)]
    assert errors(report) == []


def test_each_section_has_its_own_ranks():
    juniors = "".join(
        game(round, f"{white} Jr", f"{black} Jr", result, Event="Club Open Juniors")
        for round, white, black, result in map(str.split, ROUND_ROBIN.strip().splitlines())
    )

    report = report_of(games(SWISS) + juniors)

    assert [each.system for each in report.sections] == ["swiss", "round-robin"]
    assert len({each.section for each in report.players if each.rank == 1}) == 2
    assert errors(report) == []


def test_a_running_game_is_no_error_and_no_bye():
    running = game("3", "Cat", "Ann", "*", "1. d4 {[%clk 1:30:00]} d5 {[%clk 1:30:00]}")

    report = report_of(games(ROUND_ROBIN.replace("3 Cat Ann 0-1", "")) + running)

    assert (by_name(report)["Ann"].rounds[-1].kind, errors(report)) == ("running", [])


def test_a_board_without_clocks_is_running_only_in_a_round_that_is_relayed():
    pgn = games(ROUND_ROBIN.replace("3 Cat Ann 0-1", "3 Cat Ann *").replace("3 Bob Dan 1-0\n", ""))
    timed = game("3", "Bob", "Dan", "1-0", "1. d4 {[%clk 1:30:00]} d5 {[%clk 1:30:00]}")

    assert errors(report_of(pgn + timed)) == []
    assert errors(report_of(pgn + game("3", "Bob", "Dan", "1-0"))) == ["missing_result"]


def test_board_prizes_go_to_the_best_of_each_board():
    rounds = ["1-2:10 3-4:==", "1-3:10 2-4:==", "1-4:10 2-3:=1"]

    report = report_from(teams_trf(4, rounds))

    assert {each.board: each.name for each in report.players if each.board_rank == 1} == {
        1: "P1",
        2: "P4",
    }


def test_a_team_that_a_round_lacks_has_the_bye_unless_a_trf26_gives_it_none():
    trf16 = "092 Swiss\n" + teams_trf(5, ["1-2:1= 3-4:1=", "1-3:1= 2-5:1="])
    report = report_from(trf16)
    lines = write_trf(report).splitlines(keepends=True)
    trf26 = "".join(each for each in lines if not each.startswith("320"))

    def byes(report):
        return {team.name for team in report.teams for each in team.rounds if each.bye == "pairing"}

    assert (byes(report), byes(report_from(trf26, None))) == ({"T4", "T5"}, set())
