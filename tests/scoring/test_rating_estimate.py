from dataclasses import replace

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ops.harness.games import random_games
from plymill.model.evaluation import Analysis, Centipawns, Evaluation, Mate, Provenance
from plymill.model.replay import boards_of
from plymill.scoring.rating.constants import HIGHEST, LOWEST, constants
from plymill.scoring.rating.traits import UNPOOLED_TRAITS, play_of
from tests.reading.reading import read
from tests.scoring.rated_play import evaluated, record_of
from tests.support import OPERA, SHARED, needs_shared

NEITHER = dict.fromkeys(chess.COLORS)


def estimates(game):
    record = record_of(game)
    return {chess.WHITE: record.white.estimated_rating, chess.BLACK: record.black.estimated_rating}


def play(game, color):
    return play_of(game, game.analysis, boards_of(game), color)


def with_positions(game, positions):
    return replace(game, analysis=Analysis(tuple(positions)))


@pytest.mark.parametrize(
    ("game", "code"),
    [
        (evaluated(depth=2), "shallow_search"),
        (evaluated(depth=8), "shallow_search"),
        (evaluated(depth=9), None),
        (evaluated(depth=None), None),
        (evaluated(sans="e4 e5"), "few_moves"),
        (replace(evaluated(), chess960=True), "unusual_start"),
    ],
)
def test_a_side_has_an_estimate_or_the_reason_for_none(game, code):
    side = record_of(game).white

    assert (side.estimated_rating is None) == bool(code)
    assert (side.rating_notice and side.rating_notice.code) == code


def test_deep_stored_openings_do_not_pass_a_glance_for_a_search():
    game = evaluated(depth=2)
    positions = list(game.analysis.positions)
    positions[:20] = [replace(each, depth=22) for each in positions[:20]]

    assert estimates(with_positions(game, positions)) == NEITHER


def test_smaller_losses_give_a_higher_rating():
    values = [estimates(evaluated(loss, loss))[chess.WHITE].value for loss in (150, 60, 20, 0)]

    assert values == sorted(set(values))
    assert values[-1] - values[0] > 600


@pytest.mark.parametrize(("white_loss", "black_loss"), [(10, 40), (40, 10)])
def test_the_side_that_loses_less_gets_the_higher_figure(white_loss, black_loss):
    found = estimates(evaluated(white_loss, black_loss))

    assert (found[chess.WHITE].value > found[chess.BLACK].value) == (white_loss < black_loss)


def test_tags_clocks_and_best_moves_change_nothing():
    plain = evaluated()
    tagged = evaluated(WhiteElo="2850", BlackElo="600", TimeControl="60+0", Date="2020.01.01")
    timed = replace(plain, moves=tuple(replace(move, clock=3.0) for move in plain.moves))
    matched = with_positions(
        plain,
        [
            replace(position, line=(move.uci,))
            for position, move in zip(
                plain.analysis.positions, plain.moves + plain.moves[-1:], strict=True
            )
        ],
    )

    assert estimates(tagged) == estimates(timed) == estimates(matched) == estimates(plain)


def test_a_side_needs_ten_evaluated_moves():
    game = evaluated()

    cut_short = estimates(with_positions(game, game.analysis.positions[:20]))
    every_other = with_positions(
        game,
        [Evaluation() if ply % 2 else each for ply, each in enumerate(game.analysis.positions)],
    )

    assert cut_short[chess.WHITE] is not None
    assert cut_short[chess.BLACK] is None
    assert estimates(every_other) == NEITHER


def test_a_gap_in_the_evaluations_hardly_moves_the_estimate():
    game = evaluated()
    positions = list(game.analysis.positions)
    positions[0] = positions[17] = Evaluation()

    gapped = estimates(with_positions(game, positions))

    assert gapped[chess.BLACK].value == pytest.approx(estimates(game)[chess.BLACK].value, abs=30)


def test_games_that_begin_otherwise_have_no_estimate():
    rook_odds = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBN1 w Qkq - 0 1"
    moves = " ".join(OPERA.split()[:24])

    assert estimates(evaluated(sans=moves, fen=rook_odds)) == NEITHER
    assert estimates(evaluated(sans=moves, chess960=True)) == NEITHER


def test_the_king_move_that_signals_the_result_does_not_count():
    moves = "e4 e5 Ke2 a6 Ke3 a5 a3 b6 b3 c6 c3 d6 g3 g6 h3 h6 Nf3 Be7 Bg2 Kf8 Kd3 Kg7"
    moves += " Ke3 f5 exf5 Bf8"
    game, signalled = (evaluated(sans=sans, Result="1-0") for sans in (moves, f"{moves} Ke4"))
    signalled = with_positions(signalled, [*game.analysis.positions, Evaluation(Mate(2, False))])

    assert estimates(signalled) == estimates(game) != NEITHER
    assert estimates(replace(signalled, tags={})) != estimates(game)


def test_habits_are_read_off_the_board():
    morphy, allies = (play(evaluated(), color) for color in chess.COLORS)

    # Nf3 and Nc3, of the seven quiet moves among Morphy's first ten.
    assert morphy["opening_knight_moves"] == (2, 7)
    # 4... Bxf3 is taken up at once; 9. Bg5 sets up Bxf6, which 10. Nxb5 declines.
    assert (allies["opening_trades"], morphy["opening_trades"]) == ((1, 1), (0, 1))
    assert (morphy["gives_mate"].total, allies["gives_mate"].total) == (1, 0)


def test_the_constants_are_for_todays_traits():
    names, fit = set(play(evaluated(), chess.WHITE)), constants()

    assert set(fit.typical) == set(fit.game.weights) == names
    assert set(fit.pool.weights) == names - UNPOOLED_TRAITS < names


def test_the_offset_follows_the_depth_between_the_searches_of_the_fit():
    fit = constants()
    shallowest, *_, next_deepest, deepest = [fit.searches[0], *fit.searches]

    def offset(depth):
        return fit.offsets(evaluated(depth=depth).analysis)[0]

    assert offset(1) == shallowest.game_offset
    assert offset(None) == offset(60) == deepest.game_offset
    assert offset((next_deepest.depth + deepest.depth) / 2) == pytest.approx(
        (next_deepest.game_offset + deepest.game_offset) / 2
    )


@pytest.mark.parametrize("preset", ["standard", "deep"])
def test_the_smoother_scores_of_a_reconciling_preset_are_allowed_for(preset):
    def offsets(name):
        engine = Provenance("Stockfish 15.1", None, name, 1, None, 1)
        return constants().offsets(replace(evaluated(depth=16).analysis, engine=engine))

    assert all(
        ours < plain for ours, plain in zip(offsets(preset), offsets("depth-16"), strict=True)
    )


SCORES = st.builds(Centipawns, st.integers(-(10**6), 10**6)) | st.builds(
    Mate, st.integers(0, 50), st.booleans()
)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.lists(SCORES, min_size=1, max_size=9))
def test_any_play_gets_an_interval_on_the_scale(seed, scores):
    (game,) = read(random_games(1, plies=120, seed=seed))
    positions = [Evaluation(scores[ply % len(scores)]) for ply in range(len(game.moves) + 1)]

    for found in estimates(with_positions(game, positions)).values():
        assert (found is None) == (len(game.moves) < 20)
        assert not found or LOWEST <= found.low <= found.value <= found.high <= HIGHEST


@needs_shared
def test_real_players_are_placed_better_than_by_guessing():
    texts = (SHARED / "data/rated/lichess-rated.pgn").read_text().split("[Event ")[1:]
    # Every thirteenth game is kept for the acceptance check.
    texts = [text for number, text in enumerate(texts) if number % 13 and "%eval" in text]
    pairs = [
        (found, int(game.tags["WhiteElo"]))
        for game in read("".join(f"[Event {text}" for text in texts[::6]))
        if (found := estimates(game)[chess.WHITE])
    ]
    mean = sum(rating for _, rating in pairs) / len(pairs)

    error = sum(abs(found.value - rating) for found, rating in pairs)
    held = sum(found.low <= rating <= found.high for found, rating in pairs) / len(pairs)

    assert error < 0.9 * sum(abs(mean - rating) for _, rating in pairs)
    assert 0.7 < held < 0.9
