"""Profiles from the facts that are stored beside the summaries, with no record unpacked."""

from collections import Counter

from sqlalchemy import ColumnElement, and_, case, func, select

from plymill.cluster.ledger import lookup
from plymill.cluster.ledger.batches import find
from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.schema import game_facts, games, summaries, unpack
from plymill.cluster.ledger.summaries import SUMMARY_VERSION
from plymill.model.batch import game_id
from plymill.model.record import Record
from plymill.players.comparison import Played
from plymill.players.facts import SideFacts, facts_of
from plymill.players.names import choose_name, name_key
from plymill.players.profile import Profile, profile_of

#: A few seconds' work.
MAX_GAMES = 5_000


def names_in(database: Database, owner: str, batch_id: str) -> Counter[str]:
    """Return how many of a batch's games each name has."""
    in_batch = summaries.c.batch_id == batch_id
    counts: Counter[str] = Counter()
    with database.reading() as connection:
        find(connection, owner, batch_id)
        for side in (summaries.c.white, summaries.c.black):
            for name, count in connection.execute(
                select(side, func.count()).where(in_batch).group_by(side)
            ):
                counts[name] += count
    return counts


def of_batch(database: Database, owner: str, batch_id: str, wanted: str) -> Profile:
    counts = names_in(database, owner, batch_id)
    name = choose_name(wanted, counts)
    key = name_key(name)
    spellings = [each for each in counts if name_key(each) == key]
    is_white = summaries.c.white.in_(spellings)
    is_either = is_white != summaries.c.black.in_(spellings)
    return _of_games(database, name, and_(summaries.c.batch_id == batch_id, is_either), is_white)


def of_member(database: Database, owner: str, member: str) -> Profile:
    name = lookup.name_of(database, owner, member)
    is_white = summaries.c.white_member.is_not_distinct_from(member)
    return _of_games(database, name, lookup.of_member(owner, member), is_white)


def _of_games(
    database: Database, player: str, chosen: ColumnElement[bool], is_white: ColumnElement[bool]
) -> Profile:
    """Return the profile from the *chosen* rows of `summaries`, whose owner the caller checks."""
    with database.reading() as connection:
        total = connection.scalar(select(func.count(summaries.c.game_id)).where(chosen)) or 0
        rows = connection.execute(
            select(
                *games.c["id", "batch_id", "number"],
                (summaries.c.scoring >= SUMMARY_VERSION).label("is_current"),
                is_white.label("is_white"),
                case((is_white, game_facts.c.white), else_=game_facts.c.black).label("facts"),
            )
            .select_from(summaries.join(games).outerjoin(game_facts))
            .where(chosen, summaries.c.blunders.is_not(None))
            .order_by(summaries.c.game_id.desc())
            .limit(MAX_GAMES)
        ).all()
    played = [
        Played(facts, row.number, game_id(row.batch_id, row.number))
        for row in reversed(rows)
        if (facts := _facts(database, row))
    ]
    return profile_of(player, played, left_out=total - len(played))


def _facts(database: Database, row: AnyRow) -> SideFacts | None:
    if row.is_current:
        return unpack(SideFacts, row.facts) if row.facts else None
    # No aggregator has come to this game since the upgrade.
    with database.reading() as connection:
        packed = connection.scalar(select(games.c.record).where(games.c.id == row.id))
    return facts_of(unpack(Record, packed)).of(bool(row.is_white)) if packed else None
