import pytest

from tests.events.building import SWISS, by_name, game, games, report_of


def test_each_game_has_its_expected_score_and_change():
    ann = by_name(report_of(games(SWISS)))["Ann"]

    # Gaps of 600 (held to 400), 200 and 300.
    assert [(each.expected, each.rating_change) for each in ann.rounds] == [
        (0.92, 0.8),
        (0.76, -2.6),
        (0.85, 1.5),
    ]
    assert (ann.k, ann.rating_change, ann.new_rating) == (10, -0.3, 2400)
    assert ann.performance == 2033 + 273


@pytest.mark.parametrize(
    ("unplayed", "points"),
    [
        (game(4, "Ann", "Cat", "1-0", ""), 1),
        (game(4, "Ann", "Cat", "1-0", "1. e4"), 1),
        (game(4, "Ann", "Cat", "+-", ""), 1),
        (game(4, "Ann", "Cat", "0-0", ""), 0),
        (game(4, "Ann", "Cat", "1/2-0"), 0.5),
        (game(4, "Ann", "BYE", "1/2-0", ""), 0.5),
        (game(4, "", "Ann", "0-1", ""), 1),
        (game(4, "Ann", "Cat", "*"), 0),
    ],
)
def test_what_is_not_played_scores_but_is_no_game(unplayed, points):
    before, after = (by_name(report_of(games(SWISS) + more)) for more in ("", unplayed))

    assert after.keys() == before.keys()
    assert after["Ann"].points == before["Ann"].points + points
    for figure in ("games", "performance", "rating_change"):
        assert getattr(after["Ann"], figure) == getattr(before["Ann"], figure)


def test_a_draw_after_one_move_each_and_a_game_with_an_illegal_move_are_rated():
    pgn = game(1, "Ann", "Bob", "1/2-1/2") + game(2, "Bob", "Ann", "1-0", "1. e4 e4")

    assert by_name(report_of(pgn))["Ann"].rated_games == 2


def test_a_list_of_results_without_any_moves_is_taken_as_played():
    report = report_of(games("1 Ann Bob 1-0F"))

    assert by_name(report)["Ann"].rating_change == 2.4
    assert any("taken as played" in each for each in report.assumptions)


def test_an_unrated_player_changes_no_rating_and_earns_a_first_one():
    lines = [f"{round} New Cat {'1-0' if round < 3 else '1/2-1/2'}" for round in range(1, 6)]
    players = by_name(report_of(games("\n".join(lines))))

    assert players["Cat"].rating_change is None
    # A mean of 1943 with the two imaginary draws, and 4.5 of 7.
    assert players["New"].new_rating == 1943 + 102


def test_k_is_cut_so_that_k_times_the_games_stays_within_700():
    pgn = games("\n".join(f"{round} Cat Dan 1-0" for round in range(1, 19)))

    assert by_name(report_of(pgn, "player,k\nCat,40"))["Cat"].k == 38


def test_chess960_gives_a_performance_and_no_rating_change():
    start = "rbbnnkrq/pppppppp/8/8/8/8/PPPPPPPP/RBBNNKRQ w GAga - 0 1"
    ann = by_name(report_of(game(1, "Ann", "Bob", "1/2-1/2", FEN=start, Variant="Chess960")))["Ann"]

    assert (ann.performance, ann.rating_change) == (2200, None)


@pytest.mark.parametrize(("time_control", "change"), [("standard", 0.2), ("rapid", None)])
def test_the_time_control_decides_how_a_wide_gap_is_rated(time_control, change):
    pgn = game(1, "Star", "Eve", "1-0", WhiteElo=2700)

    assert by_name(report_of(pgn, time_control=time_control))["Star"].rating_change == change


def test_in_a_chess960_event_a_game_without_readable_moves_is_not_rated_either():
    start = {
        "Variant": "Chess960",
        "FEN": "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf - 0 1",
    }
    pgn = game(1, "Ann", "Bob", "1-0", **start) + game(1, "Cat", "Dan", "1-0", "1. e5", **start)

    report = report_of(pgn, "player,round,result,opponent\nAnn,2,win,Cat")

    assert [player.rating_change for player in report.players] == [None] * 4
