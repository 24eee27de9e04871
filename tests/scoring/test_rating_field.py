"""An event's estimates, from made-up marks that scatter as the fit says real ones do."""

import random
from statistics import fmean

import chess

from ops.script import games_in
from plymill.model.choices import ModelName, RatingScale
from plymill.scoring.rating.constants import constants
from plymill.scoring.rating.estimate import Pool
from plymill.scoring.rating.field import estimate_field
from plymill.scoring.rating.marks import Mark, marks_of_record
from plymill.scoring.score import score_as_read
from tests.support import SHARED, needs_shared

FIDE = RatingScale.FIDE


def swiss(mean, prefix="", players=100, rounds=9):
    """Return the true ratings and the games of an open that pairs by score."""
    dice, fit = random.Random(mean), constants()
    own = fit.scales[FIDE]
    ratings = {f"{prefix}{number}": dice.gauss(mean, 180) for number in range(players)}
    points, games = dict.fromkeys(ratings, 0), []
    for _ in range(rounds):
        order = sorted(ratings, key=lambda name: (points[name], dice.random()))
        for white, black in zip(order[::2], order[1::2], strict=True):
            level = dice.gauss(own.curve.mark_at((ratings[white] + ratings[black]) / 2), own.noise)
            gap = dice.gauss(ratings[white] - ratings[black], fit.gap.noise)
            points[white if gap > 0 else black] += 1
            games.append((white, black, Mark(FIDE, round(level), round(gap))))
    return ratings, games


def alone(name, games):
    pool = Pool()
    for white, black, mark in games:
        if name in (white, black):
            pool.add(mark if name == white else mark.reversed())
    return pool.estimate()


def test_a_field_places_its_players_better_than_their_own_games_do():
    ratings, games = swiss(2000)

    found = estimate_field(games)

    together = fmean(abs(found[name].value - rating) for name, rating in ratings.items())
    apart = fmean(abs(alone(name, games).value - rating) for name, rating in ratings.items())
    assert together < 0.9 * apart
    assert abs(fmean(found[name].value - rating for name, rating in ratings.items())) < 40
    assert (
        fmean(found[name].low <= each <= found[name].high for name, each in ratings.items()) > 0.8
    )


@needs_shared
def test_a_broadcasts_own_evaluations_give_its_fields_mean_rating():
    games = list(games_in([SHARED / "data/events/broadcast-grand-swiss-2025.pgn"]))[2::7]
    marks = [marks_of_record(score_as_read(game, 0, ModelName.LICHESS)) for game in games]

    levels = [each[chess.WHITE][0].level for each in marks if chess.WHITE in each]
    found = constants().scales[FIDE].curve.rating_at(fmean(levels))

    assert abs(found - fmean(int(game.tags["WhiteElo"]) for game in games)) < 70


def test_sections_that_never_meet_do_not_move_each_other_and_order_does_not_matter():
    (_, masters), (_, amateurs) = swiss(2400, "M", 20), swiss(1600, "A", 20)

    together = estimate_field(reversed(masters + amateurs))

    assert together == estimate_field(masters) | estimate_field(amateurs)


def test_the_same_games_count_for_more_against_an_opponent_who_beats_others():
    even, won = Mark(FIDE, 2000), Mark(FIDE, 2000, gap=400)
    games = [("Ann", "Strong", even), ("Bob", "Weak", even), ("Strong", "Weak", won)] * 4

    found = estimate_field(games)

    assert found["Strong"].value > found["Ann"].value > found["Bob"].value > found["Weak"].value
