"""Storing what workers report. A report that comes twice, late or unasked changes nothing."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, bindparam, case, exists, select, update
from sqlalchemy.dialects import postgresql, sqlite

from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.dispatch import LEASE_SECONDS
from plymill.cluster.ledger.planning import split_plies
from plymill.cluster.ledger.schema import GameState, UnitState, games, unit_cache, units
from plymill.cluster.ledger.tally import Ending, count, end_games
from plymill.cluster.messages import Failure, Heartbeat, Message, Result
from plymill.model.batch import game_id
from plymill.planning.unit import FINDINGS_JSON, MAX_TRIES, failure_notice


@dataclass(frozen=True, slots=True)
class Setback:
    """A try that an engine's death or hang has cost a game."""

    batch_id: str
    game_id: str
    cause: str
    is_final: bool


@dataclass(frozen=True, slots=True)
class Stored:
    results: list[Result] = field(default_factory=list)
    has_ripened_games: bool = False
    setbacks: list[Setback] = field(default_factory=list)


def store(database: Database, aggregator: str, messages: Sequence[Message]) -> Stored:
    """Store *messages*, and return what was new in them."""
    results = {each.key: each for each in messages if isinstance(each, Result)}
    alive = {each.key for each in messages if isinstance(each, Heartbeat)} - results.keys()
    failures = [each for each in messages if isinstance(each, Failure)]
    if not (results or alive or failures):
        return Stored()
    packed = {key: FINDINGS_JSON.dump_json(result.findings) for key, result in results.items()}
    with database.writing() as connection:
        if alive:
            connection.execute(_RENEW, {"keys": list(alive), "until": time.time() + LEASE_SECONDS})
        stored = _store_results(connection, aggregator, results, packed) if results else Stored()
        stored.setbacks.extend(filter(None, (_store_failure(connection, f) for f in failures)))
        return stored


_with_keys = units.c.key.in_(bindparam("keys", expanding=True))
_RENEW = update(units).where(_with_keys).values(lease_until=bindparam("until"))
_AWAITING = select(units.c.id, units.c.game_id, units.c.key, units.c.round, units.c.plies).where(
    _with_keys, units.c.findings.is_(None)
)
_FINISH = (
    update(units).where(units.c.id == bindparam("unit_id")).values(state=UnitState.DONE, unit=None)
)
_RIPEN = (
    update(games)
    .where(
        games.c.id.in_(bindparam("keys", expanding=True)),
        ~exists().where(units.c.game_id == games.c.id, units.c.findings.is_(None)),
    )
    .values(state=GameState.RIPE, ripened_by=bindparam("me"), ripened_at=bindparam("now"))
)
_CACHE = {
    "postgresql": postgresql.insert(unit_cache).on_conflict_do_nothing(),
    "sqlite": sqlite.insert(unit_cache).on_conflict_do_nothing(),
}


def _store_results(
    connection: Connection, aggregator: str, results: dict[str, Result], packed: dict[str, bytes]
) -> Stored:
    # A key holds the engine's identity, so another engine's result finds no unit.
    rows = [
        row
        for row in connection.execute(_AWAITING, {"keys": list(results)})
        if len(results[row.key].findings) == len(split_plies(row.plies))
    ]
    if not rows:
        return Stored()
    new: dict[str, Result] = {}
    totals: Counter[str] = Counter()
    for row in rows:
        result = results[row.key]
        # The first round has each position once. Units that shared a search had it for free.
        if row.round == 0:
            source = "cache_positions" if row.key in new else "engine_positions"
            totals[source] += len(result.findings)
        new[row.key] = result
    totals["nodes"] = sum(found.nodes for result in new.values() for found in result.findings)

    now = time.time()
    connection.execute(_FINISH, [{"unit_id": row.id, "findings": packed[row.key]} for row in rows])
    connection.execute(
        _CACHE[connection.dialect.name],
        [{"key": key, "created_at": now, "findings": packed[key]} for key in new],
    )
    touched = list({row.game_id for row in rows})
    ripened = connection.execute(_RIPEN, {"keys": touched, "me": aggregator, "now": now})
    count(connection, totals)
    return Stored(list(new.values()), ripened.rowcount > 0)


def _store_failure(connection: Connection, failure: Failure) -> Setback | None:
    unit = connection.execute(
        update(units)
        .where(
            units.c.id == failure.ticket.unit_id,
            units.c.failed_send < failure.ticket.send,
            units.c.findings.is_(None),
        )
        .values(
            # A hang can outlast its lease. It is a try all the same, but the unit may be out again.
            state=case(
                (units.c.sends == failure.ticket.send, UnitState.READY.value), else_=units.c.state
            ),
            failed_send=failure.ticket.send,
            tries=units.c.tries + int(failure.is_try),
        )
        .returning(units.c.game_id, units.c.tries, units.c.plies)
    ).one_or_none()
    if unit is None or not failure.is_try:
        return None
    count(connection, {"retries": 1})
    game = connection.execute(
        select(games.c.batch_id, games.c.number, games.c.positions).where(
            games.c.id == unit.game_id
        )
    ).one()
    is_final = unit.tries >= MAX_TRIES
    if is_final:
        error = failure_notice(split_plies(unit.plies), failure.cause)
        ending = Ending(unit.game_id, game.batch_id, game.positions, "failed", error=error)
        end_games(connection, [ending])
    return Setback(game.batch_id, game_id(game.batch_id, game.number), failure.cause, is_final)
