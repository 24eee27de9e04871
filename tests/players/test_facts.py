from dataclasses import replace

import pytest

from plymill.model.choices import ModelName
from plymill.model.record import Record
from plymill.model.replay import boards_of, game_of_record
from plymill.players.facts import facts_of
from plymill.scoring.score import score_as_read, scored
from tests.players.made_up import LICHESS
from tests.scoring.rated_play import evaluated, record_of
from tests.scoring.reviewing import QUIET, reviewed
from tests.support import game_of

SHUFFLE = "Rc1 Rc8 Re1 Re8 Qc2 Qc7 Qb1 Qb8"


def counts(facts, *keys):
    return [facts.counts.get(key, 0) for key in keys]


def test_an_error_is_punished_unless_the_reply_gives_it_back():
    facts = facts_of(reviewed(SHUFFLE, [0, -200, -200, -200, 0, -200, 0, 0, 0]))

    assert counts(facts.white, "errors", "moves", "offered", "punished") == [2, 4, 2, 1]
    assert counts(facts.black, "errors", "moves", "offered", "punished") == [2, 4, 2, 1]
    assert facts.black.positions[facts.black.examples["punished"]].move == "16... Qc7"


@pytest.mark.parametrize(
    ("scores", "result", "white", "black"),
    [
        ([0, 0, 400, 400, 400], "1-0", [1, 1], [1, 0]),
        ([0, 0, 400, 400, 0], "1/2-1/2", [1, 0], [1, 1]),
        ([0, 0, 400, 0, 0], "1/2-1/2", [0, 0], [0, 0]),
        ([0, 0, 400, 400, 400], "*", [0, 0], [0, 0]),
    ],
    ids=["converted", "saved", "one move's chance", "unfinished"],
)
def test_a_winning_position_is_one_that_lasted(scores, result, white, black):
    facts = facts_of(reviewed("Rc1 Rc8 Re1 Re8", scores, Result=result))

    assert counts(facts.white, "winning", "converted") == white
    assert counts(facts.black, "losing", "saved") == black


def test_errors_are_counted_by_the_clock_before_the_move_and_the_time_spent():
    tags = LICHESS | {"TimeControl": "300+2", "Termination": "Time forfeit"}
    game = game_of_record(reviewed(SHUFFLE, [400, 400, 400, 200, 200, 0, 0, -200, -200], **tags))
    clocks = (300, 300, 301, 300, 20, 300, 15, 300)
    timed = tuple(replace(move, clock=left) for move, left in zip(game.moves, clocks, strict=True))

    facts = facts_of(score_as_read(replace(game, moves=timed), 0, ModelName.REVIEW))

    assert counts(facts.white, "timed", "errors.over_half", "errors.under_tenth") == [3, 2, 1]
    assert [facts.white.examples[key] for key in ("hasty", "short_of_time")] == [3, 7]
    assert counts(facts.white, "hasty", "flagged") + counts(facts.black, "flagged") == [1, 1, 0]


def test_the_first_move_out_of_the_book_is_one_sides():
    facts = facts_of(record_of(evaluated(5, 5, "e4 c6 d4 d5 e5 Bf5 a4 h5")))

    assert facts.white.book_line == "1. e4 c6 2. d4 d5 3. e5 Bf5"
    assert (facts.black.book_line, facts.black.opening) == (None, "Caro-Kann Defense")


@pytest.mark.parametrize(
    ("tags", "rating"),
    [
        ({}, 1600),
        ({"Site": "Chess.com"}, None),
        ({"Site": "https://lichess.org/broadcast/x/y"}, None),
        ({"TimeControl": "60+0"}, None),
    ],
)
def test_only_a_rating_on_the_norms_scale_is_taken_from_the_tags(tags, rating):
    facts = facts_of(record_of(evaluated(**LICHESS | tags))).white

    assert (facts.rating, facts.mark is None) == (rating, rating is not None)


def test_every_model_gives_the_same_facts():
    game = evaluated(90, Site="Oslo NOR")
    for model in ModelName:
        found = scored(game, game.analysis, 0, model, boards_of(game))
        assert facts_of(*found) == facts_of(found.record)
    assert len({facts_of(record_of(evaluated(90), m)).model_dump_json() for m in ModelName}) == 1


def test_a_side_without_a_judged_move_has_no_facts():
    unscored = Record.unscored(game_of("e4 e5"), 0, "cancelled")
    blacks_move = reviewed("Rc8", [0, 0], QUIET.replace(" w ", " b "))

    assert dict(facts_of(unscored)) == {"white": None, "black": None}
    assert facts_of(blacks_move).white is None
    assert facts_of(blacks_move).black.counts["moves"] == 1
