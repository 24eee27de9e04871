"""What must hold of the reader and the writers for any bytes at all."""

import io

from pydantic import TypeAdapter

from plymill.model.choices import DEFAULT_MODEL, Format
from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.model.record import Report
from plymill.model.text import UNPRINTABLE
from plymill.reading.limits import Limits
from plymill.reading.read import read_games
from plymill.render.formats import render
from plymill.scoring.score import score_as_read

# Small enough for a short input to reach.
TIGHT = Limits(max_unpacked_bytes=100_000, max_game_bytes=5000, max_game_plies=100, max_nesting=8)
ROOMY = Limits()
STORED = TypeAdapter(Game)


def assert_read_soundly(data: bytes) -> None:
    """Fail unless *data* is refused, or gives games that can be stored, scored and written."""
    games, refusal = [], ""
    try:
        games = list(read_games(io.BytesIO(data), TIGHT))
    except InputError as error:
        refusal = str(error)
    assert games or (refusal and refusal.isprintable())
    for game in games:
        assert STORED.validate_json(STORED.dump_json(game)) == game
        _assert_legal(game)
        _assert_written_faithfully(game)


def _assert_legal(game: Game) -> None:
    board = game.start()
    assert board.is_valid()
    assert not (game.error and game.moves)
    for ply in game.moves:
        move = board.parse_uci(ply.uci)
        assert move
        assert (board.san_and_push(move), move.uci()) == (ply.san, ply.uci)


def _assert_written_faithfully(game: Game) -> None:
    report = Report(score_as_read(game, 0, DEFAULT_MODEL), game.annotations)
    texts = {format: "".join(render([report], format, per_move=True)) for format in Format}
    for text in texts.values():
        assert not UNPRINTABLE.search(text.replace("\r\n", "").replace("\n", ""))

    # The record of something that is no game would be refused if it stood alone.
    records = f'{{"moves": "e4"}}\n{texts[Format.NDJSON]}'
    _, from_record = read_games(io.BytesIO(records.encode()), ROOMY)
    assert score_as_read(from_record, 0, DEFAULT_MODEL) == report.record
    if texts[Format.PGN]:
        (from_pgn,) = read_games(io.BytesIO(texts[Format.PGN].encode()), ROOMY)
        assert from_pgn.error is None
        assert from_pgn.start() == game.start()
        assert [move.uci for move in from_pgn.moves] == [move.uci for move in game.moves]
