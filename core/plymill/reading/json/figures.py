"""A JSON game's `clocks` and `analysis`. A list in an odd shape costs its figures, not the game."""

import json
import re
from dataclasses import replace
from typing import Any

import chess

from plymill.model.evaluation import Analysis, Evaluation
from plymill.model.game import Game, Notice, Ply
from plymill.model.text import quote
from plymill.reading.clocks import CENTISECOND, UNREAD_CLOCK, read_clocks
from plymill.reading.faults import GameError
from plymill.reading.pgn.spelling import ENGLISH, legal_moves
from plymill.reading.scores import UNREAD_EVALUATION, PlayedMoves, read_scores

# Lichess adds the clock of the side that did not get to move.
SPARE_CLOCKS = 1
# An entry with only these says nothing of the score, and hides none.
_BESIDE_THE_SCORE = {"best", "variation", "judgment", "depth", "ply", "move"}


def with_clocks(game: Game, clocks: Any) -> Game:
    if not clocks:
        return game
    if (items := _items(clocks)) is None:
        return _warned(game, _not_a_list(UNREAD_CLOCK, "clocks", clocks))
    if len(items) > len(game.moves) + SPARE_CLOCKS:
        message = f"There are {len(items)} clocks for {len(game.moves)} plies, so none is read."
        return _warned(game, Notice(UNREAD_CLOCK, message))
    given = {ply: x for ply, x in enumerate(items[: len(game.moves)], 1) if x not in (None, "")}
    # Nobody counts fractions of a centisecond, or writes centiseconds as text.
    is_usual = all(
        isinstance(x, int | float) and x % 1 == 0 for x in given.values() if _is_figure(x)
    )
    seconds, unread = read_clocks(
        {ply: _text(clock) for ply, clock in given.items()},
        game.tags.get("TimeControl", ""),
        PlayedMoves(game.start(), game.moves),
        CENTISECOND if is_usual else None,
    )
    moves = tuple(
        Ply(move.san, move.uci, seconds.get(ply, move.clock))
        for ply, move in enumerate(game.moves, 1)
    )
    return _warned(replace(game, moves=moves), *(warning for _, warning in unread))


def with_analysis(game: Game, analysis: Any, line: int) -> Game:
    if not analysis:
        return game
    if (entries := _items(analysis)) is None:
        return _warned(game, _not_a_list(UNREAD_EVALUATION, "analysis", analysis))
    if len(entries) > len(game.moves):
        message = f"There are {len(entries)} evaluations for {len(game.moves)} plies."
        raise GameError("invalid_json", message, line)
    written = {ply: text for ply, entry in enumerate(entries, 1) if (text := _score_text(entry))}
    scores, unread = read_scores(written, PlayedMoves(game.start(), game.moves), in_centipawns=True)
    game = _warned(game, *(warning for _, warning in unread))
    if not scores:
        return game
    board, lines = game.start(), []
    for move, entry in zip(game.moves, entries, strict=False):
        lines.append(_best_line(board, entry) if isinstance(entry, dict) else ())
        board.push(chess.Move.from_uci(move.uci))
    silent = Evaluation()
    positions = tuple(
        Evaluation(scores.get(ply, silent).score, best, scores.get(ply, silent).depth)
        for ply, best in enumerate([*lines, ()])
    )
    # Lichess names a best move for each error, so where it names none there is none.
    names_best_moves = any(lines) or "//lichess.org/" in game.tags.get("Site", "")
    return replace(game, analysis=Analysis(positions, names_best_moves))


def _items(value: Any) -> list[Any] | None:
    if isinstance(value, str):
        return re.split(r"[,;]?\s+|[,;]", value.strip("[] "))
    return value if isinstance(value, list) else None


def _is_figure(value: Any) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and value[:1].isdigit())


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value)


def _score_text(entry: Any) -> str | None:
    """Return an entry's score as a comment would spell it, or the entry itself if it is strange."""
    if not isinstance(entry, dict):
        return None if entry is None else _text(entry)
    given = {name: value for name, value in entry.items() if value is not None}
    if "mate" in given:
        return f"#{_text(given['mate']).removesuffix('.0')}"
    value = given.get("eval", given.get("cp"))
    if value is None:
        return None if given.keys() <= _BESIDE_THE_SCORE else _text(entry)
    # Where a program keeps centipawns as floats, the point says nothing of their unit.
    is_whole = isinstance(value, float) and value.is_integer()
    return (
        _score_text(value) if isinstance(value, dict) else _text(int(value) if is_whole else value)
    )


def _not_a_list(code: str, name: str, value: Any) -> Notice:
    shown = quote(_text(value))
    return Notice(code, f'The field "{name}" is not read: {shown} is no list, of one item a ply.')


def _warned(game: Game, *warnings: Notice) -> Game:
    return replace(game, warnings=(*game.warnings, *warnings))


def _best_line(start: chess.Board, entry: dict[str, Any]) -> tuple[str, ...]:
    """Return the entry's variation, as far as it is legal, or else its best move alone."""
    best, variation = _play(start, entry.get("best")), _play(start, entry.get("variation"))
    return variation if variation[: len(best)] == best else best


def _play(start: chess.Board, line: Any) -> tuple[str, ...]:
    if not line:
        return ()
    board = start.copy(stack=False)
    for word in map(_text, _items(line) or []):
        if not word or len(moves := legal_moves(word.rstrip("+#") or word, ENGLISH, board)) != 1:
            break
        board.push(moves[0])
    return tuple(move.uci() for move in board.move_stack)
