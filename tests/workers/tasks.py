"""Tasks for a worker, sent as an aggregator would."""

import chess

from plymill.cluster.broker import queue_name
from plymill.cluster.messages import Task, TaskId
from plymill.planning.unit import UNIT_JSON, Effort, EngineId, Search, Unit

ENGINE = EngineId("Scripted 1", None)


def send(broker, queue, numbers, aggregator="a"):
    """Queue a task for each of *numbers*, each with a unit of its own, and return them."""
    tasks = []
    for number in numbers:
        unit = Unit(False, (Search(chess.STARTING_FEN, (), Effort(1000 + number)),))
        unit_json = UNIT_JSON.dump_json(unit).decode()
        tasks.append(Task(TaskId(aggregator, number, 0), unit.key(ENGINE), unit_json))
    broker.send(queue_name(ENGINE, queue), tasks)
    return tasks
