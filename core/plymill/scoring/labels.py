"""The eleven labels. docs/review.md gives the main rules in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from plymill.model.evaluation import Centipawns, Mate
from plymill.model.record import Label
from plymill.scoring.chances import CENTIPAWN_CAP, sign
from plymill.scoring.decided import drops_rook, quick_mate_error
from plymill.scoring.model import GRADED_ERRORS, Judgement
from plymill.scoring.praise import is_brilliant, is_great, looks_brilliant
from plymill.scoring.turn import Turn

# The mover's lead in centipawns. A position is won from the first, or from the second if the
# opponent has just erred; a move throws it away by leaving less than that.
WON = 250
WON_BY_AN_ERROR = 140
# Below this the move did not only miss a win: it loses.
LOSING = -150
# A mate this short is missed even if the game stays won, unless it stays won beyond counting.
SHORT_MATE = 2

_NOT_PLAYED = Judgement(), Judgement()


@dataclass(frozen=True, slots=True)
class Bands:
    """The least loss, in points of winning chance, that earns each label."""

    good: float
    inaccuracy: float
    mistake: float
    blunder: float

    def error(self, loss: float) -> Label | None:
        if loss >= self.mistake:
            return "blunder" if loss >= self.blunder else "mistake"
        return "inaccuracy" if loss >= self.inaccuracy else None


def label_of(
    turn: Turn, loss: float, bands: Bands, earlier: Sequence[Judgement], *, is_generous: bool
) -> Label:
    """Return the label of a move that loses *loss*, given the judgements of those before it.

    Where it *is_generous*, Best, Miss and Brilliant are given as freely as on Chess.com.
    """
    own, opponents = (*_NOT_PLAYED, *earlier[-2:])[-2:]
    if turn.is_checkmate:
        return "best"
    if turn.is_forced:
        return "forced"
    error, by_mate, gift = bands.error(loss), quick_mate_error(turn), opponents.loss or 0
    gives_back = is_generous and not by_mate and _gives_back(loss, gift, bands)
    if gives_back or _is_miss(turn, loss, bands, follows_error=gift >= bands.mistake):
        return "miss"
    if by_mate:
        error = max(by_mate, error or by_mate, key=GRADED_ERRORS.index)
    # The catalogue lists what has a name, sound or not, so Book must not hide a mistake.
    if turn.is_book and error in (None, "inaccuracy"):
        return "book"
    if error:
        return error
    if loss < bands.good and (is_brilliant(turn) or (is_generous and looks_brilliant(turn))):
        return "brilliant"
    if turn.is_best:
        # The checks that follow a fine move, as in a perpetual, are part of it.
        follows_up = own.label in ("great", "brilliant") and turn.next_board.is_check()
        return "great" if not follows_up and is_great(turn) else "best"
    return "inaccuracy" if drops_rook(turn) else _sound(turn, loss, bands, is_generous=is_generous)


def _sound(turn: Turn, loss: float, bands: Bands, *, is_generous: bool) -> Label:
    """Return the label of a move that is neither an error nor the engine's choice."""
    if is_generous and _loses_nothing(turn):
        return "best"
    is_short_of_best = loss >= bands.good or _had_short_mate(turn) or _hastens_mate(turn)
    return "good" if is_short_of_best else "excellent"


def _is_miss(turn: Turn, loss: float, bands: Bands, *, follows_error: bool) -> bool:
    before, after = turn.lead, turn.lead_after
    if turn.is_blameless or after < LOSING or after >= CENTIPAWN_CAP:
        return False
    if isinstance(turn.before, Mate):
        return turn.before.winner == turn.mover and (
            loss >= bands.inaccuracy or _had_short_mate(turn)
        )
    won = WON_BY_AN_ERROR if follows_error else WON
    return loss >= bands.mistake and before >= won and after < WON_BY_AN_ERROR


def _gives_back(loss: float, gift: float, bands: Bands) -> bool:
    """Say whether a mistake lets the opponent's mistake go, and loses little more than that."""
    return min(loss, gift) >= bands.mistake and loss < gift + bands.mistake


def _loses_nothing(turn: Turn) -> bool:
    """Say whether the move scores as well as the engine's own. In a rout, all lose no chances."""
    before, after = turn.before, turn.after
    if not (isinstance(before, Centipawns) and isinstance(after, Centipawns)):
        return False
    return sign(turn.mover) * (after.cp - before.cp) >= 0


def _hastens_mate(turn: Turn) -> bool:
    """Say whether the mover, who is lost in any case, is now mated sooner."""
    before, after = turn.before, turn.after
    if turn.is_blameless or not isinstance(after, Mate) or after.winner == turn.mover:
        return False
    return not isinstance(before, Mate) or after.moves < before.moves


def _had_short_mate(turn: Turn) -> bool:
    """Say whether a short mate was there, and the move played is no other way to it."""
    before, after = turn.before, turn.after
    if not (isinstance(before, Mate) and before.winner == turn.mover):
        return False
    is_as_quick = isinstance(after, Mate) and after.moves < before.moves
    return before.moves <= SHORT_MATE and not is_as_quick
