"""Reading plymill's own records, which hold all that scoring needs."""

import re
from dataclasses import replace
from typing import Any

from plymill.model.evaluation import Mate, Score
from plymill.model.game import Game
from plymill.model.record import Record, to_score
from plymill.model.replay import game_of_record
from plymill.model.tags import standard_name
from plymill.reading.faults import GameError
from plymill.reading.json.shapes import MAX_CLOCK_SECONDS, MAX_SCORE
from plymill.reading.limits import Limits
from plymill.reading.pgn.game import read_game
from plymill.reading.pgn.split import RawGame

# python-chess raises an error for a move from a square to itself.
_UCI = re.compile(r"([a-h][1-8])(?!\1)[a-h][1-8][qrbn]?")


def checked_game_of_record(value: dict[str, Any], line: int, limits: Limits) -> Game:
    """As `game_of_record`, for a record from a file, which anyone may have edited."""
    # `check` has a status of its own.
    record = Record.model_validate(
        value | ({"status": "pending"} if value["status"] == "ok" else {})
    )
    if fault := _fault(record):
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


def _fault(record: Record) -> str | None:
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
