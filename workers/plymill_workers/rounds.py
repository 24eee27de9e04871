"""Moving ripe games on: each gets its next round of units, or its score."""

import logging
import time
from dataclasses import dataclass

from plymill.cluster.ledger import openings, planning
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.packing import pack
from plymill.cluster.ledger.planning import RipeGame, Round
from plymill.cluster.ledger.summaries import summary_as_scored
from plymill.cluster.ledger.tally import Ending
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
class Moved:
    may_have_more: bool
    #: For each game that ended, its queue and the seconds since it was sent.
    latencies: list[tuple[str, float]]


def move_ripe_games(database: Database, aggregator: str) -> Moved:
    games = planning.ripe_games(database, aggregator, GAMES_PER_TURN)
    if not games:
        return Moved(False, [])
    steps = [(game, _next_step(database, game)) for game in games]
    endings = [(game, step) for game, step in steps if isinstance(step, Ending)]
    rounds = [step for _, step in steps if isinstance(step, Round)]
    stored = planning.advance(database, rounds, endings)

    latencies = []
    for game, ending in endings:
        if game.key in stored.game_keys and game.kind == Kind.GAMES:
            seconds = round(time.time() - game.submitted_at, 2)
            latencies.append((game.queue, seconds))
            log.info("Game ended", extra=_ids(game) | {"status": ending.status, "seconds": seconds})
    return Moved(len(games) == GAMES_PER_TURN or stored.still_ripe > 0, latencies)


def _next_step(database: Database, ripe: RipeGame) -> Round | Ending:
    try:
        preset = preset_named(ripe.preset)
        stamp = f"{ripe.engine}, plan {preset.version}"
        # What an earlier release planned does not fit this one's rounds.
        searched = ripe.searched if ripe.stamp == stamp else []
        if ripe.kind == Kind.GAMES:
            step = _game_step(database, ripe, preset, searched)
        else:
            step = _position_step(ripe, preset, searched)
        return step if isinstance(step, Ending) else Round(ripe, stamp, step)
    except UnavailableError:
        raise
    except Exception as error:
        # Left ripe, this one game would stop every aggregator in turn.
        log.exception("A game could not be planned or scored", extra=_ids(ripe))
        notice = Notice("internal_error", f"A fault in plymill ({type(error).__name__}).")
        return Ending(ripe.key, ripe.batch_id, ripe.positions, "failed", error=notice)


def _game_step(
    database: Database, ripe: RipeGame, preset: Preset, searched: list[Searched]
) -> list[Assignment] | Ending:
    stored = openings.load(database, ripe.openings) if ripe.openings else None
    if assignments := plan(ripe.game, preset, searched, stored):
        return assignments
    analysis = conclude(ripe.game, preset, ripe.engine, searched, stored)
    record = score(ripe.game, analysis, ripe.index, ripe.model)
    packed, summary = pack(record), summary_as_scored(record)
    return Ending(ripe.key, ripe.batch_id, ripe.positions, "done", packed, summary=summary)


def _position_step(
    ripe: RipeGame, preset: Preset, searched: list[Searched]
) -> list[Assignment] | Ending:
    if not searched:
        return [assignment_for(ripe.game, preset)]
    answer = pack(Answer(ripe.engine, searched[0].findings[0]))
    return Ending(ripe.key, ripe.batch_id, ripe.positions, "done", answer)


def _ids(game: RipeGame) -> dict[str, object]:
    return {"batch": game.batch_id, "game": game_id(game.batch_id, game.index)}
