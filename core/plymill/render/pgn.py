"""Annotated PGN: the user's game as it came, with evaluations, verdicts and better lines."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace

import chess

from plymill.model.game import Annotations, Note
from plymill.model.notation import (
    ERRORS,
    MARKS,
    clock_time,
    line_in_san,
    numbered_line,
    pawns,
    positions,
)
from plymill.model.record import Eval, MoveRecord, Record, Report
from plymill.model.tags import ODD_RESULT_TAG, RESULTS, ROSTER, UNKNOWN_RESULT
from plymill.model.text import printable
from plymill.reading.pgn.comments import (
    EVAL_COMMAND,
    OWN_MARK,
    own_mark,
    own_prose,
    own_warning,
    without_lichess_verdict,
)

LINE_WIDTH = 79
BEST_LINE_PLIES = 12
# The glyphs from ! to ?!, of which a move takes one.
MOVE_NAGS = range(1, 7)

# Spaces where a line must not break: inside a command, next to a bracket, after a move's number,
# and before what other readers would take for an escaped line or a tag.
_UNBREAKABLE = re.compile(
    r" (?:(?<=\[%eval )|(?<=\[%clk )|(?<=\[%plymill )|(?<=[{(] )|(?<=[\d.]\. )|(?=[%\[})]|\$\d))"
)
_HELD_SPACE = "\0"


def render_pgn(reports: Iterable[Report]) -> Iterator[str]:
    """Yield each game. One that could not be read has no PGN, and is left out."""
    for report in reports:
        record = report.record
        if record.status == "rejected" and not record.moves:
            continue
        tags = _tags(record)
        notes = _notes(record, report.annotations or Annotations())
        lines = [f'[{name} "{_escaped(value)}"]' for name, value in tags.items()]
        movetext = " ".join([*_movetext(record, notes), tags["Result"]])
        yield "\n".join([*lines, "", *_wrapped(movetext), "", ""])


def _notes(record: Record, annotations: Annotations) -> dict[int, Note]:
    """Return what came with the game, less the verdicts on each ply that *record* judges anew."""
    judged = record.basis.plies if record.basis else -1
    notes = {
        note.ply: without_lichess_verdict(note) if note.ply <= judged else note
        for note in annotations.notes
    }
    for verdict in annotations.verdicts:
        if verdict.ply > judged:
            note = notes.get(verdict.ply, Note(verdict.ply))
            notes[verdict.ply] = Note(
                verdict.ply,
                verdict.nags + note.nags,
                note.comments + verdict.comments
                if verdict.ply
                else verdict.comments + note.comments,
                note.variations + verdict.variations,
            )
    return notes


def _tags(record: Record) -> dict[str, str]:
    tags = {"Result": UNKNOWN_RESULT} | record.tags
    if tags["Result"] not in RESULTS:
        tags |= {"Result": UNKNOWN_RESULT, ODD_RESULT_TAG: tags["Result"]}
    # Other programs know fewer spellings of these than plymill does.
    if record.chess960:
        tags["Variant"] = "Chess960"
    elif tags.get("Variant", "Standard") not in ("Standard", "From Position"):
        tags["Variant"] = "Standard"
    if record.start_fen or record.chess960:
        tags |= {"SetUp": "1", "FEN": record.start_fen or chess.STARTING_FEN}
    else:
        tags = {name: value for name, value in tags.items() if name not in ("SetUp", "FEN")}
    return {name: tags[name] for name in ROSTER if name in tags} | tags


def _escaped(value: str) -> str:
    return printable(value).replace("\\", "\\\\").replace('"', '\\"')


def _wrapped(movetext: str) -> list[str]:
    held = _UNBREAKABLE.sub(_HELD_SPACE, printable(movetext))
    lines = textwrap.wrap(held, LINE_WIDTH, break_long_words=False, break_on_hyphens=False)
    return [line.replace(_HELD_SPACE, " ") for line in lines]


def _movetext(record: Record, notes: dict[int, Note]) -> Iterator[str]:
    yield from _comments(*(own_warning(warning.message) for warning in record.warnings))
    if basis := record.basis:
        mark = OWN_MARK if basis.names_best_moves else ""
        yield from _comments(_joined(eval_command(basis.start_eval, basis.start_depth), mark))
    yield from _comments(own_prose(record.summary), *notes.get(0, Note(0)).comments)
    needs_number = True
    for board, move in positions(record):
        yield numbered_line(board, [move.san]) if needs_number or board.turn else move.san
        # A checkmate past the last evaluation is not scored, and "#0" would have it scored.
        evaluation = "" if basis and move.ply > basis.plies else _move_eval_command(move)
        remarks = list(_remarks(board, move, notes.get(move.ply, Note(move.ply)), evaluation))
        yield from remarks
        needs_number = bool(remarks)


def _remarks(board: chess.Board, move: MoveRecord, note: Note, evaluation: str) -> Iterator[str]:
    # The user's own opinion of a move stands.
    is_marked = any(nag in MOVE_NAGS for nag in note.nags)
    nag = MARKS[move.label][0] if move.label in MARKS and not is_marked else None
    better = line_in_san(board, move.line[:BEST_LINE_PLIES]) if move.label in ERRORS else []
    advice = f"{better[0]} was best." if better else ""
    if any(advice in comment for comment in note.comments):
        advice = ""

    yield from (f"${each}" for each in (nag, *note.nags) if each is not None)
    if evaluation:
        # One that could not be read would stand against the new one.
        rests = (" ".join(EVAL_COMMAND.sub("", comment).split()) for comment in note.comments)
        note = replace(note, comments=tuple(rests))
    yield from _comments(_joined(evaluation, _clock_command(move)), *note.comments)
    if move.label and (nag or advice):
        yield from _comments(_joined(f"{move.label.capitalize()}.", advice, own_mark(nag)))
    yield from _comments(own_prose(move.comment))
    yield from (f"( {variation} )" for variation in note.variations)
    line = numbered_line(board, better)
    if better and not any(f"{known} ".startswith(f"{line} ") for known in note.variations):
        yield f"( {line} {{ {OWN_MARK} }} )"


def _move_eval_command(move: MoveRecord) -> str:
    is_scored_mate = move.eval is None and move.win is not None
    return "[%eval #0]" if is_scored_mate else eval_command(move.eval, move.depth)


def eval_command(value: Eval | None, depth: int | None) -> str:
    spelt = pawns(value).removeprefix("+").replace("-M", "#-").replace("M", "#")
    return f"[%eval {spelt}{f',{depth}' if depth else ''}]" if value else ""


def _clock_command(move: MoveRecord) -> str:
    return "" if move.clock is None else f"[%clk {clock_time(move.clock)}]"


def _comments(*texts: str) -> Iterator[str]:
    return (f"{{ {text} }}" for text in texts if text)


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))
