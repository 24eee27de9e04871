"""Planning the next pass of each game that is ready or, after its last pass, scoring it."""

import logging
import time
from dataclasses import dataclass

from plymill.cluster.ledger import openings, planning
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.planning import Pass, ReadyGame
from plymill.cluster.ledger.schema import pack
from plymill.cluster.ledger.states import Outcome
from plymill.cluster.ledger.summaries import summary_as_scored
from plymill.model.batch import Kind, game_id
from plymill.model.errors import UnavailableError
from plymill.model.game import Notice
from plymill.planning.planner import Assignment, Searched, conclude, plan
from plymill.planning.position import Answer, assignment_for
from plymill.planning.presets import Preset, preset_named
from plymill.scoring.score import score

# Bounds the time until the dispatcher has its next turn.
GAMES_PER_TURN = 64

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Progress:
    may_have_more: bool
    #: For each game that ended, its queue and the seconds since it was sent.
    latencies: list[tuple[str, float]]


def advance_ready_games(database: Database, aggregator: str) -> Progress:
    games = planning.ready_games(database, aggregator, GAMES_PER_TURN)
    if not games:
        return Progress(False, [])
    steps = [(game, _next_step(database, game)) for game in games]
    outcomes = [(game, step) for game, step in steps if isinstance(step, Outcome)]
    passes = [step for _, step in steps if isinstance(step, Pass)]
    stored = planning.advance(database, passes, outcomes)

    latencies = []
    for game, outcome in outcomes:
        if game.key in stored.game_keys and game.kind == Kind.GAMES:
            seconds = round(time.time() - game.submitted_at, 2)
            latencies.append((game.queue, seconds))
            details = {"status": outcome.status, "seconds": seconds}
            log.info("Game ended", extra=_ids(game) | details)
    return Progress(len(games) == GAMES_PER_TURN or stored.still_ready > 0, latencies)


def _next_step(database: Database, ready: ReadyGame) -> Pass | Outcome:
    try:
        preset = preset_named(ready.preset)
        plan_version = f"{ready.engine}, plan {preset.version}"
        # What an earlier release planned does not fit this one's passes.
        searched = ready.searched if ready.plan_version == plan_version else []
        if ready.kind == Kind.GAMES:
            step = _game_step(database, ready, preset, searched)
        else:
            step = _position_step(ready, preset, searched)
        return step if isinstance(step, Outcome) else Pass(ready, plan_version, step)
    except UnavailableError:
        raise
    except Exception as error:
        # Left ready, this one game would stop every aggregator in turn.
        log.exception("A game could not be planned or scored", extra=_ids(ready))
        notice = Notice("internal_error", f"A fault in plymill ({type(error).__name__}).")
        return Outcome(ready.key, ready.batch_id, ready.positions, "failed", error=notice)


def _game_step(
    database: Database, ready: ReadyGame, preset: Preset, searched: list[Searched]
) -> list[Assignment] | Outcome:
    stored = openings.load(database, ready.openings) if ready.openings else None
    if assignments := plan(ready.game, preset, searched, stored):
        return assignments
    analysis = conclude(ready.game, preset, ready.engine, searched, stored)
    record = score(ready.game, analysis, ready.index, ready.model)
    packed, summary = pack(record), summary_as_scored(record)
    return Outcome(ready.key, ready.batch_id, ready.positions, "done", packed, summary=summary)


def _position_step(
    ready: ReadyGame, preset: Preset, searched: list[Searched]
) -> list[Assignment] | Outcome:
    if not searched:
        return [assignment_for(ready.game, preset)]
    answer = pack(Answer(ready.engine, searched[0].findings[0]))
    return Outcome(ready.key, ready.batch_id, ready.positions, "done", answer)


def _ids(game: ReadyGame) -> dict[str, object]:
    return {"batch": game.batch_id, "game": game_id(game.batch_id, game.index)}
