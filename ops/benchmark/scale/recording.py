"""A real engine's answers to some games, and the time that each took, for slots to replay."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from ops.script import games_in
from plymill.engine.cpus import place
from plymill.engine.locate import Installation, find_engine
from plymill.engine.slot import Slot
from plymill.model.choices import DEFAULT_PRESET
from plymill.model.game import Game
from plymill.planning.planner import Plan
from plymill.planning.presets import PRESETS
from plymill.planning.unit import UNIT_JSON, EngineId, Findings
from plymill.settings import Settings

#: By the unit, as a task has it: its findings and seconds.
Answers = dict[str, tuple[Findings, float]]


@dataclass(frozen=True, slots=True)
class Recording:
    engine: EngineId
    answers: Answers


_JSON = TypeAdapter(Recording)


def path_for(pgn: Path) -> Path:
    return pgn.with_suffix(".recording.json")


def load(pgn: Path) -> Recording:
    return _JSON.validate_json(path_for(pgn).read_bytes())


def record(pgn: Path) -> None:
    """Search the file's games, and keep the answers beside it."""
    engine, answers = find_engine(Settings()), Answers()
    with ThreadPoolExecutor(place(None).slots) as threads:
        for found in threads.map(partial(_search, engine), games_in([pgn])):
            answers |= found
    path_for(pgn).write_bytes(_JSON.dump_json(Recording(engine.identity, answers)))


def _search(engine: Installation, game: Game) -> Answers:
    plan, answers = Plan(game, PRESETS[DEFAULT_PRESET]), Answers()
    with closing(Slot(engine.path, engine.identity)) as slot:
        slot.start()
        while assignments := plan.next_pass():
            for each in assignments:
                started = time.monotonic()
                findings = slot.search(each.unit)
                answers[UNIT_JSON.dump_json(each.unit).decode()] = (
                    findings,
                    time.monotonic() - started,
                )
                plan.take(each, findings)
    return answers
