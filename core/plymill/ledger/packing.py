"""How games and records are stored: as JSON, deflated to about a fifth."""

import zlib

from pydantic import TypeAdapter

from plymill.games.game import Game
from plymill.position.search import Answer
from plymill.record import Record

_GAME_JSON = TypeAdapter(Game)
_ANSWER_JSON = TypeAdapter(Answer)
_FASTEST = 1


def pack_game(game: Game) -> bytes:
    return zlib.compress(_GAME_JSON.dump_json(game), _FASTEST)


def unpack_game(packed: bytes) -> Game:
    return _GAME_JSON.validate_json(zlib.decompress(packed))


def pack_record(record: Record) -> bytes:
    return zlib.compress(record.model_dump_json().encode(), _FASTEST)


def unpack_record(packed: bytes) -> Record:
    return Record.model_validate_json(zlib.decompress(packed))


def pack_answer(answer: Answer) -> bytes:
    return zlib.compress(_ANSWER_JSON.dump_json(answer), _FASTEST)


def unpack_answer(packed: bytes) -> Answer:
    return _ANSWER_JSON.validate_json(zlib.decompress(packed))
