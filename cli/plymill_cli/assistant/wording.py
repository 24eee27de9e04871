"""The phrases that the answers share."""

import chess

from plymill.model.notation import line_in_san, numbered_line
from plymill.model.notices import player
from plymill.model.record import RatingEstimate, Record
from plymill.model.text import printable

LINE_PLIES = 8
TAG_CHARACTERS = 80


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
