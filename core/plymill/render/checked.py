"""What `check` writes: each game as it was read, and its faults."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import starmap
from typing import Any

from pydantic_core import to_json

from plymill.model.choices import Format
from plymill.model.evaluation import Analysis, Evaluation, Mate
from plymill.model.game import Annotations, Game, Note
from plymill.model.notation import line_in_san, numbered_line, positions
from plymill.model.notices import game_title, notice_text
from plymill.model.record import MoveRecord, Record, Report, status_as_read, to_eval
from plymill.reading.pgn.comments import OWN_MARK
from plymill.render.games import status_counts
from plymill.render.pgn import eval_command, render_pgn
from plymill.render.table import Column, Row, Table
from plymill.render.text import as_array, as_lines, paragraph

CSV_COLUMNS = ("index", "white", "black", "status", "plies", "line", "error", "warnings", "file")


def render_checked(games: Iterable[Game], format: Format) -> Iterator[str]:
    numbered = enumerate(games)
    match format:
        case Format.TABLE:
            yield from _faults(numbered)
        case Format.NDJSON:
            yield from as_lines(starmap(_json, numbered))
        case Format.JSON:
            yield from as_array(starmap(_json, numbered))
        case Format.CSV:
            yield from Table([*map(Column, CSV_COLUMNS)], starmap(_csv_row, numbered)).csv()
        case Format.PGN:
            yield from render_pgn(starmap(_report, numbered))


def _status(game: Game) -> str:
    status = status_as_read(game)
    return "ok" if status == "pending" else status


def _faults(games: Iterable[tuple[int, Game]]) -> Iterator[str]:
    statuses: Counter[str] = Counter()
    with_warnings = 0
    for index, game in games:
        statuses[_status(game)] += 1
        with_warnings += bool(game.warnings)
        notes = [notice_text("rejected", game.error)] if game.error else []
        notes += [notice_text("warning", warning) for warning in game.warnings]
        if notes:
            title = paragraph(game_title(index, game.tags))
            yield title + "".join(paragraph(note, indent=2) for note in notes) + "\n"
    yield status_counts(statuses, with_warnings)


def _json(index: int, game: Game) -> str:
    # Built without `Record`, whose checks of every move would slow clean files down.
    record: dict[str, Any] = {
        "index": index,
        "status": _status(game),
        "error": game.error and asdict(game.error),
        "warnings": list(map(asdict, game.warnings)),
        "tags": game.tags,
        "start_fen": game.start_fen,
        "chess960": game.chess960,
        "moves": [
            {"ply": ply, "san": move.san, "uci": move.uci, "clock": move.clock}
            for ply, move in enumerate(game.moves, 1)
        ],
    }
    return to_json(record).decode()


def _csv_row(index: int, game: Game) -> Row:
    error = game.error
    return [
        *(index, game.tags.get("White"), game.tags.get("Black"), _status(game), len(game.moves)),
        *((error.line, error.message) if error else (None, None)),
        " ".join(warning.message for warning in game.warnings),
        next((each.file for each in (error, *game.warnings) if each), None),
    ]


def _report(index: int, game: Game) -> Report:
    """Return the game with the evaluations and the verdicts that it came with, and no others."""
    record = Record.unscored(game, index, status_as_read(game))
    if not game.analysis:
        return Report(record, game.annotations)
    start, *after = game.analysis.positions
    moves = list(map(_evaluated, record.moves, after))
    record = record.model_copy(update={"moves": (*moves, *record.moves[len(moves) :])})
    # A game from JSON has no side lines, and gives its better lines in its analysis.
    came = game.annotations or Annotations(verdicts=tuple(_better_lines(record, game.analysis)))
    verdicts = {note.ply: note for note in came.verdicts}
    if command := eval_command(to_eval(start.score), start.depth):
        mark = verdicts.get(0, Note(0)).comments
        verdicts[0] = Note(0, comments=(" ".join((command, *mark)),))
    return Report(record, Annotations(came.notes, tuple(verdicts.values())))


def _evaluated(move: MoveRecord, after: Evaluation) -> MoveRecord:
    figures: dict[str, Any] = {"eval": to_eval(after.score), "depth": after.depth}
    # A record tells a checkmate on the board by a winning chance without an evaluation.
    if isinstance(after.score, Mate) and not after.score.moves:
        figures["win"] = 100.0 * after.score.winner
    return move.model_copy(update=figures)


def _better_lines(record: Record, analysis: Analysis) -> Iterator[Note]:
    for (board, move), before in zip(positions(record), analysis.positions, strict=False):
        if before.best != move.uci and (sans := line_in_san(board, before.line)):
            yield Note(move.ply, variations=(f"{numbered_line(board, sans)} {{ {OWN_MARK} }}",))
