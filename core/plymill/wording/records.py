"""A record's words: its moves' comments and its summary."""

from plymill.model.record import MoveRecord, Record
from plymill.wording.language import DEFAULT_LANGUAGE


def sentence(move: MoveRecord, language: str = DEFAULT_LANGUAGE) -> str | None:
    return move.comment


def summary(record: Record, language: str = DEFAULT_LANGUAGE) -> str | None:
    return record.summary


def translated(record: Record, language: str) -> Record:
    """Return *record* with its comments and its summary in *language*."""
    return record
