"""A game's states, and every change from one to another. No other module writes `games.state`.

                           add ──▶ no_moves, rejected
                            │
                            ▼
    ┌─────── retry ────▶ waiting ◀──── restart_active ────┐
    │                       │ admit                       │
    │                       ▼                             │
    │               ┌─────────────────────────────────────┴────┐
    │               │     ready ── start_passes ──▶ searching  │
    │               │       ▲                           │      │
    │               │       └───── complete_passes ─────┘      │
    │               └───────┬──────────────────────────────────┘
    │                       │ end
    ├─────── failed ◀───────┴───────▶ done
    │
    └─────── cancelled ◀── cancel, from waiting, ready or searching

Only the games in the box, which are called active, have units. Each change runs in its caller's
transaction, and keeps the counters of the batch and of the cluster in step with the games.
"""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import Self

from sqlalchemy import Connection, bindparam, delete, exists, insert, select, update

from plymill.cluster.ledger.counters import change_batch, count
from plymill.cluster.ledger.database import AnyRow
from plymill.cluster.ledger.schema import games, pack, units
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
    """A record calls the first three `pending`. Each of the others is its record's status."""

    #: Stored, and costing nothing until its turn comes.
    WAITING = "waiting"
    #: Its next pass is to be planned or, after the last one, its record made.
    READY = "ready"
    #: Some units of its pass have no result yet.
    SEARCHING = "searching"
    DONE = "done"
    NO_MOVES = "no_moves"
    REJECTED = "rejected"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (GameState.READY, GameState.SEARCHING)
PENDING = (GameState.WAITING, *ACTIVE)
RETRIABLE = (GameState.FAILED, GameState.CANCELLED)

_NEXT_STEP = update(games).values(step=games.c.step + 1)
_EACH_GAME = _NEXT_STEP.where(games.c.id == bindparam("game_key"))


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


def add(connection: Connection, batch: AnyRow, new: Sequence[NewGame], *, is_last: bool) -> None:
    """Store a batch's next games as `waiting`. Those with nothing to search have ended already."""
    rows, finishes = [], 0
    for number, game in enumerate(new, batch.total):
        is_pending = game.status == "pending"
        finishes += not is_pending
        rows.append(
            {
                "batch_id": batch.id,
                "number": number,
                "owner": batch.owner,
                "queue": batch.queue,
                "state": GameState.WAITING if is_pending else game.status,
                "positions": game.positions,
                "finish_order": None if is_pending else batch.finishes + finishes,
                "game": game.packed,
            }
        )
    if rows:
        connection.execute(insert(games), rows)
        add_summaries(connection, batch.id, batch.total, [game.summary for game in new])
    statuses: Counter[str] = Counter(game.status for game in new)
    positions = sum(game.positions for game in new)
    changes = dict(total=len(rows), finishes=finishes, positions=positions, **statuses)
    change_batch(connection, batch.id, changes | {"positions_pending": positions}, is_read=is_last)
    del statuses["pending"]
    if batch.kind == Kind.GAMES:
        count(connection, statuses)


def admit(connection: Connection, keys: Collection[int], aggregator: str) -> None:
    """Make `waiting` games `ready`, for *aggregator* to plan."""
    connection.execute(
        update(games)
        # Written so that SQLite takes the keys, and does not scan every waiting game.
        .where(games.c.id.in_(keys), games.c.state + "" == GameState.WAITING)
        .values(state=GameState.READY, ready_for=aggregator, ready_at=time.time())
    )


def start_passes(connection: Connection, plans: dict[int, str], searching: Collection[int]) -> None:
    """Note the plan version of each `ready` game that has got the units of its next pass.

    A game is now `searching`, unless the cache had its whole pass: then it stays `ready`.
    """
    rows = [
        {
            "game_key": key,
            "plan_version": version,
            "state": GameState.SEARCHING if key in searching else GameState.READY,
        }
        for key, version in plans.items()
    ]
    connection.execute(_EACH_GAME, rows)


_COMPLETE_PASSES = (
    update(games)
    .where(
        games.c.id.in_(bindparam("keys", expanding=True)),
        ~exists().where(units.c.game_id == games.c.id, units.c.findings.is_(None)),
    )
    .values(state=GameState.READY, ready_for=bindparam("me"), ready_at=bindparam("now"))
)


def complete_passes(connection: Connection, keys: Collection[int], aggregator: str) -> bool:
    """Make `ready` those `searching` games whose units all have results. Say if there were any."""
    values = {"keys": list(keys), "me": aggregator, "now": time.time()}
    return connection.execute(_COMPLETE_PASSES, values).rowcount > 0


@dataclass(frozen=True, slots=True)
class Outcome:
    """How an active game ends."""

    game_key: int
    batch_id: str
    positions: int
    status: Status
    record: bytes | None = None
    error: Notice | None = None
    summary: Summary | None = None


def end(connection: Connection, outcomes: Sequence[Outcome]) -> None:
    """Make active games `done` or `failed`."""
    if not outcomes:
        return
    rows = []
    in_batch_order = sorted(outcomes, key=lambda outcome: (outcome.batch_id, outcome.game_key))
    totals: Counter[str] = Counter()
    for batch_id, group in groupby(in_batch_order, lambda outcome: outcome.batch_id):
        ended = list(group)
        statuses: Counter[str] = Counter(outcome.status for outcome in ended)
        changes = {
            **statuses,
            "pending": -len(ended),
            "positions_pending": -sum(outcome.positions for outcome in ended),
            "finishes": len(ended),
        }
        batch = change_batch(connection, batch_id, changes)
        if batch.kind == Kind.GAMES:
            totals += statuses
        rows += [
            {
                "game_key": outcome.game_key,
                "state": outcome.status,
                "finish_order": order,
                "record": outcome.record,
                "error_code": outcome.error and outcome.error.code,
                "error": outcome.error and outcome.error.message,
            }
            for order, outcome in enumerate(ended, batch.finishes - len(ended) + 1)
        ]
    connection.execute(_EACH_GAME, rows)
    complete_summaries(connection, [(each.game_key, each.summary) for each in outcomes])
    connection.execute(delete(units).where(units.c.game_id.in_(row["game_key"] for row in rows)))
    count(connection, totals)


def cancel(connection: Connection, batch: AnyRow, **values: object) -> None:
    """Make a batch's pending games `cancelled`, and close the batch with these *values*."""
    in_batch = games.c.batch_id == batch.id
    active = select(games.c.id).where(in_batch, games.c.state.in_(ACTIVE))
    connection.execute(delete(units).where(units.c.game_id.in_(active)))
    connection.execute(
        _NEXT_STEP.where(in_batch, games.c.finish_order.is_(None)).values(
            state=GameState.CANCELLED, finish_order=batch.finishes + games.c.number + 1
        )
    )
    changes = {
        "cancelled": batch.pending,
        "pending": -batch.pending,
        "positions_pending": -batch.positions_pending,
        "finishes": batch.total,
    }
    change_batch(connection, batch.id, changes, is_read=True, **values)
    if batch.kind == Kind.GAMES:
        count(connection, {"cancelled": batch.pending})


def retry(connection: Connection, batch: AnyRow, **values: object) -> None:
    """Make a batch's `failed` and `cancelled` games `waiting`, and reopen it with *values*."""
    positions = connection.scalars(
        update(games)
        .where(games.c.batch_id == batch.id, games.c.state.in_(RETRIABLE))
        .values(state=GameState.WAITING, finish_order=None, error_code=None, error=None)
        .returning(games.c.positions)
    ).all()
    changes = {
        "failed": -batch.failed,
        "cancelled": -batch.cancelled,
        "pending": len(positions),
        "positions_pending": sum(positions),
    }
    change_batch(connection, batch.id, changes, finished_at=None, **values)


def restart_active(connection: Connection) -> None:
    """Make every active game `waiting`. What still fits of its search is in the unit cache."""
    connection.execute(delete(units))
    connection.execute(_NEXT_STEP.where(games.c.state.in_(ACTIVE)).values(state=GameState.WAITING))
