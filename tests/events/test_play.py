from plymill.events.play import Play
from plymill.record import Phases, Side
from tests.events.building import by_name, faults, game, played_games, report_of
from tests.support import OPERA


def play(white, black, **more):
    sides = (
        Side(accuracy=each, acpl=100 - each, labels={"blunder": 1}, phases=Phases(opening=each))
        for each in (white, black)
    )
    return Play("done", None, None, *sides, **more)


def test_a_players_figures_are_means_over_the_games_that_were_theirs_and_were_played():
    pgn = "".join(played_games("1 Ann Bob 1-0\n2 Cat Ann 1-0\n3 Ann Dan 1/2-0\n4 Ann Eve 1-0"))
    pgn += game(5, "Ann", "Fay", "1-0", OPERA) + game(5, "Bob", "Cat", "1-0", OPERA)
    plays = {0: play(90, 50), 1: play(50, 80), 2: play(1, 1), 4: play(1, 1), 5: play(1, 1)}

    report = report_of(pgn, plays=plays)

    ann = by_name(report)["Ann"]
    assert (ann.analysed_games, ann.accuracy, ann.acpl) == (2, 85, 15)
    assert (ann.phases, ann.labels) == (Phases(opening=85), {"blunder": 2})
    assert (report.search.done, report.search.pending) == (4, 1)


def test_the_best_games_are_decisive_and_long():
    lines = "1 Ann Bob 1-0\n2 Ann Cat 1/2-1/2\n3 Ann Dan 0-1"
    pgn = "".join(played_games(lines, plies=50)) + game(4, "Ann", "Eve", "1-0")
    plays = {0: play(80, 70), 1: play(99, 99), 2: play(75, 90), 3: play(100, 100)}

    assert report_of(pgn, plays=plays).best_games == (2, 0)


def test_brilliant_moves_go_to_their_player_and_a_failed_search_is_a_fault():
    pgn = "".join(played_games("1 Ann Bob 1-0\n2 Ann Cat 1-0"))
    plays = {0: play(80, 70, brilliant=((4, False, "2...Qh4"),)), 1: Play("failed", "It hung.")}

    report = report_of(pgn, plays=plays)

    (move,) = report.brilliant_moves
    assert (move.move, move.player_id) == ("2...Qh4", by_name(report)["Bob"].id)
    assert [fault.game for fault in faults(report, "not_analysed")] == [1]
