"""What results are worth in an event's standings. Ratings always count 1, ½ and 0."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class PointSystem:
    win: float = 1.0
    draw: float = 0.5
    loss: float = 0.0
    #: For a forfeit loss or a zero-point bye.
    absence: float = 0.0
    #: For whoever the pairing leaves over. None is the usual: a win, and for a team a draw.
    pairing_bye: float | None = None

    def of(self, share: float, *, is_played: bool = True) -> float:
        """Return the points for a win, a draw or a loss, given as 1, 0.5 or 0."""
        if share:
            return self.win if share == 1 else self.draw
        return self.loss if is_played else self.absence

    def __str__(self) -> str:
        """Return the points as regulations write them.

        >>> str(PointSystem()), str(PointSystem(3, 1))
        ('1-½-0', '3-1-0')
        """
        points = (self.win, self.draw, self.loss)
        return "-".join("½" if each == 0.5 else f"{each:g}" for each in points)


GAME_POINTS = PointSystem()
MATCH_POINTS = PointSystem(win=2.0, draw=1.0)
