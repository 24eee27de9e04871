import io
from dataclasses import replace

import pytest

from plymill.events.choices import TableName
from plymill.events.play import Play, as_ruled, estimates_of
from plymill.model.choices import DEFAULT_MODEL, RatingScale
from plymill.model.evaluation import Provenance
from plymill.model.record import Phases, Side
from plymill.reading.limits import Limits
from plymill.reading.read import read_games
from plymill.render.event.tables import SHALLOW_SEARCH, cautions, table_of
from plymill.scoring.score import score
from tests.events.building import SIGNAL, by_name, faults, game, played_games, report_of
from tests.scoring.rated_play import evaluated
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


def test_the_table_of_play_goes_by_accuracy_and_those_with_few_games_come_last():
    pgn = "".join(played_games("1 Ann Bob 1-0\n2 Ann Bob 1-0\n3 Ann Bob 1-0\n4 Ann Cat 1-0"))
    plays = {0: play(70, 80), 1: play(70, 80), 2: play(70, 80), 3: play(70, 99)}

    sheet = table_of(report_of(pgn, plays=plays), TableName.PLAY)

    assert [row[1].text for row in sheet.rows] == ["Bob", "Ann", "Cat"]
    assert sheet.rows[1][0].text == "1"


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


def searched(pgn, depth=14):
    """The record of a game, with its own evaluations in place of a search's."""
    (read,) = read_games(io.BytesIO(pgn.encode()), Limits())
    analysis = replace(
        read.analysis,
        positions=tuple(replace(each, depth=depth) for each in read.analysis.positions),
        engine=Provenance("Stockfish", "net", f"depth-{depth}", 1, None, 1),
    )
    return score(read, analysis, 0, DEFAULT_MODEL)


@pytest.mark.parametrize("filed", ["*", "0-1"])
def test_a_last_king_move_is_judged_as_if_the_overridden_result_were_in_the_file(filed):
    wrong, right = (game(1, "Ann", "Bob", result, SIGNAL) for result in (filed, "1/2-1/2"))
    plays = {0: Play.of(searched(wrong))}

    mended = report_of(wrong, "player,round,result\nAnn,1,draw", plays=plays)
    sound = report_of(right, plays={0: Play.of(searched(right))})

    assert by_name(mended)["Ann"].acpl == by_name(sound)["Ann"].acpl < plays[0].white.acpl
    assert faults(mended, "result_signal")
    assert as_ruled(searched(wrong), mended.games[0]).tags["Result"] == "1/2-1/2"


@pytest.mark.parametrize(
    ("site", "asked", "scale"),
    [("?", None, "fide"), ("Chess.com", None, "chesscom"), ("?", RatingScale.LICHESS, "lichess")],
)
def test_an_events_estimates_are_on_fides_scale_unless_it_was_online(site, asked, scale):
    played = evaluated(Site=site)
    analysis = replace(played.analysis, engine=Provenance("Stockfish", "net", "quick", 1, None, 1))
    plays = {0: Play.of(score(played, analysis, 0, DEFAULT_MODEL))}
    report = report_of(game(1, "Ann", "Bob", "1-0", OPERA), plays=plays)

    found = estimates_of(report, plays, asked)

    assert [found[player.id].scale for player in report.players] == [scale, scale]


@pytest.mark.parametrize(("depth", "said"), [(4, [SHALLOW_SEARCH]), (14, [])])
def test_a_very_shallow_search_comes_with_a_caution(depth, said):
    pgn = game(1, "Ann", "Bob", "1-0", SIGNAL)

    assert cautions(report_of(pgn, plays={0: Play.of(searched(pgn, depth))})) == said
