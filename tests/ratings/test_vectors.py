"""Every figure in the shared FIDE and Glicko vectors, but the standings."""

import json
from decimal import Decimal

import pytest

from plymill.ratings import fide
from plymill.ratings.bounds import Result
from plymill.ratings.elo import KChoice, rate_elo
from plymill.ratings.fide import TimeControl
from plymill.ratings.glicko import GlickoGame, rate_glicko, rate_glicko2
from tests.support import SHARED, needs_shared

pytestmark = needs_shared
RESULTS = {result.score: result for result in Result}


def vectors(name):
    found = json.loads((SHARED / "data" / "fide-vectors.json").read_text(encoding="utf-8"))[name]
    assert found
    return found


def games(pairs):
    return [(opponent, RESULTS[score]) for opponent, score in pairs]


def test_both_edges_of_every_row_give_its_expected_score():
    for row in vectors("difference_to_pd"):
        assert fide.score_for_gap(row["difference"]) == Decimal(row["higher"])
        assert fide.score_for_gap(-row["difference"]) == Decimal(row["lower"])


def test_every_share_of_the_points_gives_its_gap():
    for row in vectors("p_to_dp"):
        assert fide.gap_for_score(Decimal(row["p"])) == row["dp"]


def test_single_games_follow_each_lists_rules():
    for row in vectors("single_game"):
        played = games([(row["opponent"], row["score"])])
        report = rate_elo(row["rating"], played, KChoice(row["k"]), TimeControl(row["list"]))
        assert report.games[0].expected == (float(row["pd"]) if row["rated"] else None), row
        assert (report.unrounded_change, report.change) == (float(row["change"]), row["rounded"])


def test_halves_are_rounded_away_from_zero():
    for row in vectors("rounding"):
        assert fide.round_half_away(Decimal(row["change"])) == row["rounded"]


def test_k_follows_from_age_experience_and_peak():
    for row in vectors("k_factor"):
        facts = KChoice(None, row["highest_published"], row["games_so_far"], row["junior"])
        assert facts.for_rating(row["rating"]) == row["k"], row


def test_k_times_the_games_is_capped():
    for row in vectors("k_cap"):
        assert fide.capped_k(row["k"], row["games_in_period"]) == row["k_used"]


def test_events_change_ratings_as_fide_published():
    for row in vectors("event_change"):
        report = rate_elo(row["rating"], games(row["games"]), KChoice(row["k"]))
        assert report.unrounded_change == float(row["change"])
        assert report.new_rating == row.get("next_rating", report.new_rating)


def test_a_period_is_rounded_once_with_the_capped_k():
    for row in vectors("period_change"):
        played = [game for event in row["events"] for game in event["games"]]
        report = rate_elo(row["rating"], games(played), KChoice(row["listed_k"]))
        assert (report.k, report.unrounded_change) == (row["k_used"], float(row["change"]))
        assert report.new_rating == row["next_rating"]
        for event in row["events"]:
            changes = (fide.game_change(row["rating"], *game, report.k) for game in event["games"])
            assert sum(changes) == Decimal(event["change"])


def test_a_round_robin_changes_ratings_as_fide_published():
    for event in vectors("round_robin_change"):
        for player in event["players"]:
            others = [other["rating"] for other in event["players"] if other is not player]
            expected = sum(fide.expected_score(player["rating"], other) for other in others)
            assert event["k"] * (Decimal(player["points"]) - expected) == Decimal(player["change"])


def test_a_first_rating_counts_two_imaginary_draws():
    for row in vectors("initial_rating"):
        share, rest = divmod(row["opponent_rating_sum"], row["games"])
        opponents = [share + rest, *[share] * (row["games"] - 1)]
        assert fide.first_rating(opponents, row["points"]) == row["initial_rating"], row


def test_a_performance_is_the_mean_rating_plus_the_tables_gap():
    for row in vectors("performance"):
        assert fide.performance(row["opponents"], row["points"]) == row["performance"], row


@pytest.mark.parametrize("system", ["glicko", "glicko2"])
def test_glickmans_examples_come_out_within_their_tolerance(system):
    for row in vectors(system):
        played = [GlickoGame(g["rating"], g["rd"], RESULTS[g["score"]]) for g in row["games"]]
        if system == "glicko":
            report = rate_glicko(row["rating"], row["rd"], played)
        else:
            report = rate_glicko2(row["rating"], row["rd"], played, row["volatility"], row["tau"])
        for name, tolerance in row["tolerance"].items():
            assert abs(getattr(report, f"new_{name}") - row[f"new_{name}"]) <= tolerance
