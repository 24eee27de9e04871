"""A game's review in few words. Every figure is the record's."""

from collections.abc import Iterator
from dataclasses import dataclass

import chess
from mcp.server.mcpserver import Image

from plymill.record import Eval, MoveRecord, RatingEstimate, Record, Side
from plymill.render.notation import ERRORS, MARKS, SIDES, line_in_san, numbered_line, pawns
from plymill.render.notation import positions as positions_of
from plymill.render.notices import notice_text, player
from plymill.render.printable import printable
from plymill_cli.assistant.picture import picture

LINE_PLIES = 8
TAG_CHARACTERS = 80
SHOWN_WARNINGS = 3
PRAISED = ("brilliant", "great")


@dataclass(frozen=True, slots=True)
class Moment:
    """A move, with the position and the evaluation before it, and the best play after it."""

    board: chess.Board
    before: Eval | None
    move: MoveRecord
    sequel: tuple[str, ...]

    def played(self) -> str:
        mark = MARKS[self.move.label][1] if self.move.label in MARKS else ""
        return numbered_line(self.board, [self.move.san + mark])

    def told(self) -> str:
        after = self.board.copy()
        after.push_uci(self.move.uci)
        swing = f"{pawns(self.before)} to {pawns(self.move.eval) or 'checkmate'}"
        lines = [
            f"{self.played()} ({self.move.label}, {swing}). {self.move.comment or ''}".strip(),
            self.move.line and f"  Best: {line_text(self.board, self.move.line)}",
            self.sequel and f"  After the move played: {line_text(after, self.sequel)}",
            f"  FEN before it: {self.board.fen()}",
        ]
        return "\n".join(line for line in lines if isinstance(line, str))

    def picture(self) -> Image:
        played = None if self.move.uci == self.move.best else self.move.uci
        return picture(self.board, best=self.move.best, played=played, bottom=self.board.turn)


def moments(record: Record) -> Iterator[Moment]:
    before = record.basis.start_eval if record.basis else None
    sequels = [move.line for move in record.moves[1:]]
    sequels.append(record.basis.end_line if record.basis else ())
    for (board, move), sequel in zip(positions_of(record), sequels, strict=False):
        yield Moment(board.copy(stack=False), before, move, sequel)
        before = move.eval


def game_answer(record: Record, *, pictures: bool) -> list[str | Image]:
    every = list(moments(record))
    key = [moment for moment in every if moment.move.ply in (record.key_moments or ())]
    summary = [_heading(record), opening(record), searched_by(record)]
    summary += [notice_text("Warning", warning) for warning in record.warnings[:SHOWN_WARNINGS]]
    for color, side in ((chess.WHITE, record.white), (chess.BLACK, record.black)):
        own = [moment for moment in every if moment.board.turn == color]
        summary += _side(SIDES[color], side, own) if side else []
    summary.append("Key moments follow." if key else "No move was a key moment.")
    answer: list[str | Image] = ["\n".join(filter(None, summary))]
    for moment in key:
        answer += [moment.told(), moment.picture()] if pictures else [moment.told()]
    return answer


def line_text(board: chess.Board, line: tuple[str, ...]) -> str:
    return numbered_line(board, line_in_san(board, line[:LINE_PLIES]))


def tag(record: Record, name: str) -> str:
    """Return a stranger's text, short and on one line; or nothing if it only says "unknown"."""
    value = record.tags.get(name, "")
    return printable(value[:TAG_CHARACTERS]) if value.strip("?.-*") else ""


def named(record: Record, side: str) -> str:
    rating = tag(record, f"{side}Elo")
    return printable(player(record.tags, side)) + (f" ({rating})" if rating else "")


def opening(record: Record) -> str:
    return f"{record.opening.eco} {record.opening.name}" if record.opening else ""


def searched_by(record: Record) -> str:
    return f"Searched by {record.engine.name}, {record.engine.preset}." if record.engine else ""


def estimate_text(estimate: RatingEstimate) -> str:
    return f"about {estimate.value} (80% interval {estimate.low} to {estimate.high})"


def _heading(record: Record) -> str:
    players = f"{named(record, 'White')} - {named(record, 'Black')}"
    is_named = tag(record, "White") or tag(record, "Black")
    facts = [is_named and players, *(tag(record, name) for name in ("Result", "Event", "Date"))]
    return ", ".join([*filter(None, facts), f"{len(record.moves)} plies"])


def _side(name: str, side: Side, own: list[Moment]) -> list[str]:
    if side.accuracy is None:
        return []
    phases = ", ".join(f"{phase} {value:.0f}" for phase, value in side.phases if value is not None)
    figures = f"{name}: accuracy {side.accuracy:.1f}" + (f" ({phases})" if phases else "")
    if side.estimated_rating:
        figures += f", played like {estimate_text(side.estimated_rating)}"
    marked = {
        label: [moment.played() for moment in own if moment.move.label == label]
        for label in (*PRAISED, *reversed(ERRORS))
    }
    return [
        figures,
        *(f"  {label}: {', '.join(found)}" for label, found in marked.items() if found),
    ]
