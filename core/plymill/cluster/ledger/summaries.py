"""The summary of each game, by which the pages sort and search a batch, and its sides' facts."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, bindparam, insert, update

from plymill.cluster.ledger.schema import game_facts, pack, summaries
from plymill.model.game import Game
from plymill.model.notices import NAME_CHARACTERS, player
from plymill.model.record import Record
from plymill.model.text import printable
from plymill.players.facts import FACTS_VERSION, facts_of
from plymill.players.names import folded
from plymill.scoring.score import SCORING_VERSION

#: Goes up whenever the same evaluations would give another summary.
SUMMARY_VERSION = SCORING_VERSION + FACTS_VERSION

#: Some of a summary's columns, by name. A scored game's has its row of `game_facts` under `FACTS`.
Summary = Mapping[str, Any]
FACTS = "facts"


def search_words(text: str) -> list[str]:
    return folded(text).replace(",", " ").split()


def summary_as_read(game: Game) -> Summary:
    white, black = (printable(player(game.tags, side)) for side in ("White", "Black"))
    return {
        "white": white,
        "black": black,
        "white_key": folded(white),
        "black_key": folded(black),
        "result": printable(game.tags.get("Result", "*")[:NAME_CHARACTERS]),
        "plies": len(game.moves),
        "warnings": len(game.warnings),
        "scoring": SUMMARY_VERSION,
    }


def summary_as_scored(record: Record) -> Summary:
    labels = [move.label for move in record.moves]
    opening = record.opening and f"{record.opening.eco} {record.opening.name}"
    return {
        "opening": opening,
        "opening_key": opening and folded(opening),
        "white_accuracy": record.white and record.white.accuracy,
        "black_accuracy": record.black and record.black.accuracy,
        "mistakes": labels.count("mistake") + labels.count("miss"),
        "blunders": labels.count("blunder"),
        "warnings": len(record.warnings),
        "scoring": SUMMARY_VERSION,
        FACTS: {side: facts and pack(facts) for side, facts in facts_of(record)},
    }


def add_summaries(
    connection: Connection, batch_id: str, added: Iterable[tuple[int, Summary | None]]
) -> None:
    """Store the summaries of the games that were just added to a batch. Positions have none."""
    if rows := [{"game_id": key, "batch_id": batch_id, **each} for key, each in added if each]:
        connection.execute(insert(summaries), rows)


_COMPLETE = update(summaries).where(summaries.c.game_id == bindparam("game_key"))


def complete_summaries(connection: Connection, ended: Iterable[tuple[int, Summary | None]]) -> None:
    """Store summaries that have the same columns, and the facts of games that have none yet."""
    rows = [{"game_key": key, **summary} for key, summary in ended if summary]
    facts = [{"game_id": row["game_key"], **row.pop(FACTS)} for row in rows if FACTS in row]
    if rows:
        connection.execute(_COMPLETE, rows)
    if facts:
        connection.execute(insert(game_facts), facts)
