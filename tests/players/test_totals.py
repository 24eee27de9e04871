import chess

from plymill.model.choices import Format, ModelName
from plymill.model.record import Phases, Record, Report, Side
from plymill.players.totals import Players, Totals, add_game
from plymill.scoring.rating.constants import constants
from tests.render.reports import written
from tests.scoring.rated_play import evaluated, record_of


def pooled(*records):
    totals = Totals()
    for record in records:
        add_game(record, {chess.WHITE: totals})
    return totals.estimated_rating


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
    record = record_of(evaluated())

    assert width(pooled(record)) > width(pooled(*[record] * 9)) + 200
    assert width(constants().pool.estimate(1700, games=10**6)) > 300


def test_many_games_reach_further_than_one_towards_either_end():
    weak, strong = record_of(evaluated(130, 130)), record_of(evaluated(3, 3))

    assert pooled(*[weak] * 10).value < min(800, weak.white.estimated_rating.value)
    assert pooled(*[strong] * 10).value > max(2600, strong.white.estimated_rating.value)


def test_a_pool_depends_on_neither_the_order_nor_the_model():
    games = [evaluated(loss, loss) for loss in (10, 35, 80)]

    by_lichess = [record_of(game, ModelName.LICHESS) for game in reversed(games)]

    assert pooled(*map(record_of, games)) == pooled(*by_lichess) is not None


def test_a_weaker_opponent_hardly_moves_a_pool():
    even, uneven = (pooled(*[record_of(evaluated(15, loss))] * 9) for loss in (15, 25))
    worse = pooled(*[record_of(evaluated(25, 25))] * 9)

    assert 3 * abs(uneven.value - even.value) < even.value - worse.value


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

    assert games.split()[-2:] == [
        str(side.estimated_rating.value) for side in (records[1].white, records[1].black)
    ]
    assert [line.split() for line in ratings.splitlines()[2:-1]] == [
        ["Ann", "2", str(ann.value), f"{ann.low}-{ann.high}"]
    ]
    assert "Lichess" in ratings
