"""Games in JSON: Lichess's exports, Chess.com's archives, move lists and plymill's records."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import chess
from pydantic import ValidationError

from plymill.evaluation import Analysis, Centipawns, Evaluation, Score
from plymill.games.comments import mate_score
from plymill.games.faults import GameError, quote
from plymill.games.game import Game, Notice
from plymill.games.json_shapes import Entry, Identified, JsonGame
from plymill.games.json_values import NOT_A_GAME, json_objects
from plymill.games.limits import Limits
from plymill.games.pgn import read_game
from plymill.games.records import checked_game_of_record
from plymill.games.spelling import ENGLISH, legal_moves
from plymill.games.split import RawGame, split_games
from plymill.games.tags import tidy
from plymill.games.window import Window

CENTISECONDS = 100


def read_json(window: Window, limits: Limits) -> Iterator[Game]:
    for line, value in json_objects(window, limits):
        if isinstance(value, Notice):
            yield Game(error=value)
            continue
        try:
            yield _game(value, line, limits)
        except GameError as error:
            yield Game(tags=_own_id(value), error=error.notice)
        except ValidationError as error:
            yield Game(tags=_own_id(value), error=_field_fault(error, line))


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
    clocks = [None if clock is None else clock / CENTISECONDS for clock in source.clocks]
    timed = [replace(move, clock=clock) for move, clock in zip(game.moves, clocks, strict=False)]
    return replace(
        game,
        moves=(*timed, *game.moves[len(timed) :]),
        warnings=tuple(replace(warning, line=line) for warning in game.warnings),
        analysis=_analysis(game, source.analysis, line) if source.analysis else game.analysis,
    )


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
    found = list(islice(split_games(Window(iter([text]), len(text) * 4), limits), 2))
    if len(found) > 1:
        raise GameError("invalid_json", "One JSON game holds several games.", line)
    if source.pgn and not found:
        raise GameError("invalid_json", f"The PGN {quote(text)} holds no game.", line)
    # A list of moves has no prose around it: whatever is no move is a fault.
    raw = found[0] if source.pgn or (found and not found[0].warnings) else RawGame(line, [], moves)
    tags = source.pgn_tags() | dict(raw.tags)
    if source.id:
        tags["GameId"] = source.id
    return replace(raw, tags=list(tags.items()), runs_out=False)


def _analysis(game: Game, entries: list[Entry], line: int) -> Analysis | None:
    if len(entries) > len(game.moves):
        message = f"There are {len(entries)} evaluations for {len(game.moves)} plies."
        raise GameError("invalid_json", message, line)
    board = game.start()
    scores: list[Score | None] = [None]
    lines = []
    for move, entry in zip(game.moves, entries, strict=False):
        lines.append(_best_line(board, entry))
        if entry.mate is not None:
            scores.append(mate_score(entry.mate, board.turn))
        else:
            scores.append(None if entry.eval is None else Centipawns(entry.eval))
        board.push(chess.Move.from_uci(move.uci))
    return Analysis(tuple(map(Evaluation, scores, [*lines, ()]))) if any(scores) else None


def _best_line(start: chess.Board, entry: Entry) -> tuple[str, ...]:
    """Return the entry's variation, as far as it is legal, or else its best move alone."""
    if not entry.best and not entry.variation:
        return ()
    best, variation = _play(start, entry.best or ""), _play(start, entry.variation or "")
    return variation if variation[: len(best)] == best else best


def _play(start: chess.Board, words: str) -> tuple[str, ...]:
    board = start.copy(stack=False)
    for word in words.split():
        if len(moves := legal_moves(word.rstrip("+#") or word, ENGLISH, board)) != 1:
            break
        board.push(moves[0])
    return tuple(move.uci() for move in board.move_stack)
