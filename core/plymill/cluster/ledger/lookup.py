"""Finding an owner's games across batches, the newest first."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, and_, exists, false, or_, select

from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.schema import batches, games, summaries, unpack
from plymill.cluster.ledger.states import PENDING, status_of
from plymill.cluster.ledger.summaries import identity_of_id
from plymill.model.batch import Kind, game_id
from plymill.model.errors import NotFoundError
from plymill.model.game import Game
from plymill.model.members import GamePage, ListedGame
from plymill.model.record import Status

# Batches that are sent together may store their games in another order.
DISORDER_SECONDS = 60

#: What `listed` takes.
_COLUMNS = select(summaries, *games.c["number", "state", "game"], batches.c.created_at)
# By plain equality, PostgreSQL may walk through everyone's newer games to meet the first summary.
LISTED = _COLUMNS.select_from(
    summaries.join(games, games.c.id == summaries.c.game_id + 0).join(batches)
)
_BY_STATUS = _COLUMNS.select_from(summaries.join(games).join(batches))


@dataclass(frozen=True, slots=True)
class Filters:
    member: str | None = None
    #: The sender's own.
    game_id: str | None = None
    batch: str | None = None
    status: Status | None = None
    since: datetime | None = None


def page(
    database: Database, owner: str, filters: Filters, before: int | None, limit: int
) -> GamePage:
    query = _BY_STATUS if filters.status else LISTED
    query = query.where(summaries.c.owner == owner, ~batches.c.is_deleted)
    if filters.member is not None:
        query = query.where(of_member(owner, filters.member, filters.batch))
    if filters.game_id is not None:
        query = query.where(summaries.c.identity == identity_of_id(filters.game_id))
    if filters.batch:
        query = query.where(summaries.c.batch_id == filters.batch)
    if status := filters.status:
        query = query.where(games.c.state.in_(PENDING if status == "pending" else [status]))
    if before is not None:
        query = query.where(summaries.c.game_id < before, games.c.id < before)
    with database.reading() as connection:
        if filters.since:
            query = query.where(_sent_since(connection, owner, filters.since))
        rows = connection.execute(query.order_by(summaries.c.game_id.desc()).limit(limit + 1)).all()
    cursor = rows[limit - 1].game_id if len(rows) > limit else None
    return GamePage(games=list(map(listed, rows[:limit])), next_cursor=cursor)


def name_of(database: Database, owner: str, member: str) -> str:
    """Return the name in the member's newest game, or their id if it has none."""
    newest = select(summaries).where(has_member(owner, member)).order_by(summaries.c.game_id.desc())
    with database.reading() as connection:
        row = connection.execute(newest.limit(1)).one_or_none()
    if row is None:
        raise NotFoundError("No game of yours has this member.")
    name: str = row.white if row.white_member == member else row.black
    return member if name in ("?", "") else name


def has_member(owner: str, member: str) -> ColumnElement[bool]:
    sides = (summaries.c.white_member, summaries.c.black_member)
    return or_(*(and_(summaries.c.owner == owner, side == member) for side in sides))


def of_member(owner: str, member: str, batch_id: str | None = None) -> ColumnElement[bool]:
    """Choose a member's summaries. Of a game's copies, the newest that is scored stands for all."""
    copy = summaries.alias()
    is_scored, is_copy_scored = summaries.c.blunders.is_not(None), copy.c.blunders.is_not(None)
    is_newer = copy.c.game_id > summaries.c.game_id
    better = exists().where(
        copy.c.owner == owner,
        copy.c.identity == summaries.c.identity,
        # Plain equality would lure the planner from the identity's index.
        copy.c.white_member.is_not_distinct_from(member)
        | copy.c.black_member.is_not_distinct_from(member),
        (is_copy_scored & (is_newer | ~is_scored)) | (is_newer & ~is_scored),
        *([copy.c.batch_id == batch_id] if batch_id else []),
    )
    return has_member(owner, member) & ~better


def _sent_since(connection: Connection, owner: str, since: datetime) -> ColumnElement[bool]:
    """With a bound on the key too, or the last page would look through all older games."""
    seconds = since.replace(tzinfo=since.tzinfo or UTC).timestamp()
    first_game = select(games.c.id).where(games.c.batch_id == batches.c.id, games.c.number == 0)
    lowest = connection.scalar(
        select(first_game.scalar_subquery())
        .where(batches.c.owner == owner, batches.c.created_at >= seconds - DISORDER_SECONDS)
        .where(batches.c.kind == Kind.GAMES, first_game.scalar_subquery().is_not(None))
        .order_by(batches.c.created_at)
        .limit(1)
    )
    return (
        (batches.c.created_at >= seconds) & (summaries.c.game_id >= lowest) if lowest else false()
    )


def listed(row: AnyRow) -> ListedGame:
    return ListedGame.model_validate(
        row._asdict()
        | {
            "id": game_id(row.batch_id, row.number),
            "game_id": row.own_id,
            "status": status_of(row),
            "created_at": datetime.fromtimestamp(row.created_at, UTC),
            "metadata": unpack(Game, row.game).metadata if row.has_metadata else None,
        }
    )
