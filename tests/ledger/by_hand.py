"""Playing the aggregator and the workers by hand."""

import io
from contextlib import closing

from ops.harness.games import random_games
from plymill.cluster.ledger import batches, cluster, dispatch, intake, outdated, planning
from plymill.cluster.ledger.counters import Quota
from plymill.cluster.messages import Result
from plymill.engine.locate import find_engine
from plymill.engine.slot import Slot
from plymill.model.batch import Queue
from plymill.model.evaluation import Centipawns, Line
from plymill.planning.unit import UNIT_JSON, EngineId, Found
from plymill.reading.limits import Limits
from plymill.reading.read import read_games
from plymill.settings import Settings
from plymill_workers.event_updater import update_event
from plymill_workers.passes import advance_ready_games


class Ledger:
    """Goes one step at a time, with made-up results."""

    engine = EngineId("Stockfish 15.1", "nn-a.nnue")
    roomy = Quota(pending_games=10_000, unread_uploads=10)

    def __init__(self, database):
        self.database = database

    def chunk(self, pgn):
        return intake.take_chunk(read_games(io.BytesIO(pgn.encode()), Limits()), seconds=60)

    def submission(self, owner="ann", queue=Queue.BULK, **details):
        return intake.Submission(owner, queue, "depth-4", "lichess", **details)

    def submit(self, games=1, owner="ann", *, seed=0, **details):
        pgn = games if isinstance(games, str) else random_games(games, seed=seed)
        submission = self.submission(owner, **details)
        return intake.submit(self.database, submission, self.roomy, self.chunk(pgn))

    def batch(self, batch_id, owner="ann"):
        return batches.get(self.database, owner, batch_id)

    def cancel(self, batch_id):
        batches.cancel(self.database, "ann", batch_id, Limits())

    def plan(self, games_each=50):
        planning.admit(self.database, "me", games_each)
        while advance_ready_games(self.database, "me").may_have_more:
            pass

    def take(self, room=1000):
        return dispatch.take(self.database, dict.fromkeys(Queue, room))

    def result(self, task, engine=None):
        unit = UNIT_JSON.validate_json(task.unit_json)
        found = Found((Line(Centipawns(20), ("a2a3",)),), depth=4, nodes=100)
        return Result(unit.key(engine) if engine else task.key, (found,) * len(unit.searches), 0.1)

    def report(self, *messages):
        return dispatch.store_messages(self.database, "me", messages)

    def work_off(self):
        """Finish every game, and return how many units were searched."""
        searched = 0
        self.plan()
        while tasks := self.take():
            searched += len(tasks)
            self.report(*map(self.result, tasks))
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
    planning.admit(database, "test", 10)
    advance_ready_games(database, "test")
    with closing(Slot(engine.path, engine.identity)) as slot:
        while tasks := dispatch.take(database, dict.fromkeys(Queue, 100)):
            units = [UNIT_JSON.validate_json(task.unit_json) for task in tasks]
            results = [Result(unit.key(engine.identity), slot.search(unit), 0) for unit in units]
            dispatch.store_messages(database, "test", results)
            advance_ready_games(database, "test")
