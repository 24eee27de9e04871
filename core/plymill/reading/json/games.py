"""Games in JSON: Lichess's exports, Chess.com's archives, move lists and plymill's records."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from pydantic import ValidationError

from plymill.model.evaluation import Mate, Score
from plymill.model.game import Game, Notice
from plymill.model.members import with_checked_members, with_metadata
from plymill.model.record import Record, to_score
from plymill.model.replay import final_board, game_of_record
from plymill.model.tags import standard_name
from plymill.model.text import quote
from plymill.reading.clocks import MAX_CLOCK_SECONDS
from plymill.reading.faults import NOT_A_GAME, GameError, in_file
from plymill.reading.json.fields import Identified, JsonGame, nested_members
from plymill.reading.json.figures import with_analysis, with_clocks
from plymill.reading.json.values import json_objects
from plymill.reading.limits import Limits
from plymill.reading.pgn.game import read_game
from plymill.reading.pgn.split import RawGame, split_games
from plymill.reading.scores import MAX_SCORE
from plymill.reading.text import Window

# python-chess raises an error for a move from a square to itself.
_UCI = re.compile(r"([a-h][1-8])(?!\1)[a-h][1-8][qrbn]?")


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
    fields = {key.lower().replace("_", ""): item for key, item in value.items() if item is not None}
    return nested_members(fields) | fields


def _own_id(value: dict[str, Any]) -> dict[str, str]:
    """Return the tags by which the sender knows a game, even one that cannot be read."""
    return Identified.model_validate(_fields(value)).id_tags()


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
        game = with_checked_members(_checked_record(value, line, limits))
        return with_metadata(game, game.metadata)
    fields = _fields(value)
    if not fields.keys() & {"moves", "pgn"}:
        given = ", ".join(key for key, item in value.items() if item is not None)
        message = f'The JSON object has no "moves" or "pgn", only {quote(given)}.'
        has_players = fields.keys() & {"white", "players"}
        raise GameError("invalid_json" if has_players else NOT_A_GAME, message, line)
    source = JsonGame.model_validate(fields)
    game = with_metadata(with_checked_members(_read(source, line, limits)), source.metadata)
    if game.error:
        return replace(game, error=replace(game.error, line=line))
    game = with_analysis(with_clocks(game, source.clocks), source.analysis, line)
    return replace(game, warnings=tuple(replace(each, line=line) for each in game.warnings))


def _read(source: JsonGame, line: int, limits: Limits) -> Game:
    """Beside a PGN, many programs give the last position as "fen", and Chess.com always does."""
    if source.pgn and source.fen:
        game = read_game(_raw_game(source.model_copy(update={"fen": None}), line, limits), limits)
        ends_there = not game.error and source.fen.split()[:1] == [final_board(game).board_fen()]
        if ends_there or "FEN" in game.tags or "chess.com/" in (source.site or ""):
            return game
    return read_game(_raw_game(source, line, limits), limits)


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
    tags |= source.id_tags()
    return replace(raw, tags=list(tags.items()), heading={}, runs_out=False)


def _checked_record(value: dict[str, Any], line: int, limits: Limits) -> Game:
    """As `game_of_record`, for a record from a file, which anyone may have edited."""
    # `check` has a status of its own.
    record = Record.model_validate(
        value | ({"status": "pending"} if value["status"] == "ok" else {})
    )
    if fault := _record_fault(record):
        raise GameError("invalid_record", f"The record is not as plymill wrote it: {fault}.", line)
    position = [("FEN", record.start_fen or ""), ("Variant", "Chess960" if record.chess960 else "")]
    moves = " ".join(move.uci for move in record.moves)
    replayed = read_game(RawGame(line, position, moves, line), limits)
    tags = {standard_name(name): text.replace("\0", "") for name, text in record.tags.items()}
    if replayed.error:
        return Game(tags, error=replayed.error)
    if replayed.warnings or replayed.chess960 != record.chess960:
        raise GameError("invalid_record", "The record's moves or position need repair.", line)
    game = game_of_record(record.model_copy(update={"start_fen": replayed.start_fen}))
    plies = zip(replayed.moves, record.moves, strict=True)
    return replace(
        game,
        tags=tags,
        moves=tuple(replace(ply, clock=move.clock) for ply, move in plies),
    )


def _record_fault(record: Record) -> str | None:
    alternatives = [each for move in record.moves for each in move.alternatives]
    lines = [*(move.line for move in record.moves), *(each.line for each in alternatives)]
    lines += [record.basis.end_line] if record.basis else []
    moves = {move.uci for move in record.moves}.union(*lines)
    evals = [*(move.eval for move in record.moves), *(each.eval for each in alternatives)]
    if not all(map(_UCI.fullmatch, moves)):
        return "a move is not in UCI form"
    if any(move.clock and not 0 <= move.clock <= MAX_CLOCK_SECONDS for move in record.moves):
        return "a clock is out of range"
    if basis := record.basis:
        evals += [basis.start_eval, *basis.overruled]
        if not 0 <= basis.plies <= len(record.moves) or len(basis.overruled) > basis.plies + 1:
            return "it scores more plies than it has"
    if not all(_is_in_range(to_score(value)) for value in evals if value):
        return "an evaluation is out of range"
    return None


def _is_in_range(score: Score) -> bool:
    return 0 < score.moves <= MAX_SCORE if isinstance(score, Mate) else abs(score.cp) <= MAX_SCORE
