"""Lichess's own numbers, from Lichess's own evaluations."""

import json
import math

import chess
import chess.pgn
import pytest

from plymill.model.choices import ModelName
from plymill.model.replay import boards_of
from plymill.scoring.division import divide
from plymill.scoring.score import score_as_read
from tests.reading.reading import read, read_one
from tests.support import SHARED, needs_shared, parse_ndjson

pytestmark = needs_shared

FOLDER = SHARED / "data" / "lichess"
VERDICTS = {6: "inaccuracy", 2: "mistake", 4: "blunder"}


def exports(name):
    return parse_ndjson((FOLDER / name).read_text(encoding="utf-8"))


def with_best_moves(export):
    """Some sources removed `best`. Any move but the one played serves in its place."""
    board = read_one(json.dumps(export)).start()
    for san, entry in zip(export["moves"].split(), export["analysis"], strict=False):
        played = board.parse_san(san)
        if "judgment" in entry:
            entry.setdefault("best", next(m.uci() for m in board.legal_moves if m != played))
        board.push(played)
    return export


@pytest.mark.parametrize("name", ["analysed.ndjson", "more-analysed.ndjson"])
def test_every_published_figure_and_verdict_is_matched(name):
    compared = 0
    for export in exports(name):
        if export.get("omits") == ["best"]:
            export = with_best_moves(export)
        record = score_as_read(read_one(json.dumps(export)), 0, ModelName.LICHESS)
        has_verdicts = "judgment" not in export.get("omits", ())

        if has_verdicts:
            assert [move.label for move in record.moves[: len(export["analysis"])]] == [
                entry.get("judgment", {}).get("name", "").lower() or None
                for entry in export["analysis"]
            ]
        for color, side in (("white", record.white), ("black", record.black)):
            stated = export["players"][color].get("analysis", {})
            stated |= stated.get("phases", {})
            ours = {"accuracy": side.accuracy, "acpl": side.acpl, **dict(side.phases)}
            for key, value in (ours | side.labels if has_verdicts else ours).items():
                if key in stated:
                    assert math.floor(value + 0.5) == stated[key], (export["id"], key)
                    compared += 1
    assert compared > 500


@pytest.mark.parametrize("name", ["division.ndjson", "analysed.ndjson"])
def test_every_published_division_is_matched(name):
    divided = [export for export in exports(name) if "division" in export]

    ours = [divide(boards_of(read_one(json.dumps(export)))) for export in divided]

    assert len(ours) > 50
    assert [(each.middlegame, each.endgame) for each in ours] == [
        (export["division"].get("middle"), export["division"].get("end")) for export in divided
    ]


def test_every_verdict_of_annotated_pgn_is_matched():
    path, judged = FOLDER / "annotated.pgn", 0
    with path.open(encoding="utf-8") as file:
        for game in read(path.read_bytes()):
            nodes = chess.pgn.read_game(file).mainline()
            published = [next(map(VERDICTS.get, node.nags), None) for node in nodes]

            record = score_as_read(game, 0, ModelName.LICHESS)

            assert [move.label for move in record.moves] == published
            judged += sum(map(bool, published))
    assert judged == 4202
