"""When an aggregator claims more games: only as many as keep the slots busy."""

import time
from collections import defaultdict

from plymill.model.batch import Queue
from plymill_workers.coordinator import Coordinator
from plymill_workers.dispatcher import Dispatcher, LaneId
from plymill_workers.rate import Rate

# Games are claimed and stored for about this long at a time, as each time locks their batch.
BATCHING_SECONDS = 1.0
# About so many units of a game's first pass are not in the cache.
UNITS_PER_GAME = 4
# A claim takes from one batch, and a batch may be one game.
CLAIMS_PER_TURN = 16
# Each takes a few hundred kilobytes, and one core could not plan for more.
MAX_GAMES = 4_000
# While fewer owners than this have units waiting here, another need not wait for them.
FEW_OWNERS = 4


class Admission:
    def __init__(self, coordinator: Coordinator, dispatcher: Dispatcher) -> None:
        #: Whether the last turn claimed games, and so the next may find more.
        self.is_due = False
        self._coordinator = coordinator
        self._dispatcher = dispatcher
        self._ended = Rate(BATCHING_SECONDS)
        #: When to look again where nothing was found: for any owner's games, or for another's.
        self._look_at: dict[tuple[LaneId, bool], float] = defaultdict(float)

    def note_arrival(self) -> None:
        self._look_at.clear()

    def note_ended(self, games: int) -> None:
        self._ended.add(games)

    def claim(self, *, is_behind: bool) -> None:
        """Claim games for the lanes that run low. One that *is_behind* leaves bulk to others."""
        self.is_due = False
        for engine in self._dispatcher.slots:
            for queue in (Queue.LIVE,) if is_behind else Queue:
                self._claim_for((engine, queue))

    def _claim_for(self, lane_id: LaneId) -> None:
        lane = self._coordinator.lanes[lane_id]
        missing = self._dispatcher.part(lane_id[0]) / 2 - lane.unsent
        if missing > 0:
            self._claim(lane_id, int(max(1, missing / UNITS_PER_GAME, self._ended.total())), [])
        elif len(lane.owners_with_unsent) < FEW_OWNERS:
            self._claim(lane_id, 1, but_for=list(lane.owners_with_unsent))

    def _claim(self, lane_id: LaneId, games: int, but_for: list[str]) -> None:
        games = min(games, MAX_GAMES - self._coordinator.held)
        for _ in range(CLAIMS_PER_TURN):
            if games <= 0 or time.monotonic() < self._look_at[lane_id, bool(but_for)]:
                return
            if claimed := self._coordinator.claim(*lane_id, games, but_for):
                games -= claimed
                self.is_due = True
            else:
                self._look_at[lane_id, bool(but_for)] = time.monotonic() + BATCHING_SECONDS
