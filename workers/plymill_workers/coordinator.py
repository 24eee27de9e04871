"""The games that one aggregator holds, from their claim to their record.

It meets only the ledger. Its lanes hold the units to send, and it is handed the workers' reports.
"""

import logging
import time
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable
from dataclasses import replace

from plymill.cluster.ledger import aggregators, unit_cache
from plymill.cluster.ledger.database import STEP_ROWS, Database
from plymill.cluster.ledger.states import Outcome
from plymill.cluster.messages import Failure, Heartbeat, Message, Result
from plymill.model.batch import Kind, Queue
from plymill.planning.planner import Assignment
from plymill.planning.unit import FINDINGS_JSON, MAX_TRIES, EngineId, Findings, failure_notice
from plymill_workers.lane import Lane
from plymill_workers.metrics import Metrics
from plymill_workers.passes import HeldGame
from plymill_workers.rate import Pace, work_of

# Bounds the time until the queues are topped up.
GAMES_PER_TURN = 32

log = logging.getLogger(__name__)


class Coordinator:
    def __init__(self, name: str, database: Database, metrics: Metrics) -> None:
        self.lanes: dict[tuple[EngineId, Queue], Lane] = defaultdict(Lane)
        self.paces: dict[EngineId, Pace] = defaultdict(Pace)
        #: What is yet to be added to the cluster's totals.
        self.counts: Counter[str] = Counter()
        self._name = name
        self._database = database
        self._metrics = metrics
        self._games: dict[int, HeldGame] = {}
        #: The games whose pass is complete, and the units that are yet to be looked up.
        self._ready: deque[HeldGame] = deque()
        self._planned: list[tuple[str, HeldGame, Assignment]] = []
        #: What is yet to be stored.
        self._ended: dict[int, Outcome] = {}
        self._new_units: dict[str, Findings] = {}
        self._used_units: set[str] = set()

    @property
    def held(self) -> int:
        return len(self._games)

    @property
    def has_ready_games(self) -> bool:
        return bool(self._ready or self._planned)

    @property
    def is_behind(self) -> bool:
        return len(self._ready) > GAMES_PER_TURN

    def claim(
        self, engine: EngineId, queue: Queue, limit: int, but_for: Collection[str] = ()
    ) -> int:
        """Claim up to *limit* games of the owner whose turn it is, and return how many."""
        claimed = aggregators.claim(self._database, self._name, str(engine), queue, limit, but_for)
        for each in claimed:
            self._drop(each.key)
            self._games[each.key] = game = HeldGame(each, engine)
            self._note_ready(game)
        return len(claimed)

    def receive(self, messages: Iterable[Message]) -> list[EngineId]:
        """Take the workers' reports, and return the engine of each result that was new."""
        engines, now = [], time.monotonic()
        for message in messages:
            for (engine, _), lane in self.lanes.items():
                match message:
                    case Result():
                        engines += [engine] * self._take_result(lane, message)
                    case Heartbeat():
                        for key in message.keys:
                            lane.note_alive(key, now)
                    case Failure():
                        self._take_failure(lane, message)
        return engines

    def advance(self) -> None:
        """Plan or score some ready games. New units that are not in the cache join their lane."""
        for _ in range(min(GAMES_PER_TURN, len(self._ready))):
            game = self._ready[0]
            step = game.next_step(self._database) if game.is_wanted else []
            self._ready.popleft()
            if isinstance(step, Outcome):
                self._end(game, step)
            else:
                self._planned += [(each.unit.key(game.engine), game, each) for each in step]
        if not self._planned:
            return
        cached = unit_cache.look_up(self._database, {key for key, *_ in self._planned})
        for key, game, assignment in self._planned:
            if findings := self._new_units.get(key) or _unpacked(cached.get(key), assignment):
                self._used_units.add(key)
                self._hand_over(game, assignment, findings, "cache")
            else:
                self.lanes[game.engine, game.queue].add(key, game, assignment)
        self._planned.clear()

    def is_anyone_waiting(self) -> bool:
        """Say whether a game has ended that is live, or that is among the last of its lane."""
        ended = (self._games[key] for key in self._ended)
        return any(
            game.queue == Queue.LIVE or not self.lanes[game.engine, game.queue].out
            for game in ended
        )

    def store_games(self) -> int:
        """Store the games that have ended, and return how many they were."""
        count = len(self._ended)
        while outcomes := list(self._ended.values())[:STEP_ROWS]:
            stored = aggregators.end(self._database, self._name, outcomes)
            for outcome in outcomes:
                key = outcome.game_key
                if key in stored:
                    self._note_stored(self._games.pop(key), outcome)
                    del self._ended[key]
                else:
                    self._drop(key)
        return count

    def store_units(self) -> None:
        if self._new_units or self._used_units or any(self.counts.values()):
            new = {key: FINDINGS_JSON.dump_json(each) for key, each in self._new_units.items()}
            unit_cache.store(self._database, new, self._used_units, self.counts)
            self._new_units, self._used_units = {}, set()
            self.counts.clear()

    def renew_lease(self, status: aggregators.Status, engines: Collection[EngineId]) -> None:
        """Agree with the ledger on what is held, and give back the games of other *engines*."""
        in_ledger = aggregators.renew(self._database, self._name, status)
        for key, game in list(self._games.items()):
            if key not in in_ledger or (game.engine not in engines and key not in self._ended):
                self._drop(key)
        # Besides those just dropped, a claim may have been committed though its answer was lost.
        if unwanted := in_ledger - self._games.keys():
            aggregators.release(self._database, list(unwanted), self._name)
        # Idle time would drag the pace down, and with it the next batch's estimate.
        for engine in self.paces.keys() - {game.engine for game in self._games.values()}:
            del self.paces[engine]
        for lane_id in [each for each in self.lanes if each[0] not in engines]:
            del self.lanes[lane_id]

    def _take_result(self, lane: Lane, result: Result) -> bool:
        unit = lane.finish(result.key, len(result.findings), result.seconds)
        if unit is None:
            return False
        self._new_units[result.key] = result.findings
        nodes = sum(found.nodes for found in result.findings)
        self.counts["nodes"] += nodes
        unit.awaited_by[0][0].engine_nodes += nodes
        self._metrics.unit_seconds.observe(result.seconds)
        for number, (game, assignment) in enumerate(unit.awaited_by):
            self._hand_over(game, assignment, result.findings, "cache" if number else "engine")
        return True

    def _hand_over(
        self, game: HeldGame, assignment: Assignment, findings: Findings, source: str
    ) -> None:
        if not game.is_wanted:
            return
        # The first pass has each position once.
        if assignment.pass_number == 0:
            self.counts[f"{source}_positions"] += len(findings)
        work = work_of(findings)
        game.work += work
        self.paces[game.engine].note_work(work)
        if game.take(assignment, findings):
            self._note_ready(game)

    def _take_failure(self, lane: Lane, failure: Failure) -> None:
        unit = lane.fail(failure.task_id.number)
        if unit is None or not failure.is_try:
            return
        self.counts["retries"] += 1
        unit.tries += 1
        is_final = unit.tries >= MAX_TRIES
        for game, assignment in unit.awaited_by:
            if game.is_wanted:
                event = "Game failed" if is_final else "A unit will be tried again"
                log.warning(event, extra=game.claimed.ids | {"cause": failure.cause})
                if is_final:
                    error = failure_notice(assignment.plies, failure.cause)
                    self._end(game, Outcome(game.claimed.key, "failed", error=error))
        if is_final:
            lane.close(unit)

    def _note_ready(self, game: HeldGame) -> None:
        if game.queue == Queue.LIVE:
            self._ready.appendleft(game)
        else:
            self._ready.append(game)

    def _end(self, game: HeldGame, outcome: Outcome) -> None:
        game.is_wanted = False
        self._ended[outcome.game_key] = replace(
            outcome, nodes=game.engine_nodes, packed=game.claimed.packed
        )
        self.counts["cache_positions"] += game.copied_positions
        if outcome.status == "done" and not game.copied_positions:
            cost = game.claimed.positions * game.claimed.batch.position_cost
            self.paces[game.engine].note_game(cost, game.work)

    def _note_stored(self, game: HeldGame, outcome: Outcome) -> None:
        batch = game.claimed.batch
        if batch.kind == Kind.GAMES:
            seconds = round(time.time() - batch.created_at, 2)
            self._metrics.game_seconds.labels(batch.queue).observe(seconds)
            details = {"status": outcome.status, "seconds": seconds}
            log.info("Game ended", extra=game.claimed.ids | details)

    def _drop(self, key: int) -> None:
        """Forget a game that was cancelled, or has gone to another aggregator."""
        if game := self._games.pop(key, None):
            game.is_wanted = False
            self._ended.pop(key, None)
            self._metrics.dropped_games.inc()


def _unpacked(findings: bytes | None, assignment: Assignment) -> Findings | None:
    """Return what the cache has for a unit. What is damaged is searched again."""
    try:
        found = FINDINGS_JSON.validate_json(findings) if findings else ()
    except ValueError:
        return None
    return found if len(found) == len(assignment.plies) else None
