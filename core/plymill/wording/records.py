"""A record's words. They are stored in English, and made again from its facts in any language."""

from plymill.model.record import MoveRecord, Record
from plymill.wording.language import DEFAULT_LANGUAGE
from plymill.wording.names import Names
from plymill.wording.sentences import explained
from plymill.wording.summaries import summarised


def sentence(move: MoveRecord, language: str = DEFAULT_LANGUAGE) -> str | None:
    return explained(move.san, move.explanation, Names(language)) if move.explanation else None


def summary(record: Record, language: str = DEFAULT_LANGUAGE) -> str | None:
    return summarised(record.moves, record.tags.get("Result"), Names(language))


def translated(record: Record, language: str) -> Record:
    """Return *record* with its comments and its summary in *language*."""
    if language == DEFAULT_LANGUAGE:
        return record
    moves = tuple(
        move.model_copy(update={"comment": sentence(move, language)}) if move.explanation else move
        for move in record.moves
    )
    return record.model_copy(update={"moves": moves, "summary": summary(record, language)})
