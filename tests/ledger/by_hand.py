"""Playing the aggregator and the workers by hand."""

import io
import secrets
from contextlib import closing
from itertools import count

from ops.harness.games import random_games
from plymill.cluster.ledger import aggregators, batches, cluster, intake
from plymill.cluster.ledger.events import outdated
from plymill.cluster.ledger.shares import Quota
from plymill.cluster.messages import Failure, Result, Task, TaskId
from plymill.engine.locate import find_engine
from plymill.engine.slot import Slot
from plymill.model.batch import Queue
from plymill.model.evaluation import Centipawns, Line
from plymill.planning.unit import UNIT_JSON, EngineId, Found
from plymill.reading.limits import Limits
from plymill.reading.read import read_games
from plymill.settings import Settings
from plymill_workers.coordinator import Coordinator
from plymill_workers.event_updater import update_event
from plymill_workers.metrics import Metrics


class Ledger:
    """One aggregator that goes a step at a time, with made-up results."""

    engine = EngineId("Stockfish 15.1", "nn-a.nnue")
    roomy = Quota(pending_games=10_000, unread_uploads=10)

    def __init__(self, database, engine=None):
        self.database = database
        self.engine = engine or self.engine
        self.name = secrets.token_hex(4)
        self.coordinator = Coordinator(self.name, database, Metrics())
        self._numbers = count(1)

    def chunk(self, pgn):
        return intake.take_chunk(read_games(io.BytesIO(pgn.encode()), Limits()), seconds=60)

    def submission(self, owner="ann", queue=Queue.BULK, preset="depth-4", **details):
        return intake.Submission(owner, queue, preset, "lichess", **details)

    def submit(self, games=1, owner="ann", *, seed=0, **details):
        pgn = games if isinstance(games, str) else random_games(games, seed=seed)
        submission = self.submission(owner, **details)
        return intake.submit(self.database, submission, self.roomy, self.chunk(pgn))

    def batch(self, batch_id, owner="ann"):
        return batches.get(self.database, owner, batch_id)

    def cancel(self, batch_id):
        batches.cancel(self.database, "ann", batch_id, Limits())

    def renew(self, **status):
        status = aggregators.Status(**{"slots": {str(self.engine): 1}} | status)
        self.coordinator.renew_lease(status, [self.engine])

    def plan(self, games=1000):
        """Hold up to so many *games*, plan their next passes, and store what has ended."""
        self.renew()
        cluster.give_engine_to_early_batches(self.database, self.engine)
        for queue in Queue:
            while (room := games - self.coordinator.held) > 0:
                if not self.coordinator.claim(self.engine, queue, room):
                    break
        while self.coordinator.has_ready_games:
            self.coordinator.advance()
        self.store()

    def store(self):
        self.coordinator.store_games()
        self.coordinator.store_units()

    def take(self, room=1000):
        tasks = []
        for lane in self.coordinator.lanes.values():
            for each in lane.take(room):
                task_id = TaskId(self.name, next(self._numbers), sent_at=1)
                lane.note_sent(each, task_id.number, task_id.sent_at, now=0)
                tasks.append(Task(task_id, each.key, UNIT_JSON.dump_json(each.unit).decode()))
        return tasks

    def result(self, task, engine=None):
        unit = UNIT_JSON.validate_json(task.unit_json)
        found = Found((Line(Centipawns(20), ("a2a3",)),), depth=4, nodes=100)
        return Result(unit.key(engine) if engine else task.key, (found,) * len(unit.searches), 0.1)

    def report(self, *messages):
        """Return how many results were new."""
        new = len(self.coordinator.receive(messages))
        self.store()
        return new

    def fail(self, *tasks):
        self.report(*(Failure(task.task_id, "it hung", is_try=True) for task in tasks))

    def work_off(self, search=None):
        """Finish every game, and return how many units were searched."""
        searched = 0
        self.plan()
        while tasks := self.take():
            searched += len(tasks)
            self.report(*map(search or self.result, tasks))
            self.plan()
        return searched


def update_events(database):
    """Do the part of the aggregator's event updater."""
    outdated.add_older(database)
    for event in outdated.due(database):
        update_event(database, *event)


def finish_games(database, engine_path=None):
    """Do the aggregator's and a worker's part, so that there are finished records to fetch."""
    engine = find_engine(Settings(engine=engine_path and str(engine_path)))
    cluster.adopt_engine(database, engine.identity)
    ledger = Ledger(database, engine.identity)
    with closing(Slot(engine.path, engine.identity)) as slot:
        ledger.work_off(
            lambda task: Result(task.key, slot.search(UNIT_JSON.validate_json(task.unit_json)), 0)
        )
    aggregators.resign(database, ledger.name)
