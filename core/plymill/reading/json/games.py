"""Games in JSON: Lichess's exports, Chess.com's archives, move lists and plymill's records."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import chess
from pydantic import ValidationError

from plymill.model.game import Game, Notice
from plymill.model.tags import tidy
from plymill.model.text import quote
from plymill.reading.faults import GameError
from plymill.reading.file_names import in_file
from plymill.reading.json.figures import with_analysis, with_clocks
from plymill.reading.json.records import checked_game_of_record
from plymill.reading.json.shapes import Identified, JsonGame
from plymill.reading.json.values import NOT_A_GAME, json_objects
from plymill.reading.limits import Limits
from plymill.reading.pgn.game import read_game
from plymill.reading.pgn.split import RawGame, split_games
from plymill.reading.window import Window


def read_json(window: Window, limits: Limits, file: str | None) -> Iterator[Game]:
    for line, value in json_objects(window, limits):
        if isinstance(value, Notice):
            yield in_file(Game(error=value), file)
            continue
        try:
            game = _game(value, line, limits)
            # A record's own notices speak of the file that it was made from.
            is_as_recorded = _is_record(value) and (not game.error or value.get("error"))
        except GameError as error:
            game, is_as_recorded = Game(tags=_own_id(value), error=error.notice), False
        except ValidationError as error:
            game, is_as_recorded = Game(_own_id(value), error=_field_fault(error, line)), False
        yield game if is_as_recorded else in_file(game, file)


def _fields(value: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("_", ""): item for key, item in value.items() if item is not None}


def _own_id(value: dict[str, Any]) -> dict[str, str]:
    """Return the tag by which the sender knows a game, even one that cannot be read."""
    own_id = Identified.model_validate(_fields(value)).id
    return {"GameId": tidy(own_id)} if own_id else {}


def _field_fault(error: ValidationError, line: int) -> Notice:
    first = error.errors()[0]
    if first["loc"][:1] == ("moves",):
        return Notice("invalid_json", 'The field "moves" must be text, or a list of moves.', line)
    place = quote(".".join(map(str, first["loc"])))
    return Notice("invalid_json", f"The field {place}: {first['msg']}.", line)


def _is_record(value: dict[str, Any]) -> bool:
    """A sender's own game may have a record's fields too, but its moves are text."""
    moves = value.get("moves")
    first = moves[0] if isinstance(moves, list) and moves else moves
    is_text = isinstance(first, str) or "pgn" in value
    return value.keys() >= {"index", "status", "tags"} and not is_text


def _game(value: dict[str, Any], line: int, limits: Limits) -> Game:
    if _is_record(value):
        return checked_game_of_record(value, line, limits)
    fields = _fields(value)
    if not fields.keys() & {"moves", "pgn"}:
        given = ", ".join(key for key, item in value.items() if item is not None)
        message = f'The JSON object has no "moves" or "pgn", only {quote(given)}.'
        has_players = fields.keys() & {"white", "players"}
        raise GameError("invalid_json" if has_players else NOT_A_GAME, message, line)
    source = JsonGame.model_validate(fields)
    game = _read(source, line, limits)
    if game.error:
        return replace(game, error=replace(game.error, line=line))
    game = with_analysis(with_clocks(game, source.clocks), source.analysis, line)
    return replace(game, warnings=tuple(replace(each, line=line) for each in game.warnings))


def _read(source: JsonGame, line: int, limits: Limits) -> Game:
    """Beside a PGN, many programs give the last position as "fen", and Chess.com always does."""
    if source.pgn and source.fen:
        game = read_game(_raw_game(source.model_copy(update={"fen": None}), line, limits), limits)
        if "FEN" in game.tags or "chess.com/" in (source.site or "") or _ends_in(game, source.fen):
            return game
    return read_game(_raw_game(source, line, limits), limits)


def _ends_in(game: Game, fen: str) -> bool:
    if game.error:
        return False
    board = game.start()
    for move in game.moves:
        board.push(chess.Move.from_uci(move.uci))
    return fen.split()[:1] == [board.board_fen()]


def _raw_game(source: JsonGame, line: int, limits: Limits) -> RawGame:
    moves = source.moves if isinstance(source.moves, str) else " ".join(source.moves)
    text = source.pgn or moves
    window = Window(iter([text]), len(text) * 4)
    found = list(islice(split_games(window, limits, is_one_game=True), 2))
    if len(found) > 1:
        raise GameError("invalid_json", "One JSON game holds several games.", line)
    if source.pgn and not found:
        raise GameError("invalid_json", f"The PGN {quote(text)} holds no game.", line)
    # A list of moves has no prose around it: whatever is no move is a fault.
    is_plain = found and not found[0].warnings and not found[0].heading
    raw = found[0] if source.pgn or is_plain else RawGame(line, [], moves)
    tags = source.pgn_tags() | raw.heading | dict(raw.tags)
    if source.id:
        tags["GameId"] = source.id
    return replace(raw, tags=list(tags.items()), heading={}, runs_out=False)
