"""The summary of each game, by which the pages sort and search a batch, and its sides' facts."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import chess
from sqlalchemy import Connection, bindparam, delete, insert, update

from plymill.cluster.ledger.database import AnyRow
from plymill.cluster.ledger.schema import game_facts, pack, summaries
from plymill.model.folding import folded
from plymill.model.game import Game
from plymill.model.members import MAX_ID_CHARACTERS, member_of
from plymill.model.notices import NAME_CHARACTERS, player
from plymill.model.record import Record
from plymill.model.text import printable
from plymill.players.facts import FACTS_VERSION, facts_of
from plymill.scoring.rating.marks import Mark
from plymill.scoring.score import SCORING_VERSION

#: Goes up whenever the same evaluations would give another summary.
SUMMARY_VERSION = SCORING_VERSION + FACTS_VERSION + 3

#: Some of a summary's columns, by name. A scored game's has its row of `game_facts` under `FACTS`.
Summary = Mapping[str, Any]
FACTS = "facts"

# With the moves, these tell a game that has no id from any other.
_TELLING_TAGS = ("White", "Black", "WhiteMember", "BlackMember", "Date", "Round", "UTCTime")


def search_words(text: str) -> list[str]:
    return folded(text).replace(",", " ").split()


def identity_of_id(own_id: str) -> str:
    return _digest("id", own_id)


def _digest(*parts: str) -> str:
    return hashlib.blake2b("\n".join(parts).encode(), digest_size=12).hexdigest()


def _identity(game: Game, own_id: str | None) -> str:
    if own_id:
        return identity_of_id(own_id)
    tags = (game.tags.get(name, "") for name in _TELLING_TAGS)
    return _digest("moves", *tags, game.start_fen or "", *(move.uci for move in game.moves))


def _member(game: Game, color: chess.Color) -> str | None:
    member = member_of(game.tags, color)
    return member and member[:MAX_ID_CHARACTERS]


def summary_as_read(game: Game) -> Summary:
    own_id = game.tags["GameId"] if game.tags.get("GameId", "").strip("?-") else None
    white, black = (printable(player(game.tags, side)) for side in ("White", "Black"))
    return {
        "white": white,
        "black": black,
        "white_key": folded(white),
        "black_key": folded(black),
        "result": printable(game.tags.get("Result", "*")[:NAME_CHARACTERS]),
        "plies": len(game.moves),
        "own_id": own_id,
        "identity": _identity(game, own_id),
        "white_member": _member(game, chess.WHITE),
        "black_member": _member(game, chess.BLACK),
        "has_metadata": game.metadata is not None,
        "warnings": len(game.warnings),
        "scoring": SUMMARY_VERSION,
    }


def summary_as_scored(
    record: Record,
    boards: Sequence[chess.Board] = (),
    marks: Mapping[chess.Color, Mark] | None = None,
) -> Summary:
    labels = [move.label for move in record.moves]
    whites = record.white.labels if record.white else {}
    opening = record.opening and f"{record.opening.eco} {record.opening.name}"
    return {
        "opening": opening,
        "opening_key": opening and folded(opening),
        "white_accuracy": record.white and record.white.accuracy,
        "black_accuracy": record.black and record.black.accuracy,
        "mistakes": labels.count("mistake") + labels.count("miss"),
        "blunders": labels.count("blunder"),
        "white_mistakes": whites.get("mistake", 0) + whites.get("miss", 0),
        "white_blunders": whites.get("blunder", 0),
        "warnings": len(record.warnings),
        "scoring": SUMMARY_VERSION,
        FACTS: {side: facts and pack(facts) for side, facts in facts_of(record, boards, marks)},
    }


def add_summaries(
    connection: Connection, batch: AnyRow, added: Iterable[tuple[int, Summary | None]]
) -> None:
    """Store the summaries of the games that were just added to a batch. Positions have none."""
    place = {"batch_id": batch.id, "owner": batch.owner}
    if rows := [{"game_id": key, **place, **each} for key, each in added if each]:
        connection.execute(insert(summaries), rows)


_COMPLETE = update(summaries).where(summaries.c.game_id == bindparam("game_key"))


def complete_summaries(connection: Connection, ended: Iterable[tuple[int, Summary | None]]) -> None:
    """Store summaries that have the same columns, and their facts."""
    rows = [{"game_key": key, **summary} for key, summary in ended if summary]
    facts = [{"game_id": row["game_key"], **row.pop(FACTS)} for row in rows if FACTS in row]
    if rows:
        connection.execute(_COMPLETE, rows)
    if facts:
        keys = [row["game_id"] for row in facts]
        connection.execute(delete(game_facts).where(game_facts.c.game_id.in_(keys)))
        connection.execute(insert(game_facts), facts)
