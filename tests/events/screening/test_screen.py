from dataclasses import replace

import chess
import pytest

from plymill.events.screening.own_baseline import entrants_of
from plymill.events.screening.report import Screening
from plymill.ratings.fide import TimeControl, lifted_in_2024
from tests.events.screening.made_up import HELPED, PLAYERS, screened


def flagged(screening):
    return [row.name for row in screening.rows if row.flagged]


def changed(records, **fields):
    return [record.model_copy(update=fields) for record in records]


def test_the_helped_player_alone_is_flagged(screening):
    top = screening.rows[0]

    assert flagged(screening) == [HELPED]
    assert (top.baseline, screening.threshold, screening.flags_by_chance) == ("fitted", 2.71, 0.05)
    assert top.z_low < top.z < top.z_high
    assert top.match.low < top.match.expected < top.match.high < top.match.observed
    assert top.loss.observed < top.loss.low < top.loss.expected < top.loss.high


def test_every_move_is_accounted_for_and_leads_to_its_game(screening, event):
    counted = sum(row.moves for row in screening.rows)

    assert counted + sum(screening.excluded_moves.values()) == sum(len(r.moves) for r in event)
    for row in screening.rows:
        assert sum(len(game.moves) for game in screening.games[row.key]) == row.moves
    game = screening.games[screening.rows[0].key][0]
    played = event[game.index].moves[game.moves[0].ply - 1]
    assert game.moves[0].move.endswith(played.san)
    assert game.moves[0].matched == (played.best == played.uci)


def test_the_order_of_the_entrants_changes_nothing_and_json_keeps_all(screening, event, baseline):
    assert screened(event, baseline, entrants=entrants_of(event)[::-1]) == screening
    assert Screening.model_validate_json(screening.model_dump_json()) == screening


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"time_control": TimeControl.RAPID}, "is for rapid games, but"),
        ({"preset": "deep"}, "the search deep"),
        ({"plan": 0}, "(plan 0)"),
        ({"engine": "Other 2"}, "Other 2"),
        ({"chess960": True}, "Chess960"),
    ],
)
def test_under_other_conditions_the_figures_stand_with_no_z_and_no_flag(
    event, baseline, change, words
):
    other = baseline.model_copy(
        update={"conditions": baseline.conditions.model_copy(update=change)}
    )

    screening = screened(event, other)

    assert (screening.baseline.kind, screening.rows, screening.threshold) == ("unsuited", (), None)
    assert {(each.reason, each.match > 0) for each in screening.unmeasured} == {
        ("no_baseline", True)
    }
    assert words in screening.notes[0]
    assert "plymill baseline" in screening.notes[0]


def test_no_z_is_invented_for_the_unrated_or_for_few_moves(event, baseline):
    unrated, brief, junior, absent, *rest = entrants_of(event)
    entrants = [
        replace(unrated, rating=None),
        replace(brief, games=brief.games[:2]),
        replace(absent, games=()),
        replace(junior, marks=("likely_underrated",)),
        *rest,
    ]

    screening = screened(event, baseline, entrants=entrants)

    assert [(each.reason, each.marks, each.match is None) for each in screening.unmeasured] == [
        ("unrated", ("unrated",), False),
        ("too_few_moves", (), False),
        ("too_few_moves", (), True),
    ]
    assert len(screening.rows) == PLAYERS - 3
    assert [row.marks for row in screening.rows if row.key == junior.key] == [
        ("likely_underrated",)
    ]


def test_a_gain_in_rating_and_a_juniors_lag_lower_z(event, baseline):
    first, *rest = entrants_of(event)

    def row(**change):
        found = screened(event, baseline, entrants=[replace(first, **change), *rest])
        return next(each for each in found.rows if each.key == first.key)

    listed, gained, junior = row(), row(rating_change=80.0), row(is_improving=True)

    assert [each.compared_with - first.rating for each in (listed, gained, junior)] == [0, 80, 75]
    assert gained.match.expected > listed.match.expected < junior.match.expected
    assert junior.match.high - junior.match.low > gained.match.high - gained.match.low


def test_a_row_shows_the_least_likely_matches_on_their_boards(screening, event):
    row = screening.rows[0]
    chances = [m.chance for game in screening.games[row.key] for m in game.moves if m.matched]

    assert [each.chance for each in row.telling_moves] == sorted(chances)[:4]
    for each in row.telling_moves:
        played, board = event[each.index].moves[each.ply - 1], chess.Board(each.fen)
        assert board.san(board.parse_uci(each.uci)) == played.san
        assert played.best == each.uci


def test_clocks_are_shown_and_change_no_z(screening, event, baseline):
    def timed(record):
        moves = [each.model_copy(update={"clock": 5000 - 20 * each.ply}) for each in record.moves]
        return record.model_copy(update={"moves": tuple(moves)})

    rows = screened(list(map(timed, event)), baseline).rows

    assert {(row.clock.easy, row.clock.hard) for row in rows} == {(40, 40)}
    assert [row.z for row in rows] == [row.z for row in screening.rows]
    assert screening.rows[0].clock is None


def test_an_event_with_nothing_analysed_says_so():
    assert "nothing to screen" in screened([]).notes[0]


def test_a_stray_game_searched_otherwise_is_left_out(event, baseline):
    stray = changed(event[:1], engine=replace(event[0].engine, preset="deep"))

    screening = screened([*stray, *event[1:]], baseline)

    assert screening.baseline.kind == "fitted"
    assert sum("unlike_game" in row.excluded for row in screening.rows) == 2
    assert "Left out: 1 game of another variant, or searched otherwise" in screening.notes[0]


def test_games_that_have_a_baseline_are_screened_though_most_have_none(event, baseline):
    later = changed(event[12:], engine=replace(event[0].engine, name="Unknown 2"))

    screening = screened([*event[:12], *later], baseline)

    assert (screening.baseline.kind, screening.conditions) == ("fitted", baseline.conditions)


def test_a_clock_that_was_relayed_late_changes_no_other_moves_time(event, baseline):
    def timed(record):
        clocks = [
            5400 + 15 * min(each.ply, 12) - 5 * max(0, each.ply - 12) for each in record.moves
        ]
        clocks[30] += 65
        moves = [
            each.model_copy(update={"clock": clock})
            for each, clock in zip(record.moves, clocks, strict=True)
        ]
        return record.model_copy(update={"moves": tuple(moves)})

    rows = screened(list(map(timed, event)), baseline).rows

    assert {(row.clock.easy, row.clock.hard) for row in rows} == {(40, 40)}


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({"Site": "Chess.com"}, "Chess.com's ratings"),
        ({"Site": "https://lichess.org/abcdefgh"}, "online ratings"),
        ({"TimeControl": "1/259200"}, "days for each move"),
        ({"Site": "Chess.com", "TimeControl": "-"}, "days for each move"),
        ({"Site": "Chess.com", "TimeControl": "-", "WhiteFideId": "1503014"}, None),
    ],
)
def test_online_and_daily_games_are_not_measured_as_fides(event, baseline, tags, cause):
    records = [each.model_copy(update={"tags": each.tags | tags}) for each in event]

    screening = screened(records, baseline)

    assert bool(screening.rows) == (cause is None)
    assert (
        not cause or f"is for FIDE ratings, but this screening is for {cause}" in screening.notes[0]
    )


def test_ratings_from_before_march_2024_are_raised(event, baseline, screening):
    old = [each.model_copy(update={"tags": each.tags | {"Date": "2022.08.01"}}) for each in event]

    then = screened(old, baseline)

    raised = [replace(each, rating=lifted_in_2024(each.rating)) for each in entrants_of(event)]
    now = screened(event, baseline, entrants=raised)
    assert [row.z for row in then.rows] == [row.z for row in now.rows]
    assert [row.z for row in then.rows] != [row.z for row in screening.rows]
    assert "March 2024" in then.notes[-1]


def test_a_small_baseline_is_named(screening):
    assert "The baseline is small: 35 games" in screening.notes[0]


def test_a_game_without_its_candidates_does_not_count(event, baseline):
    moves = tuple(each.model_copy(update={"candidates": {}}) for each in event[0].moves)

    screening = screened([*changed(event[:1], moves=moves), *event[1:]], baseline)

    assert sum("unevaluated" in row.excluded for row in screening.rows) == 2
