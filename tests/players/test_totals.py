import csv

import chess
import pytest

from plymill.model.choices import Format, ModelName, RatingScale
from plymill.model.record import Phases, Record, Report, Side
from plymill.players.totals import Players, Totals, add_game
from plymill.scoring.rating.estimate import Pool
from plymill.scoring.rating.marks import Mark
from tests.render.reports import written
from tests.scoring.rated_play import evaluated, record_of


def pooled(*records):
    totals = Totals()
    for record in records:
        add_game(record, {chess.WHITE: totals})
    return totals.estimated_rating


def of_marks(marks):
    pool = Pool()
    for mark in marks:
        pool.add(mark)
    return pool.estimate()


def width(estimate):
    return estimate.high - estimate.low


def test_each_game_weighs_the_same_and_a_missing_figure_is_left_out_of_its_mean():
    totals = Totals()
    totals.add(Side(accuracy=90, acpl=10, labels={"miss": 1}, phases=Phases(opening=80)), 1)
    totals.add(Side(accuracy=70, acpl=None, labels={"miss": 2}, phases=Phases(endgame=60)), 0.5)

    assert (totals.games, totals.points, totals.accuracy, totals.acpl) == (2, 1.5, 80, 10)
    assert (totals.phases, totals.labels) == (Phases(opening=80, endgame=60), {"miss": 3})


def test_games_without_enough_evaluated_moves_give_nothing():
    assert (
        pooled(record_of(evaluated(sans="e4 e5")), Record.unscored(evaluated(), 0, "failed"))
        is None
    )


def test_more_games_tighten_the_interval_but_never_to_nothing():
    one, nine, many = (
        of_marks([Mark(RatingScale.LICHESS, 1700)] * games) for games in (1, 9, 9999)
    )

    assert width(one) - 200 > width(nine) > width(many) > 200


def test_many_games_reach_further_than_one_towards_either_end():
    weak, strong = record_of(evaluated(130, 130)), record_of(evaluated(3, 3))

    assert pooled(*[weak] * 10).value < min(800, weak.white.estimated_rating.value)
    assert pooled(*[strong] * 10).value > strong.white.estimated_rating.value + 200


def test_a_pool_depends_on_neither_the_order_nor_the_model():
    games = [evaluated(loss, loss) for loss in (10, 35, 80)]

    by_lichess = [record_of(game, ModelName.LICHESS) for game in reversed(games)]

    assert pooled(*map(record_of, games)) == pooled(*by_lichess) is not None


def test_many_games_tell_a_player_from_weaker_opponents_and_one_hardly_does():
    even, uneven = Mark(RatingScale.LICHESS, 1800), Mark(RatingScale.LICHESS, 1800, gap=400)

    one, many = (of_marks([uneven] * n).value - of_marks([even] * n).value for n in (1, 200))

    assert one < 70
    assert many == pytest.approx(200, abs=10)


def test_a_pool_counts_only_the_games_on_its_commonest_scale():
    online, club = (record_of(evaluated(60, 60, Site=site)) for site in ("Chess.com", "Oslo NOR"))

    assert pooled(club, online, online) == pooled(online, online)
    assert (pooled(online).scale, pooled(club, online, club).scale) == ("chesscom", "fide")


def test_a_scale_that_was_asked_for_pools_games_from_anywhere():
    players = Players()
    for site in ("Chess.com", "Oslo NOR"):
        players.add(record_of(evaluated(White="Ann", Site=site).on_scale("lichess")))

    [ann] = players.estimates()

    assert (ann.games, ann.estimated_rating.scale) == (2, "lichess")


def test_players_are_pooled_by_name_over_both_colours_and_the_unnamed_are_not():
    players = Players()
    for white, black in (("Ann", "Bob"), ("Cy", "Ann"), ("?", "")):
        players.add(record_of(evaluated(White=white, Black=black)))

    found = players.estimates()

    assert found[0].name == "Ann"
    assert {each.name: each.games for each in found} == {"Ann": 2, "Bob": 1, "Cy": 1}


def test_a_table_shows_each_games_estimates_and_ends_with_the_pooled_ones():
    records = [record_of(evaluated(White="Ann", Black=name)) for name in ("Bob", "Cy")]
    ann = pooled(*records)

    games, _, ratings, _ = written(map(Report, records), Format.TABLE).split("\n\n")

    assert games.splitlines()[-1] == "Ratings are on Lichess's scale."
    assert games.splitlines()[-2].split()[-2:] == [
        str(side.estimated_rating.value) for side in (records[1].white, records[1].black)
    ]
    assert [line.split() for line in ratings.splitlines()[2:]] == [
        ["Ann", "2", str(ann.value), f"{ann.low}-{ann.high}", "Lichess"]
    ]


def test_every_format_names_the_scale():
    club, online = (Report(record_of(evaluated(Site=site))) for site in ("Oslo NOR", "Chess.com"))

    table = written([club, online, club], Format.TABLE)
    rows = csv.DictReader(written([club, online], Format.CSV).splitlines())

    assert "Ratings are on FIDE's scale, unless a row names another." in table
    assert table.count("ratings on Chess.com's scale") == 1
    assert [row["rating_scale"] for row in rows] == ["fide", "fide", "chesscom", "chesscom"]
    assert "FIDE" in written([club], Format.TABLE)
    assert "on FIDE\N{RIGHT SINGLE QUOTATION MARK}s scale" in written([club], Format.HTML)
