"""Real players' games, with some moves taken from another engine than the one that screens."""

import random
from dataclasses import dataclass, replace

from plymill.engine.slot import Slot
from plymill.events.screening.field import Player
from plymill.events.screening.measure import Performance
from plymill.events.screening.moves import CountedMove, counted_moves
from plymill.model.evaluation import Evaluation, Line
from plymill.model.game import Game, Ply
from plymill.model.replay import game_of_record
from plymill.planning.candidates import LEAST_LOSS_CENTIPAWNS
from plymill.planning.presets import CONFIRMING_NODES, QUICK_NODES
from plymill.planning.timeline import Timeline, timeline_of
from plymill.planning.unit import Effort, Unit
from plymill.scoring.chances import lead_of


@dataclass(frozen=True, slots=True)
class Help:
    helper: Slot
    effort: Effort
    screener: Slot
    share: float

    def given_to(self, player: Player) -> Performance:
        assert player.performance
        chance, games = random.Random(player.entrant.key), []
        for played, moves in player.games:
            game = game_of_record(played.record)
            games.append(
                [self._move(game, each) if chance.random() < self.share else each for each in moves]
            )
        return replace(player.performance, games=games)

    def _move(self, game: Game, own: CountedMove) -> CountedMove:
        """Return the helper's move in place of the player's *own*, as the screening sees it."""
        assert game.analysis
        at, timeline = own.ply - 1, timeline_of(game)
        (advice,) = self.helper.search(Unit(game.chess960, (timeline.search(at, self.effort),)))
        uci, board = advice.lines[0].moves[0], timeline.boards[at]
        if uci == game.moves[at].uci:
            return own
        helped = replace(game, moves=(*game.moves[:at], Ply(board.san(board.parse_uci(uci)), uci)))
        timeline = timeline_of(helped)
        if timeline.positions[-1].outcome:
            return own
        mover = board.turn
        before, after = self._ends(timeline, at, QUICK_NODES)
        loss = lead_of(mover, before.score) - lead_of(mover, after.score)
        if before.moves[0] != uci and loss >= LEAST_LOSS_CENTIPAWNS:
            before, after = self._ends(timeline, at, CONFIRMING_NODES)
        *earlier, faced = game.analysis.positions[: at + 1]
        faced = replace(faced, score=before.score, line=before.moves)
        analysis = replace(game.analysis, positions=(*earlier, faced, Evaluation(after.score)))
        moves = counted_moves(replace(helped, analysis=analysis))[mover].moves
        return moves[-1] if moves and moves[-1].ply == own.ply else own

    def _ends(self, timeline: Timeline, ply: int, nodes: int) -> tuple[Line, Line]:
        # Last to first, as the screening's search goes.
        searches = tuple(timeline.search(each, Effort(nodes)) for each in (ply + 1, ply))
        after, before = self.screener.search(Unit(timeline.chess960, searches))
        return before.lines[0], after.lines[0]
