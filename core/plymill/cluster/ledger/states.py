"""A game's states, and every change from one to another. No other module writes `games.state`.

                       add ──▶ no_moves, rejected
                        │
                        ▼
    ┌───── retry ──▶ waiting ─────────────┐
    │                 │   ▲               │
    │           claim │   │ release       │
    │                 ▼   │               │ cancel
    │               searching ────────────┤
    │                   │ end             │
    ├───── failed ◀─────┴─────▶ done      │
    │                                     │
    └───── cancelled ◀────────────────────┘

Analysing again takes `done` games back too. Erasing makes any game `cancelled` for good.
Each change runs in its caller's transaction, on a bounded number of games, and keeps the counters
in step with them. Rows are locked in one order, so that writers cannot deadlock: games, batches,
shares, totals, usage.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    LargeBinary,
    bindparam,
    func,
    insert,
    select,
    update,
)

from plymill.cluster.ledger import shares, totals, usage
from plymill.cluster.ledger.counters import Change, change_batch
from plymill.cluster.ledger.database import STEP_ROWS, AnyRow, unlocked
from plymill.cluster.ledger.schema import batches, games, notifications, pack, summaries
from plymill.cluster.ledger.summaries import (
    Summary,
    add_summaries,
    complete_summaries,
    summary_as_read,
)
from plymill.model.batch import Kind
from plymill.model.game import Game, Notice, position_count
from plymill.model.record import Status, status_as_read


class GameState(StrEnum):
    """A record calls the first two `pending`. Each of the others is its record's status."""

    #: Stored, and costing nothing until its turn comes.
    WAITING = "waiting"
    #: An aggregator holds it, and has its passes in memory.
    SEARCHING = "searching"
    DONE = "done"
    NO_MOVES = "no_moves"
    REJECTED = "rejected"
    FAILED = "failed"
    CANCELLED = "cancelled"


PENDING = (GameState.WAITING, GameState.SEARCHING)
RETRIABLE = (GameState.FAILED, GameState.CANCELLED)
ERASED = Notice("erased", "The game has been erased.")
IS_KEPT = games.c.error_code.is_distinct_from(ERASED.code)

_GAMES = select(*games.c["id", "batch_id", "number", "state", "positions"])
_EACH_GAME = update(games).where(games.c.id == bindparam("game_key"))
_WITH_KEYS = games.c.id.in_(bindparam("keys", expanding=True))


def status_of(row: AnyRow) -> Status:
    status: Status = "pending" if row.state in PENDING else row.state
    return status


def failure_of(row: AnyRow) -> Notice | None:
    return Notice(row.error_code, row.error) if row.error else None


@dataclass(frozen=True, slots=True)
class NewGame:
    status: Status
    positions: int
    packed: bytes
    summary: Summary | None = None

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(status_as_read(game), position_count(game), pack(game), summary_as_read(game))

    @classmethod
    def of_last_position(cls, game: Game) -> Self:
        return cls("pending", 1, pack(game))


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a game that an aggregator holds has ended."""

    game_key: int
    status: Status
    record: bytes | None = None
    error: Notice | None = None
    summary: Summary | None = None
    #: What the engines searched for it.
    nodes: int = 0
    #: The game as it was claimed. An erasure may have changed it since.
    packed: bytes | None = None


@dataclass(frozen=True, slots=True)
class _Move:
    #: A row of `_GAMES`, as it was before.
    game: AnyRow
    to: str
    is_new: bool = False


def add(connection: Connection, batch: AnyRow, new: Sequence[NewGame], *, is_last: bool) -> None:
    """Store a batch's next games as `waiting`. Those with nothing to search have ended already."""
    rows = [
        {
            "batch_id": batch.id,
            "number": number,
            "state": GameState.WAITING if game.status == "pending" else game.status,
            "positions": game.positions,
            "game": game.packed,
        }
        for number, game in enumerate(new, batch.total)
    ]
    if not rows:
        change_batch(connection, batch.id, Change(), is_read=is_last)
        return
    connection.execute(insert(games), rows)
    added = connection.execute(
        _GAMES.where(games.c.batch_id == batch.id, games.c.number >= batch.total).order_by(
            games.c.number
        )
    ).all()
    add_summaries(connection, batch, [(r.id, g.summary) for r, g in zip(added, new, strict=True)])
    _notify(connection, [row.id for row in added if row.state not in PENDING])
    _settle(connection, [_Move(row, row.state, is_new=True) for row in added], is_read=is_last)
    if batch.kind == Kind.GAMES and not batch.is_cancelled:
        sent = sum(game.status == "pending" for game in new)
        usage.add(connection, batch.owner, {"games_sent": sent})


_NEXT_WAITING = unlocked(
    _GAMES.add_columns(games.c.game)
    .where(
        games.c.batch_id == bindparam("batch"),
        games.c.state == GameState.WAITING,
        games.c.number >= bindparam("first"),
    )
    .order_by(games.c.number)
    .limit(bindparam("limit"))
)


def claim(connection: Connection, batch: AnyRow, aggregator: str, limit: int) -> Sequence[AnyRow]:
    """Make a batch's first `waiting` games `searching`, held by *aggregator*, and return them."""
    chosen = {"batch": batch.id, "first": batch.first_waiting, "limit": min(limit, STEP_ROWS)}
    rows = connection.execute(_NEXT_WAITING, chosen).all()
    _move(connection, rows, GameState.SEARCHING, aggregator)
    return rows


def release(connection: Connection, *conditions: ColumnElement[bool]) -> int:
    """Make `waiting` some of the `searching` games that meet *conditions*. Return how many."""
    held = _GAMES.where(games.c.aggregator.is_not(None), *conditions).limit(STEP_ROWS)
    rows = connection.execute(unlocked(held)).all()
    _move(connection, rows, GameState.WAITING)
    return len(rows)


_HELD = (
    _GAMES.add_columns(games.c.game)
    .where(_WITH_KEYS, games.c.aggregator == bindparam("aggregator"))
    .order_by(games.c.id)
    .with_for_update()
)


# A game that fails when it is analysed again keeps its old record.
_END = _EACH_GAME.values(
    record=func.coalesce(bindparam("new_record", type_=LargeBinary), games.c.record)
)
_NOTIFY = insert(notifications).from_select(
    ["owner", "type", "created_at", "game_id"],
    select(summaries.c.owner, "game." + games.c.state, bindparam("now", type_=Double), games.c.id)
    .join_from(games, summaries)
    .where(_WITH_KEYS)
    .order_by(games.c.id),
)


def _notify(connection: Connection, keys: Sequence[int]) -> None:
    if keys:
        connection.execute(_NOTIFY, {"keys": keys, "now": time.time()})


def end(connection: Connection, aggregator: str, outcomes: Sequence[Outcome]) -> Collection[int]:
    """Make `done` or `failed` the games that *aggregator* still holds, and return their keys."""
    asked = {"keys": [each.game_key for each in outcomes], "aggregator": aggregator}
    held = {row.id: row for row in connection.execute(_HELD, asked)}
    ended = [each for each in outcomes if each.game_key in held]
    ended = [each for each in ended if each.packed in (None, held[each.game_key].game)]
    if ended:
        rows = [
            {
                "game_key": each.game_key,
                "state": each.status,
                "aggregator": None,
                "new_record": each.record,
                "error_code": each.error and each.error.code,
                "error": each.error and each.error.message,
            }
            for each in ended
        ]
        connection.execute(_END, rows)
        complete_summaries(connection, [(each.game_key, each.summary) for each in ended])
        _notify(connection, [each.game_key for each in ended])
        settled = _settle(connection, [_Move(held[each.game_key], each.status) for each in ended])
        used: dict[str, Counter[str]] = defaultdict(Counter)
        for each in (each for each in ended if each.status == "done"):
            game = held[each.game_key]
            batch = settled[game.batch_id]
            is_game = int(batch.kind == Kind.GAMES)
            used[batch.owner].update(games=is_game, positions=game.positions, nodes=each.nodes)
        for owner in sorted(used):
            usage.add(connection, owner, used[owner])
    return {each.game_key for each in ended}


def cancel(connection: Connection, batch_id: str) -> None:
    """Make some of a batch's pending games `cancelled`, and first those that cost engine time."""
    rows: list[AnyRow] = []
    for state in (GameState.SEARCHING, GameState.WAITING):
        some = _GAMES.where(games.c.batch_id == batch_id, games.c.state == state)
        some = some.order_by(games.c.number).limit(STEP_ROWS - len(rows))
        rows += connection.execute(unlocked(some))
    _move(connection, rows, GameState.CANCELLED)


def erase(connection: Connection, whole: Sequence[AnyRow], changed: Sequence[AnyRow]) -> None:
    """Empty the *whole* games, and take from their aggregators those that have *changed*.

    An empty row stays, so that a batch keeps a record for each index. The caller locks the rows.
    """
    held = [row for row in changed if row.state == GameState.SEARCHING]
    moves = {GameState.CANCELLED: whole, GameState.WAITING: held}
    for state, rows in moves.items():
        keys = [row.id for row in rows]
        connection.execute(_MOVE, {"keys": keys, "state": state, "aggregator": None})
    empty: dict[str, object] = {"game": pack(Game()), "record": None}
    empty |= {"error_code": ERASED.code, "error": ERASED.message}
    connection.execute(update(games).where(games.c.id.in_(row.id for row in whole)).values(empty))
    _settle(connection, [_Move(row, state) for state, rows in moves.items() for row in rows])


def retry(
    connection: Connection, batch_id: str, among: Sequence[GameState], after: int, **values: object
) -> int | None:
    """Make `waiting` some games *among* these states, and reopen their batch with *values*.

    Their numbers are above *after*. Return the last, if there may be more.
    """
    some = _GAMES.where(
        games.c.batch_id == batch_id, games.c.state.in_(among), games.c.number > after, IS_KEPT
    )
    rows = connection.execute(some.order_by(games.c.number).limit(STEP_ROWS)).all()
    if rows:
        _move(connection, rows, GameState.WAITING, None, finished_at=None, **values)
    elif values:
        change_batch(connection, batch_id, Change(), finished_at=None, **values)
    return rows[-1].number if len(rows) == STEP_ROWS else None


_MOVE = update(games).where(_WITH_KEYS).values(finish_order=None, error_code=None, error=None)


def _move(
    connection: Connection,
    rows: Sequence[AnyRow],
    to: GameState,
    aggregator: str | None = None,
    **values: object,
) -> None:
    if rows:
        keys = [row.id for row in rows]
        connection.execute(_MOVE, {"keys": keys, "state": to, "aggregator": aggregator})
        _settle(connection, [_Move(row, to) for row in rows], **values)


def _settle(connection: Connection, moves: Sequence[_Move], **values: object) -> dict[str, AnyRow]:
    """Bring the counters in step with games that have moved, and set their batches' *values*.

    Many writers may want one batch's row, so this comes last in a transaction.
    """
    by_batch = defaultdict(list)
    for move in moves:
        by_batch[move.game.batch_id].append(move)
    changed, finishes = [], []
    for batch_id, own in sorted(by_batch.items()):
        change = _change(own)
        batch = change_batch(connection, batch_id, change, **values)
        changed.append((batch, change))
        # Numbered under the batch's lock, so that a client's cursor never skips a late commit.
        ended = enumerate(
            (move for move in own if move.to not in PENDING),
            batch.finishes - change["finishes"] + 1,
        )
        finishes += [{"game_key": move.game.id, "finish_order": n} for n, move in ended]
        if change["waiting"]:
            _find_first_waiting(connection, batch, min(move.game.number for move in own))
    if finishes:
        connection.execute(_EACH_GAME, finishes)
    shares.follow(connection, changed)
    totals.follow(connection, changed)
    return {batch.id: batch for batch, _ in changed}


def _change(moves: Sequence[_Move]) -> Change:
    change = Change()
    for move in moves:
        positions = move.game.positions
        if move.is_new:
            change.update(total=1, positions=positions)
        else:
            change.subtract(_counted_as(move.game.state, positions))
        change.update(_counted_as(move.to, positions), finishes=move.to not in PENDING)
    return change


def _counted_as(state: str, positions: int) -> dict[str, int]:
    if state not in PENDING:
        return {state: 1}
    return {"pending": 1, "positions_pending": positions, "waiting": state == GameState.WAITING}


_FIND_FIRST_WAITING = (
    update(batches)
    .where(batches.c.id == bindparam("batch"))
    .values(
        first_waiting=select(func.min(games.c.number))
        .where(
            games.c.batch_id == bindparam("batch"),
            games.c.state == GameState.WAITING,
            games.c.number >= bindparam("first"),
        )
        .scalar_subquery()
    )
)


def _find_first_waiting(connection: Connection, batch: AnyRow, first_moved: int) -> None:
    """While a backup runs, the index keeps the games that have left. Claims start behind those."""
    first = first_moved if batch.first_waiting is None else min(batch.first_waiting, first_moved)
    connection.execute(_FIND_FIRST_WAITING, {"batch": batch.id, "first": first})
