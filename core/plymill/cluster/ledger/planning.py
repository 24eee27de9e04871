"""Admitting games, fetching those that are ready, and storing the passes planned for them."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, or_, select

from plymill.cluster.ledger import cluster, states
from plymill.cluster.ledger.counters import count
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.schema import UnitState, batches, games, unit_cache, units, unpack
from plymill.cluster.ledger.states import ACTIVE, GameState, Outcome
from plymill.model.batch import Kind
from plymill.model.choices import ModelName
from plymill.model.game import Game
from plymill.planning.planner import Assignment, Searched
from plymill.planning.unit import FINDINGS_JSON, UNIT_JSON, EngineId

# A game is left to the aggregator that made it ready for this long. Then any other may plan it.
READY_SECONDS = 3.0
# A game that is packed smaller than this is not worth reading twice, and small enough to keep.
USUAL_GAME_BYTES = 4096


@dataclass(frozen=True)
class ReadyGame:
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
    plan_version: str | None
    #: The pass, plies and findings of each unit so far.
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
class Pass:
    """The next units of a game."""

    game: ReadyGame
    plan_version: str
    assignments: list[Assignment]


@dataclass(frozen=True, slots=True)
class Advanced:
    game_keys: Collection[int]
    #: How many found their whole pass in the cache.
    still_ready: int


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
    """Make each owner's oldest games active, until it has *games_each* on each queue."""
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
            states.admit(connection, keys, aggregator)


_READY = (
    select(games, batches.c.preset, batches.c.model, batches.c.created_at)
    .add_columns(batches.c.kind, batches.c.openings)
    .join(batches)
    .where(
        games.c.state == GameState.READY,
        or_(games.c.ready_for == bindparam("me"), games.c.ready_at < bindparam("stale")),
    )
    # "live" sorts after "bulk".
    .order_by(games.c.queue.desc(), games.c.ready_at, games.c.id)
    .limit(bindparam("limit"))
)
_FINDINGS = select(units.c.game_id, units.c.pass_number, units.c.plies, units.c.findings).where(
    units.c.game_id.in_(bindparam("keys", expanding=True)), units.c.findings.is_not(None)
)


def ready_games(database: Database, aggregator: str, limit: int) -> list[ReadyGame]:
    with database.reading() as connection:
        chosen = {"me": aggregator, "stale": time.time() - READY_SECONDS, "limit": limit}
        rows = connection.execute(_READY, chosen).all()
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
        ReadyGame(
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
            plan_version=row.plan_version,
            packed_units=packed_units[row.id],
        )
        for row in rows
    ]


# Each pass reads a game and all its findings again. These hold what 200 slots are searching.
_unpack_once = lru_cache(maxsize=512)(unpack)


@lru_cache(maxsize=8192)
def _searched(pass_number: int, plies: str, findings: bytes) -> Searched:
    return Searched(pass_number, split_plies(plies), FINDINGS_JSON.validate_json(findings))


def split_plies(plies: str) -> tuple[int, ...]:
    return tuple(map(int, plies.split()))


_STEPS = select(games.c.id, games.c.step).where(games.c.id.in_(bindparam("keys", expanding=True)))
_CACHED = select(unit_cache.c.key, unit_cache.c.findings).where(
    unit_cache.c.key.in_(bindparam("keys", expanding=True))
)
# SQLite takes 32,766 parameters a statement, and PostgreSQL 65,535.
_KEYS_PER_LOOKUP = 10_000


def advance(
    database: Database, passes: Sequence[Pass], outcomes: Sequence[tuple[ReadyGame, Outcome]]
) -> Advanced:
    """Store what was planned and scored, for the games that have not changed meanwhile."""
    read_at = {game.key: game.step for game in [p.game for p in passes] + [g for g, _ in outcomes]}
    new_units = {each.game.key: _unit_rows(each) for each in passes}
    with database.writing() as connection:
        steps = connection.execute(_STEPS, {"keys": list(read_at)})
        unchanged = {key for key, step in steps if read_at[key] == step}
        current = [each for each in passes if each.game.key in unchanged]
        searching = _start_passes(connection, current, new_units) if current else 0
        states.end(connection, [outcome for game, outcome in outcomes if game.key in unchanged])
    return Advanced(unchanged, still_ready=len(current) - searching)


def _unit_rows(planned: Pass) -> list[dict[str, Any]]:
    game = planned.game
    return [
        {
            "game_id": game.key,
            "owner": game.owner,
            "queue": game.queue,
            "state": UnitState.READY,
            "pass_number": assignment.pass_number,
            "plies": " ".join(map(str, assignment.plies)),
            "key": assignment.unit.key(game.engine),
            "unit": UNIT_JSON.dump_json(assignment.unit),
            "findings": None,
        }
        for assignment in planned.assignments
    ]


def _start_passes(
    connection: Connection, passes: list[Pass], new_units: dict[int, list[dict[str, Any]]]
) -> int:
    """Return how many of the games need an engine for their pass."""
    outdated = (each.game for each in passes if each.plan_version != each.game.plan_version)
    if restarted := [game.key for game in outdated if game.packed_units]:
        connection.execute(delete(units).where(units.c.game_id.in_(restarted)))
    rows = [row for each in passes for row in new_units[each.game.key]]
    _fill_from_cache(connection, rows)
    connection.execute(insert(units), rows)
    searching = {row["game_id"] for row in rows if row["findings"] is None}
    plans = {each.game.key: each.plan_version for each in passes}
    states.start_passes(connection, plans, searching)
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
            positions += 0 if row["pass_number"] else len(split_plies(row["plies"]))
    count(connection, {"cache_positions": positions})
