import pytest

from plymill.events.rules import parse_tiebreaks
from plymill.model.errors import InputError
from tests.events.building import SWISS, by_name, faults, game, games, report_of


def order(report):
    return [(player.rank, player.name) for player in report.players]


def tiebreaks(report, name):
    return list(by_name(report)[name].tiebreaks.values())


def test_a_swiss_is_ordered_by_buchholz_cut_1_then_buchholz_then_sonneborn_berger():
    report = report_of(games(SWISS))

    assert report.system == "swiss"
    assert [player.name for player in report.players] == ["Ann", "Bob", "Dan", "Eve", "Fay", "Cat"]
    # Ann beat Dan (1.5) and Eve (1), and drew with Bob (2.5).
    assert tiebreaks(report, "Ann") == [4.0, 5.0, 3.75]


def test_players_who_are_level_on_everything_share_a_place():
    report = report_of(games("1 Bob Ann 1/2-1/2\n2 Ann Cat 1-0\n3 Cat Bob 0-1"))

    assert report.system == "round-robin"
    assert order(report) == [(1, "Ann"), (1, "Bob"), (3, "Cat")]


def test_rounds_after_a_withdrawal_are_draws_for_opponents_and_the_first_to_be_cut():
    lines = (
        "1 Ann Dan 0-1\n1 Bob Cat 1-0\n2 Ann Bob 1-0\n2 Cat bye 1-0\n3 Cat Ann 0-1\n3 Bob bye 1-0"
    )
    report = report_of(games(lines), system="swiss")

    # Dan has 1 point, and counts as 2; Bob has 2, and Cat 1.
    assert tiebreaks(report, "Ann") == [4.0, 5.0, 3.0]
    # Ann's 2, and twice his own 1.
    assert tiebreaks(report, "Dan") == [3.0, 4.0, 2.0]
    # His bye is worth half the rounds, 1.5, not his own 2. The pairing gave it, so Cat's 1 is cut.
    assert tiebreaks(report, "Bob") == [3.5, 4.5, 2.5]


def test_a_requested_bye_is_cut_before_a_lower_opponent_and_counts_as_scored_for_others():
    lines = (
        "1 Ann bye 0-1\n1 Bob Cat 1-0\n2 Ann Cat 1-0\n2 Bob bye 1-0\n3 Bob Ann 0-1\n3 Cat bye 1-0"
    )
    report = report_of(games(lines), system="swiss")

    assert tiebreaks(report, "Ann")[:2] == [3.0, 4.5]
    assert tiebreaks(report, "Cat")[1] == 2 + 2 + 1


def test_a_forfeit_is_a_dummy_in_a_swiss_and_a_game_in_a_round_robin():
    pgn = games("1 Ann Bob 1-0F\n2 Bob Cat 1-0\n3 Cat Ann 1-0\n4 Bob Dan 1-0")

    assert tiebreaks(report_of(pgn, tiebreaks="sb", system="swiss"), "Ann") == [1.0]
    assert tiebreaks(report_of(pgn, tiebreaks="sb", system="round-robin"), "Ann") == [2.0]


def test_wins_count_byes_and_forfeits_where_games_won_do_not():
    pgn = games("1 Ann Bob 1-0F\n2 Ann bye 1-0\n3 Ann Cat 1-0")

    assert tiebreaks(report_of(pgn, tiebreaks="wins, games-won", system="swiss"), "Ann") == [3, 1]


def test_direct_encounter_is_applied_again_to_those_who_stay_level():
    among = (
        "1 Ann Bob 0-1\n1 Cat Dan 0-1\n2 Ann Cat 1-0\n2 Bob Dan 1-0\n3 Ann Dan 1-0\n3 Bob Cat 0-1"
    )
    levelling = "4 Cat bye 1-0\n4 Dan bye 1-0"
    report = report_of(games(f"{among}\n{levelling}"), tiebreaks="de")

    assert {player.points for player in report.players} == {2}
    assert order(report) == [(1, "Bob"), (2, "Ann"), (3, "Dan"), (4, "Cat")]


@pytest.mark.parametrize(
    ("second_round", "ranks"),
    [
        ("2 Cat Ann 1-0\n2 Bob bye 1-0\n3 Ann bye 1-0\n3 Bob bye 1-0\n4 Ann bye 1-0", [1, 2, 2]),
        ("2 Ann bye 1-0\n2 Bob bye 1-0", [1, 1, 1]),
    ],
    ids=["beyond reach", "within reach"],
)
def test_direct_encounter_without_all_games_places_only_one_who_cannot_be_caught(
    second_round, ranks
):
    report = report_of(games(f"1 Cat Bob 1-0\n{second_round}"), tiebreaks="de", system="swiss")

    assert [player.rank for player in report.players] == ranks
    assert ranks[1] == 1 or report.players[0].name == "Cat"


def test_an_unknown_tiebreak_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r'"median" is no tie-break.*buchholz-cut-1'):
        parse_tiebreaks("BH, median")


def match(round, home, away, results):
    return "".join(
        game(
            f"{round}.1",
            f"{home} {board}",
            f"{away} {board}",
            result,
            Board=board,
            WhiteTeam=home,
            BlackTeam=away,
        )
        for board, result in enumerate(results.split(), 1)
    )


LEAGUE = (
    match(1, "North", "South", "1-0 1-0")
    + match(2, "South", "East", "1-0 1/2-1/2")
    + match(3, "East", "North", "1-0 0-1")
)


def test_teams_are_ordered_by_match_points():
    table = [(each.name, each.match_points, each.game_points) for each in report_of(LEAGUE).teams]

    assert table == [("North", 3, 3), ("South", 2, 1.5), ("East", 1, 1.5)]


def test_a_short_match_is_an_error_until_its_board_is_given():
    pgn = LEAGUE + match(4, "South", "North", "0-1 0-1") + match(5, "East", "South", "0-1")
    assert [each.players for each in faults(report_of(pgn), "missing_board")] == [("East", "South")]

    report = report_of(pgn, "player,round,result\nEast 2,5,forfeit win\nEast,1,half bye")

    east = next(team for team in report.teams if team.name == "East")
    assert not faults(report, "missing_board")
    assert (east.match_points, east.game_points, east.drawn) == (3, 3.5, 2)
    assert "match_points" in east.overridden


def test_federations_in_an_open_make_no_teams():
    pairs = [
        ("Ann", "IND", "Bob", "SUI"),
        ("Cat", "IND", "Dan", "GER"),
        ("Eve", "SUI", "Fay", "SUI"),
    ]
    pgn = "".join(
        game(1, w, b, "1-0", WhiteTeam=ours, BlackTeam=theirs) for w, ours, b, theirs in pairs
    )

    assert report_of(pgn).teams == ()


def test_federations_in_a_knock_out_make_no_teams():
    pgn = game("1.1", "Ann", "Bob", "1-0", WhiteTeam="IND", BlackTeam="SUI")
    pgn += game("1.2", "Bob", "Ann", "1-0", "1. d4 d5", WhiteTeam="SUI", BlackTeam="IND")

    assert report_of(pgn).teams == ()


def test_swapped_team_tags_are_put_right_and_listed():
    pgn = LEAGUE + match(4, "South", "North", "0-1 0-1")
    board = game(5, "North 1", "East 1", "1-0", WhiteTeam="North", BlackTeam="East")
    right = game(5, "East 2", "North 2", "0-1", WhiteTeam="East", BlackTeam="North")
    swapped = game(5, "East 2", "North 2", "0-1", WhiteTeam="North", BlackTeam="East")

    report = report_of(pgn + board + swapped)

    assert report.teams == report_of(pgn + board + right).teams
    assert len(faults(report, "conflicting_teams")) == 2


@pytest.mark.parametrize(("ruling", "points"), [("", 3), ("half bye", 2)])
def test_byes_for_all_its_players_are_a_teams_bye_unless_overruled(ruling, points):
    byes = "".join(game(1, f"East {board}", "bye", "1-0", "", WhiteTeam="East") for board in (1, 2))

    report = report_of(LEAGUE + byes, f"player,round,result\nEast,1,{ruling}")

    assert {team.name: team.match_points for team in report.teams}["East"] == points


def test_tie_breaks_that_do_not_apply_to_teams_are_said_not_to():
    _, players, teams, *_ = report_of(LEAGUE, tiebreaks="DE").assumptions

    assert ("default" in players, "none of the given" in teams) == (False, True)


def test_a_match_that_a_league_lacks_is_an_error():
    pairs = [(1, "North", "South"), (1, "East", "West"), (2, "North", "East"), (2, "South", "West")]
    pgn = "".join(match(*each, "1-0 0-1") for each in [*pairs, (3, "North", "West")])

    assert [each.players for each in faults(report_of(pgn), "missing_game")] == [("South", "East")]
