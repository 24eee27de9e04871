"""Counting what one side did in one game, under the names that the measures use."""

import re
from collections import defaultdict
from itertools import pairwise

import chess

from plymill.model.notation import start_of
from plymill.model.record import Label, MoveRecord, Record, Side
from plymill.players.measures import BOOK_MOVES, CLOCK_BANDS, MEASURES, tactic_of
from plymill.players.speed import speed_of, time_control, time_spent
from plymill.players.totals import POINTS
from plymill.scoring.division import phase_of

#: What a profile calls an error. An inaccuracy depends too much on the search to be counted.
ERRORS: tuple[Label, ...] = ("mistake", "miss", "blunder")
#: The chance of a winning position, in percent: about three pawns.
WINNING = 75
#: A move is hasty if it takes less than this share of the starting time, with half of it left.
HASTY = 1 / 100
TIME_TROUBLE = CLOCK_BANDS["over_quarter"]
MOVES_AFTER_BOOK = 3

_ON_TIME = re.compile(r"(?i)time ?forfeit|on time")


class Tally:
    def __init__(self, record: Record, color: chess.Color, side: Side) -> None:
        self.record, self.color, self.side = record, color, side
        self.counts: defaultdict[str, float] = defaultdict(float)
        self.costs: defaultdict[str, float] = defaultdict(float)
        self.examples: dict[str, MoveRecord] = {}
        self.own = self.record.moves[start_of(self.record).turn != self.color :: 2]
        self.judged = [move for move in self.own if move.loss is not None]
        points = POINTS.get(self.record.tags.get("Result", ""))
        self.points = points[self.color == chess.BLACK] if points else None
        self._count_accuracy()
        self._count_tactics()
        self._count_clock()
        self._count_result()
        self._count_replies()
        self._count_book()

    def _count_accuracy(self) -> None:
        by_phase = {f".{phase}": value for phase, value in self.side.phases}
        for suffix, value in ({"": self.side.accuracy} | by_phase).items():
            if value is not None:
                self.counts[f"games{suffix}"] = 1
                self.counts[f"accuracy{suffix}"] = value / 100
        assert self.record.division
        for move in self.judged:
            self._add_move(move, "")
            self._add_move(move, f".{phase_of(move.ply, self.record.division)}")

    def _count_tactics(self) -> None:
        # Without the engine's lines no tactic is seen, which is not to say that there was none.
        if self.record.engine is None:
            return
        self.counts["explained"] = len(self.judged)
        for move in self.judged:
            if move.label in ERRORS and (why := move.explanation):
                for section, tactic in (("allowed", why.allows), ("missed", why.misses)):
                    if tactic and (name := tactic_of(tactic)):
                        self._add_error(f"{section}.{name}", move)

    def _count_clock(self) -> None:
        control = time_control(self.record.tags)
        if not control or speed_of(self.record.tags) == "daily":
            return
        # The first reading, as a player in an arena may have given up half of the time.
        start = min(self.own[0].clock or control[0], control[0])
        spent = time_spent([move.clock for move in self.record.moves], self.record.tags)
        for earlier, move in pairwise(self.own):
            if not start or earlier.clock is None or move.loss is None:
                continue
            left, seconds = earlier.clock / start, spent[move.ply - 1]
            is_hasty = seconds is not None and seconds < HASTY * start
            self.counts["timed"] += 1
            self._add_move(move, "." + next(k for k, least in CLOCK_BANDS.items() if left >= least))
            if move.label in ERRORS and left < TIME_TROUBLE:
                self._add_error("short_of_time", move)
            elif move.label in ERRORS and left >= CLOCK_BANDS["over_half"] and is_hasty:
                self._add_error("hasty", move)

    def _count_result(self) -> None:
        if self.points is None:
            return
        self.counts |= {"finished": 1, "score": self.points}
        if ending := self.record.tags.get("Termination"):
            is_flagged = not self.points and bool(_ON_TIME.search(ending))
            self.counts |= {"terminated": 1, "flagged": is_flagged}
        # For two plies running, so that a chance that lasted one move is not a winning position.
        chances = [
            (second.ply, [win if self.color else 100 - win for win in (first.win, second.win)])
            for first, second in pairwise(self.record.moves)
            if first.win is not None and second.win is not None
        ]
        if any(max(both) <= 100 - WINNING for _, both in chances):
            self.counts |= {"losing": 1, "saved": self.points > 0}
        if since := next((ply for ply, both in chances if min(both) >= WINNING), None):
            self.counts |= {"winning": 1, "converted": self.points == 1}
            if self.points < 1:
                self.costs["converted"] = 1 - self.points
                for move in self.judged:
                    if move.ply > since and move.label in ERRORS:
                        self._offer("converted", move)

    def _count_replies(self) -> None:
        for reply in self.judged:
            error = self.record.moves[reply.ply - 2]
            if reply.ply > 1 and error.label in ERRORS and error.loss:
                self.counts["offered"] += 1
                if reply.label in ERRORS and (reply.loss or 0) >= error.loss / 2:
                    self._charge("punished", reply)
                else:
                    self.counts["punished"] += 1

    def _count_book(self) -> None:
        if self.record.start_fen or self.record.chess960:
            return
        last = max((move.ply for move in self.record.moves if move.label == "book"), default=0)
        after = [move for move in self.judged if move.ply > last][:MOVES_AFTER_BOOK]
        book = min(BOOK_MOVES, sum(move.ply <= last for move in self.own))
        self.counts |= {"opened": 1, "book": book / BOOK_MOVES, "left": bool(after)}
        for move in after:
            self._add_move(move, ".after_book")
        if after and after[0].ply == last + 1:
            self.counts["left_first"] = 1
            self.examples["left_first"] = after[0]

    def _add_move(self, move: MoveRecord, suffix: str) -> None:
        self.counts[f"moves{suffix}"] += 1
        if move.label in ERRORS:
            self._add_error(f"errors{suffix}", move)

    def _add_error(self, key: str, move: MoveRecord) -> None:
        self.counts[key] += 1
        if MEASURES[key].advice:
            self._charge(key, move)

    def _charge(self, key: str, move: MoveRecord) -> None:
        self.costs[key] += (move.loss or 0) / 100
        self._offer(key, move)

    def _offer(self, key: str, move: MoveRecord) -> None:
        self.examples[key] = max(self.examples.get(key, move), move, key=lambda it: it.loss or 0)
