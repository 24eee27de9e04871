"""How many units wait on Redis, and when bulk gets a turn in a flood of live games."""

import time
from collections import deque

# The window holds this many units for each slot, or where units are short, this much work.
UNITS_PER_SLOT = 3
WINDOW_SECONDS = 0.5
MAX_EXTRA_WINDOW = 2_000
# Once live games have had the workers to themselves this long, bulk gets every fifth unit.
LIVE_STREAK_SECONDS = 10.0
LIVE_LULL_SECONDS = 1.0
LIVE_UNITS_PER_BULK = 4


class Window:
    """It grows with what workers take. By what is sent, filling it would widen it."""

    def __init__(self) -> None:
        self._left_queued = 0
        self._recent_takes: deque[float] = deque(maxlen=MAX_EXTRA_WINDOW)

    def note_queued(self, units: int) -> None:
        self._recent_takes.extend([time.monotonic()] * (self._left_queued - units))
        self._left_queued = units

    def note_sent(self, units: int) -> None:
        self._left_queued += units

    def size(self, slots: int) -> int:
        while self._recent_takes and self._recent_takes[0] < time.monotonic() - WINDOW_SECONDS:
            self._recent_takes.popleft()
        return max(1, UNITS_PER_SLOT * slots, len(self._recent_takes))


class LiveStreak:
    def __init__(self) -> None:
        self._began_at = self._was_busy_at = time.monotonic()
        self._sends = 0

    def bulk_turns(self, queued: int, sent: int) -> int:
        """Note the live units that were *queued* and *sent*, and return how many bulk is owed."""
        now = time.monotonic()
        if queued or sent:
            self._was_busy_at = now
        # A queue that runs dry for an instant lets next to nothing through, so that ends no streak.
        if now - self._was_busy_at > LIVE_LULL_SECONDS:
            self._began_at = now
        elif now - self._began_at > LIVE_STREAK_SECONDS:
            self._sends += sent
        turns, self._sends = divmod(self._sends, LIVE_UNITS_PER_BULK)
        return turns
