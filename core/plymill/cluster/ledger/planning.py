"""A game's way through its rounds: admitted, ripe for planning, searching, ripe again, ended."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, or_, select, update

from plymill.cluster.ledger import cluster
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.packing import unpack
from plymill.cluster.ledger.schema import (
    ACTIVE,
    GameState,
    UnitState,
    batches,
    games,
    unit_cache,
    units,
)
from plymill.cluster.ledger.tally import Ending, count, end_games
from plymill.model.batch import Kind
from plymill.model.choices import ModelName
from plymill.model.game import Game
from plymill.planning.planner import Assignment, Searched
from plymill.planning.unit import FINDINGS_JSON, UNIT_JSON, EngineId

# A ripe game is for the aggregator that made it so. After this long, that one is taken for dead.
RIPE_SECONDS = 3.0
# A game that is packed smaller than this is not worth reading twice, and small enough to keep.
USUAL_GAME_BYTES = 4096


@dataclass(frozen=True)
class RipeGame:
    key: int
    step: int
    batch_id: str
    index: int
    owner: str
    queue: str
    positions: int
    submitted_at: float
    packed_game: bytes
    preset: str
    model: ModelName
    kind: Kind
    #: The digest of its batch's stored openings.
    openings: str | None
    engine: EngineId
    stamp: str | None
    #: The round, plies and findings of each unit so far.
    packed_units: list[tuple[int, str, bytes]]

    # These unpack late, so that a damaged row fails its own game and no other.
    @cached_property
    def game(self) -> Game:
        is_usual = len(self.packed_game) < USUAL_GAME_BYTES
        return (_unpack_once if is_usual else unpack)(Game, self.packed_game)

    @property
    def searched(self) -> list[Searched]:
        return [_searched(*unit) for unit in self.packed_units]


@dataclass(frozen=True, slots=True)
class Round:
    """The next units of a game."""

    game: RipeGame
    stamp: str
    assignments: list[Assignment]


@dataclass(frozen=True, slots=True)
class Advanced:
    game_keys: Collection[int]
    #: How many found their whole round in the cache.
    still_ripe: int


_SENDERS = (
    select(batches.c.queue, batches.c.owner)
    .where(batches.c.finished_at.is_(None), batches.c.pending > 0)
    .distinct()
)
_ACTIVE_GAMES = (
    select(games.c.queue, games.c.owner, func.count())
    .where(games.c.state.in_(ACTIVE))
    .group_by(games.c.queue, games.c.owner)
)
_OLDEST_WAITING = (
    select(games.c.id)
    .where(
        games.c.state == GameState.WAITING,
        games.c.queue == bindparam("queue"),
        games.c.owner == bindparam("owner"),
    )
    .order_by(games.c.state, games.c.queue, games.c.owner, games.c.id)
    .limit(bindparam("room"))
)


def admit(database: Database, aggregator: str, games_each: int) -> None:
    """Make each sender's oldest games active, until it has *games_each* on each queue."""
    with database.reading() as connection:
        active = {(queue, owner): n for queue, owner, n in connection.execute(_ACTIVE_GAMES)}
        keys = [
            key
            for queue, owner in connection.execute(_SENDERS).all()
            if (room := games_each - active.get((queue, owner), 0)) > 0
            for key in connection.scalars(
                _OLDEST_WAITING, {"queue": queue, "owner": owner, "room": room}
            )
        ]
    if keys:
        with database.writing() as connection:
            connection.execute(
                update(games)
                # Written so that SQLite takes the keys, and does not pass every waiting game.
                .where(games.c.id.in_(keys), games.c.state + "" == GameState.WAITING)
                .values(state=GameState.RIPE, ripened_by=aggregator, ripened_at=time.time())
            )


_RIPE = (
    select(games, batches.c.preset, batches.c.model, batches.c.created_at)
    .add_columns(batches.c.kind, batches.c.openings)
    .join(batches)
    .where(
        games.c.state == GameState.RIPE,
        or_(games.c.ripened_by == bindparam("me"), games.c.ripened_at < bindparam("stale")),
    )
    # "live" sorts after "bulk".
    .order_by(games.c.queue.desc(), games.c.ripened_at, games.c.id)
    .limit(bindparam("limit"))
)
_FINDINGS = select(units.c.game_id, units.c.round, units.c.plies, units.c.findings).where(
    units.c.game_id.in_(bindparam("keys", expanding=True)), units.c.findings.is_not(None)
)


def ripe_games(database: Database, aggregator: str, limit: int) -> list[RipeGame]:
    with database.reading() as connection:
        chosen = {"me": aggregator, "stale": time.time() - RIPE_SECONDS, "limit": limit}
        rows = connection.execute(_RIPE, chosen).all()
        if not rows:
            return []
        # Read after the games: whatever changes these in between also outdates a game's step.
        found = connection.execute(_FINDINGS, {"keys": [row.id for row in rows]}).all()
        engine = cluster.state(connection).engine
    if engine is None:
        return []
    packed_units = defaultdict(list)
    for key, number, plies, findings in found:
        packed_units[key].append((number, plies, findings))
    return [
        RipeGame(
            key=row.id,
            step=row.step,
            batch_id=row.batch_id,
            index=row.number,
            owner=row.owner,
            queue=row.queue,
            positions=row.positions,
            submitted_at=row.created_at,
            packed_game=row.game,
            preset=row.preset,
            model=ModelName(row.model),
            kind=Kind(row.kind),
            openings=row.openings,
            engine=engine,
            stamp=row.stamp,
            packed_units=packed_units[row.id],
        )
        for row in rows
    ]


# Each round reads a game and all its findings again. These hold what 200 slots have in the works.
_unpack_once = lru_cache(maxsize=512)(unpack)


@lru_cache(maxsize=8192)
def _searched(round_number: int, plies: str, findings: bytes) -> Searched:
    return Searched(round_number, split_plies(plies), FINDINGS_JSON.validate_json(findings))


def split_plies(plies: str) -> tuple[int, ...]:
    return tuple(map(int, plies.split()))


_STEPS = select(games.c.id, games.c.step).where(games.c.id.in_(bindparam("keys", expanding=True)))
_CACHED = select(unit_cache.c.key, unit_cache.c.findings).where(
    unit_cache.c.key.in_(bindparam("keys", expanding=True))
)
_NEXT_STEP = update(games).where(games.c.id == bindparam("game_key")).values(step=games.c.step + 1)
# SQLite takes 32,766 parameters a statement, and PostgreSQL 65,535.
_KEYS_PER_LOOKUP = 10_000


def advance(
    database: Database, rounds: Sequence[Round], endings: Sequence[tuple[RipeGame, Ending]]
) -> Advanced:
    """Store what was planned and scored, for the games that have not changed meanwhile."""
    read_at = {game.key: game.step for game in [r.game for r in rounds] + [g for g, _ in endings]}
    new_units = {each.game.key: _unit_rows(each) for each in rounds}
    with database.writing() as connection:
        steps = connection.execute(_STEPS, {"keys": list(read_at)})
        unchanged = {key for key, step in steps if read_at[key] == step}
        current = [each for each in rounds if each.game.key in unchanged]
        searching = _start_rounds(connection, current, new_units) if current else 0
        end_games(connection, [ending for game, ending in endings if game.key in unchanged])
    return Advanced(unchanged, still_ripe=len(current) - searching)


def _unit_rows(planned: Round) -> list[dict[str, Any]]:
    game = planned.game
    return [
        {
            "game_id": game.key,
            "owner": game.owner,
            "queue": game.queue,
            "state": UnitState.READY,
            "round": assignment.pass_number,
            "plies": " ".join(map(str, assignment.plies)),
            "key": assignment.unit.key(game.engine),
            "unit": UNIT_JSON.dump_json(assignment.unit),
            "findings": None,
        }
        for assignment in planned.assignments
    ]


def _start_rounds(
    connection: Connection, rounds: list[Round], new_units: dict[int, list[dict[str, Any]]]
) -> int:
    """Return how many of the games need an engine for their round."""
    outdated = (each.game for each in rounds if each.stamp != each.game.stamp)
    if restamped := [game.key for game in outdated if game.packed_units]:
        connection.execute(delete(units).where(units.c.game_id.in_(restamped)))
    rows = [row for each in rounds for row in new_units[each.game.key]]
    _fill_from_cache(connection, rows)
    connection.execute(insert(units), rows)
    searching = {row["game_id"] for row in rows if row["findings"] is None}
    connection.execute(
        _NEXT_STEP,
        [
            {
                "game_key": each.game.key,
                "stamp": each.stamp,
                "state": GameState.SEARCHING if each.game.key in searching else GameState.RIPE,
            }
            for each in rounds
        ],
    )
    return len(searching)


def _fill_from_cache(connection: Connection, rows: list[dict[str, Any]]) -> None:
    cached: dict[str, bytes] = {}
    for first in range(0, len(rows), _KEYS_PER_LOOKUP):
        keys = [row["key"] for row in rows[first : first + _KEYS_PER_LOOKUP]]
        cached |= dict(connection.execute(_CACHED, {"keys": keys}).all())
    positions = 0
    for row in rows:
        if findings := cached.get(row["key"]):
            row |= {"state": UnitState.DONE, "unit": None, "findings": findings}
            positions += 0 if row["round"] else len(split_plies(row["plies"]))
    count(connection, {"cache_positions": positions})
