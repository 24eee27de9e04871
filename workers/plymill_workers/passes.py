"""A game that an aggregator holds: planning its next pass or, after the last, scoring it."""

import logging

from plymill.cluster.ledger import openings
from plymill.cluster.ledger.aggregators import Claimed
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.schema import pack, unpack
from plymill.cluster.ledger.states import Outcome
from plymill.cluster.ledger.summaries import summary_as_scored
from plymill.model.batch import Kind, Queue
from plymill.model.choices import ModelName
from plymill.model.errors import UnavailableError
from plymill.model.game import Game, Notice
from plymill.model.record import Record
from plymill.model.replay import boards_of, game_of_record
from plymill.planning.planner import Assignment, Plan
from plymill.planning.position import answer_of, position_plan
from plymill.planning.presets import preset_named
from plymill.planning.unit import RESULT_VERSION, EngineId, Findings
from plymill.puzzles.solving import InquiryPlan, Solution, solving
from plymill.scoring.score import Scored, scored

log = logging.getLogger(__name__)


class HeldGame:
    def __init__(self, claimed: Claimed, engine: EngineId) -> None:
        self.claimed = claimed
        self.engine = engine
        self.queue = Queue(claimed.batch.queue)
        self.owner: str = claimed.batch.owner
        #: False once it has ended, or is no longer this aggregator's.
        self.is_wanted = True
        #: What its units have taken so far.
        self.work = 0
        #: The part of that which was not in the cache.
        self.engine_nodes = 0
        #: Those that it took from an earlier record.
        self.copied_positions = 0
        self._plan: Plan | InquiryPlan[Solution] | None = None
        self._pass_size = 0
        self._found: list[tuple[Assignment, Findings]] = []

    def take(self, assignment: Assignment, findings: Findings) -> bool:
        """Take a unit's result, and say whether the pass is complete."""
        self._found.append((assignment, findings))
        return len(self._found) == self._pass_size

    def next_step(self, database: Database) -> list[Assignment] | Outcome:
        """Return the next pass, or how the game ends."""
        try:
            if self._plan is None and (outcome := self._from_earlier_record()):
                return outcome
            plan = self._plan = self._plan or self._new_plan(database)
            while self._found:
                plan.take(*self._found.pop())
            assignments = plan.next_pass()
            self._pass_size = len(assignments)
            return assignments or self._conclude(plan)
        except UnavailableError:
            raise
        except Exception as error:
            # Left to raise, this one game would stop every aggregator in turn.
            log.exception("A game could not be planned or scored", extra=self.claimed.ids)
            notice = Notice("internal_error", f"A fault in plymill ({type(error).__name__}).")
            return Outcome(self.claimed.key, "failed", error=notice)

    def _game(self) -> Game:
        return unpack(Game, self.claimed.packed).on_scale(self.claimed.batch.rating_scale)

    def _from_earlier_record(self) -> Outcome | None:
        """Score the game from a copy's evaluations, if a search would only give them again."""
        claimed, batch = self.claimed, self.claimed.batch
        if claimed.earlier is None:
            return None
        game, copy = self._game(), game_of_record(unpack(Record, claimed.earlier))
        if not (copy.analysis and (origin := copy.analysis.engine)):
            return None
        was = EngineId(origin.name, origin.network), origin.preset, origin.plan, origin.openings
        now = self.engine, batch.preset, preset_named(batch.preset).version, batch.openings
        if was != now or _play(copy) != _play(game):
            return None
        self.copied_positions = claimed.positions
        model = ModelName(batch.model)
        return self._done(scored(game, copy.analysis, claimed.index, model, boards_of(game)))

    def _new_plan(self, database: Database) -> Plan | InquiryPlan[Solution]:
        batch = self.claimed.batch
        game, preset = self._game(), preset_named(batch.preset)
        if batch.kind == Kind.PUZZLES:
            return InquiryPlan(solving(game))
        if batch.kind != Kind.GAMES:
            return position_plan(game, preset)
        return Plan(game, preset, batch.openings and openings.load(database, batch.openings))

    def _conclude(self, plan: Plan | InquiryPlan[Solution]) -> Outcome:
        key, batch = self.claimed.key, self.claimed.batch
        if isinstance(plan, InquiryPlan):
            return Outcome(key, "done", pack(plan.outcome))
        if batch.kind != Kind.GAMES:
            return Outcome(key, "done", pack(answer_of(plan, self.engine)))
        return self._done(plan.scored(self.engine, self.claimed.index, ModelName(batch.model)))

    def _done(self, game: Scored) -> Outcome:
        summary = {**summary_as_scored(*game), "result_version": RESULT_VERSION}
        return Outcome(self.claimed.key, "done", pack(game.record), summary=summary)


def _play(game: Game) -> tuple[object, ...]:
    return game.start_fen, game.chess960, [move.uci for move in game.moves]
