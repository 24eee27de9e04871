from dataclasses import replace

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ops.harness.games import random_games
from plymill.model.choices import ModelName, RatingScale
from plymill.model.evaluation import Analysis, Centipawns, Evaluation, Mate, Provenance
from plymill.model.record import RatingEstimate, Record
from plymill.model.replay import boards_of
from plymill.scoring.rating.constants import Curve, ScaleFit, Search, constants
from plymill.scoring.rating.estimate import BOUNDS, interval
from plymill.scoring.rating.habits import own_moves_of
from plymill.scoring.rating.patterns import patterns_of
from plymill.scoring.rating.traits import traits_of
from plymill.scoring.score import rescored
from tests.reading.reading import read
from tests.scoring.rated_play import evaluated, record_of
from tests.support import OPERA, SHARED, needs_shared

NEITHER = dict.fromkeys(chess.COLORS)
PRESET = Provenance("Stockfish 17.1", None, "quick", 2, None, 1)


def estimates(game):
    record = record_of(game)
    return {chess.WHITE: record.white.estimated_rating, chess.BLACK: record.black.estimated_rating}


def moves_of(game, color):
    return own_moves_of(game, game.analysis, boards_of(game), color)


def play(game, color):
    return traits_of(moves_of(game, color))


def with_best_moves(game, engine, finders=chess.COLORS):
    """The game in which the moves of *finders* are the engine's, and no others are."""
    lines = [
        (move.uci if (ply % 2 == 0) in finders else "h2h3",) for ply, move in enumerate(game.moves)
    ]
    positions = zip(game.analysis.positions, [*lines, ()], strict=True)
    found = tuple(replace(position, line=line) for position, line in positions)
    return replace(game, analysis=Analysis(found, engine=engine))


def with_positions(game, positions):
    return replace(game, analysis=Analysis(tuple(positions)))


@pytest.mark.parametrize(
    ("game", "code"),
    [
        (evaluated(depth=2), "shallow_search"),
        (evaluated(depth=8), "shallow_search"),
        (evaluated(depth=9), None),
        (evaluated(depth=None), None),
        (with_best_moves(evaluated(depth=7), PRESET), None),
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


@pytest.mark.parametrize("scale", RatingScale)
def test_smaller_losses_give_a_higher_rating(scale):
    games = (evaluated(loss, loss).on_scale(scale) for loss in (150, 60, 20, 0))
    values = [estimates(game)[chess.WHITE].value for game in games]

    assert values == sorted(set(values))
    assert values[-1] - values[0] > 400


@pytest.mark.parametrize(("white_loss", "black_loss"), [(10, 40), (40, 10)])
def test_the_side_that_loses_less_gets_the_higher_figure(white_loss, black_loss):
    found = estimates(evaluated(white_loss, black_loss))

    assert (found[chess.WHITE].value > found[chess.BLACK].value) == (white_loss < black_loss)


def test_tags_clocks_and_the_best_moves_of_a_file_change_nothing():
    plain = evaluated()
    tagged = evaluated(WhiteElo="2850", BlackElo="600", TimeControl="60+0", Date="2020.01.01")
    timed = replace(plain, moves=tuple(replace(move, clock=3.0) for move in plain.moves))
    matched = with_best_moves(plain, None)

    assert estimates(tagged) == estimates(timed) == estimates(matched) == estimates(plain)


def test_the_side_that_finds_the_engines_moves_gets_the_higher_figure():
    game = evaluated()
    by_white, by_black = (estimates(with_best_moves(game, PRESET, [each])) for each in chess.COLORS)

    assert by_white[chess.WHITE].value > by_white[chess.BLACK].value
    assert by_black[chess.WHITE].value < by_black[chess.BLACK].value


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


def test_patterns_are_named_alike_for_both_colours():
    morphy, allies = (patterns_of(moves_of(evaluated(), color)) for color in chess.COLORS)

    # 2. Nf3 and 6... Nf6 are one move, each in a side's ten of the opening.
    assert morphy["move oNf3"] == allies["move oNf3"] == pytest.approx(1 / 20)
    assert {"opening e4", "threat oNP*"} <= morphy.keys()
    assert "opening ...e5" in allies


def test_the_constants_are_for_todays_traits_and_patterns():
    fit, game = constants(), with_best_moves(evaluated(10, 60), PRESET)
    patterns = patterns_of(moves_of(game, chess.BLACK))

    assert set(fit.gap.weights) < set(fit.typical) == set(play(game, chess.WHITE))
    for scale in RatingScale:
        weighed = {name.split()[0] for name in fit.scales[scale].level.weights if " " in name}
        assert weighed == {name.split()[0] for name in patterns}


def measured(preset, plan, depth, offset, engine="A"):
    return Search(
        engine=engine, preset=preset, plan=plan, depth=depth, games=50, offset=offset, slope=1
    )


SEARCHES = [
    measured("depth-9", 1, 9, 0),
    measured("quick", 2, 12, 30),
    measured("quick", 2, 13, 40, engine="B"),
    measured("standard", 4, 13, -100),
    measured("quick", 1, 14, 60),
    measured("standard", 3, 16, -200),
    measured(None, None, 22, 500, engine=None),
]


@pytest.mark.parametrize(
    ("search", "depth", "offset"),
    [
        (("A", "quick", 1), 9, 60),
        (("A", "quick", 2), 9, 30),
        (("B", "quick", 2), 9, 40),
        (("C", "standard", 3), 9, -200),
        (("C", "standard", 4), 9, -100),
        (("A", "deep", 4), 20, -100),
        (("A", "depth-11", 1), 11, 20),
        (("A", "depth-20", 1), 20, 60),
        (None, 9, 500),
    ],
)
def test_a_search_is_equated_by_its_preset_and_plan_or_else_by_its_depth(search, depth, offset):
    fit = ScaleFit(**dict(constants().scales[RatingScale.FIDE]) | {"searches": SEARCHES})
    engine = search and Provenance(search[0], None, *search[1:], None, 1)

    analysis = replace(evaluated(depth=depth).analysis, engine=engine)

    assert fit.equated(1000, analysis) == pytest.approx(1000 + offset)


@pytest.mark.parametrize(
    ("tags", "scale"),
    [
        ({}, "lichess"),
        ({"Site": "?", "WhiteElo": "2500", "WhiteFideId": "0"}, "lichess"),
        ({"Site": "https://lichess.org/abcdefgh"}, "lichess"),
        ({"Site": "Tornelo INT", "WhiteFideId": "1503014"}, "lichess"),
        ({"Site": "Internet Chess Club ICC"}, "lichess"),
        ({"Site": "Chess.com"}, "chesscom"),
        ({"Site": "?", "Link": "https://www.chess.com/game/live/1"}, "chesscom"),
        ({"Site": "chess.com INT", "WhiteFideId": "1503014"}, "chesscom"),
        ({"Site": "Chess.com", "Link": "https://www.chess.com/events/open/01/a-b"}, "fide"),
        ({"Site": "https://lichess.org/broadcast/open/round-1/abcdefgh"}, "fide"),
        ({"Site": "Biel SUI", "Link": "https://www.chess.com/analysis/game/pgn/2x9Kq"}, "fide"),
        ({"Site": "Wijk aan Zee NED"}, "fide"),
        ({"Site": "Biel", "BlackFideId": "1503014"}, "fide"),
    ],
)
def test_the_scale_is_that_of_where_the_game_was_played(tags, scale):
    assert {each.scale for each in estimates(evaluated(**tags)).values()} == {scale}


def test_a_scale_that_was_asked_for_outlasts_scoring_again():
    game = evaluated(Site="Chess.com")
    asked = record_of(game.on_scale("fide"))
    stored = Record.model_validate_json(asked.model_dump_json())

    assert asked.white.estimated_rating == estimates(evaluated(Site="Oslo NOR"))[chess.WHITE]
    assert rescored(rescored(stored, ModelName.LICHESS), ModelName.REVIEW) == asked
    assert rescored(record_of(game), rating_scale=RatingScale.FIDE) == asked


def test_an_estimate_of_an_earlier_release_is_on_lichesss_scale():
    assert RatingEstimate.model_validate({"value": 2, "low": 1, "high": 3}).scale == "lichess"


def test_an_interval_is_wider_where_the_fit_had_few_players():
    curve = Curve(ratings=[1000, 2000, 3000], marks=[1000, 2000, 3000], errors=[0, 300, 0])
    scale, fit = RatingScale.CHESSCOM, constants()
    fit = fit.model_copy(
        update={"scales": {scale: fit.scales[scale].model_copy(update={"curve": curve})}}
    )

    sure, unsure = (interval(scale, fit, mark, 400) for mark in (1000, 2000))

    assert (sure.high - sure.value, unsure.high - unsure.value) == (510, 640)


SCORES = st.builds(Centipawns, st.integers(-(10**6), 10**6)) | st.builds(
    Mate, st.integers(0, 50), st.booleans()
)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.lists(SCORES, min_size=1, max_size=9), st.sampled_from(RatingScale))
def test_any_play_gets_an_interval_on_the_scale(seed, scores, scale):
    (game,) = read(random_games(1, plies=120, seed=seed))
    positions = [Evaluation(scores[ply % len(scores)]) for ply in range(len(game.moves) + 1)]

    for found in estimates(with_positions(game, positions).on_scale(scale)).values():
        assert (found is None) == (len(game.moves) < 20)
        assert (
            not found
            or BOUNDS[scale][0] <= found.low <= found.value <= found.high <= BOUNDS[scale][1]
        )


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
