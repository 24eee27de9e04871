import gzip

import pytest

from plymill.model.choices import ModelName
from plymill.model.errors import InputError, LimitError
from plymill.model.evaluation import Centipawns
from plymill.model.openings import MAX_POSITIONS, MAX_SET_BYTES, MAX_STORED_SCORE
from plymill.planning.opening_file import checked_set
from plymill.planning.opening_set import OpeningSet
from plymill.planning.presets import choose_preset
from plymill.planning.timeline import timeline_of
from plymill.scoring.score import score
from tests.planning.opening_files import ORIGIN, START, entry, epd, set_file
from tests.planning.scripted_plans import carry_out, script
from tests.support import game_of

# As the first release wrote and named it.
STORED = set_file(
    'rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -\t{"lines":[{"score":{"cp":31},"moves":'
    '["c7c5"]},{"score":{"moves":9,"winner":true},"moves":["f7f5","d1h5"]}],"depth":20,"nodes":7}',
    'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -\t{"lines":[{"score":{"cp":28},"moves":'
    '["e2e4","c7c5"]}],"depth":20,"nodes":5}',
)
STORED_DIGEST = "9e6119dee5dfcd86"


@pytest.mark.parametrize("copy", [bytes, checked_set], ids=["stored", "uploaded"])
def test_a_set_of_the_first_release_keeps_its_digest_and_its_scores(copy):
    opened = OpeningSet(copy(STORED))

    opening = opened.opening_of(timeline_of(game_of("e4 e5")))
    assert opened.digest == STORED_DIGEST
    assert [each.lines[0].score for each in opening] == [Centipawns(28), Centipawns(31)]


FAULTY_ENTRIES = {
    "Line 3 of the set: The move .e7e4. is not legal": entry(moves=["e2e4", "e7e4"]),
    '"0000" is not legal': entry(moves=["0000"]),
    '"Q@e4" is not legal': entry(moves=["Q@e4"]),
    "not a move in UCI form": entry(moves=["e2e4\nquit"]),
    "such as e1g1": entry(epd("e4 e5 Nf3 Nc6 Bc4 Bc5"), ["e1h1"]),
    "1 to 20 plies": entry(moves=[]),
    "to 20 plies": entry(moves=["g1f3", "g8f6", "f3g1", "f6g8"] * 6),
    "1 to 4 lines": entry(lines=[]),
    "A score is out of range": entry(score={"cp": 10**400}),
    "score is out of range": entry(score={"moves": 0, "winner": True}),
    "depth or nodes": entry(depth=-1),
    'The field "nodes"': entry(nodes="many"),
    "JSON is broken": entry()[:-1],
    "a tab": epd(""),
    "longer than": entry(note="x" * 20_000),
    "has come before": entry(epd("d4"), ["d7d5"]),
    "cannot be read": entry("\0"),
    "no legal position": entry("8/8/8/8/8/8/4P3/8 w - -"),
    "game in play": entry(epd("f3 e5 g4 Qh4#")),
    "must be written": entry(epd("") + " 0 1"),
}


@pytest.mark.parametrize("words", FAULTY_ENTRIES)
def test_a_faulty_entry_refuses_the_set(words):
    with pytest.raises(InputError, match=words):
        checked_set(set_file(entry(epd("d4"), ["g8f6"]), FAULTY_ENTRIES[words]))


FAULTY_FILES = {
    "not a set": b"",
    "is not a set": gzip.compress(START.encode()),
    "cut short": STORED[:-5],
    "damaged": STORED + b"more",
    "no position": set_file(),
    "not plain text": set_file(entry(), origin=ORIGIN.replace("15.1", r"\u001b[2J")),
    "too long": set_file(entry(), origin=ORIGIN.replace("15.1", "1" * 200)),
}


@pytest.mark.parametrize("words", FAULTY_FILES)
def test_a_file_that_is_no_whole_set_is_refused(words):
    with pytest.raises(InputError, match=words):
        checked_set(FAULTY_FILES[words])


def test_a_set_past_a_limit_is_refused_before_its_entries_are_read():
    with pytest.raises(LimitError, match="unpacks to more than"):
        checked_set(set_file(" " * MAX_SET_BYTES))
    with pytest.raises(LimitError, match="at most 20,000 positions"):
        checked_set(set_file(*["?"] * (MAX_POSITIONS + 1)))


@pytest.mark.parametrize("model", ModelName)
def test_the_wildest_scores_that_are_taken_still_give_a_record(model):
    game = game_of("a3 h6 Ra2 Rh7 b3 g6")
    wild = set_file(
        entry(score={"cp": MAX_STORED_SCORE}),
        entry(epd("a3"), ["e7e5"], {"cp": -MAX_STORED_SCORE}),
        entry(epd("a3 h6"), ["e2e4"], {"cp": MAX_STORED_SCORE}),
    )

    opened = OpeningSet(checked_set(wild))
    _, analysis = carry_out(game, choose_preset(depth=8), script(game, lambda *_: 0), opened)

    assert score(game, analysis, 0, model).moves[0].eval == {"cp": -MAX_STORED_SCORE}
