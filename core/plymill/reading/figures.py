"""A game's clocks and evaluations, with a warning for those that cannot be read."""

from collections.abc import Mapping
from dataclasses import dataclass

from plymill.model.evaluation import Evaluation
from plymill.model.game import Notice
from plymill.model.text import quote
from plymill.reading.clocks import CENTISECOND, read_clocks
from plymill.reading.scores import Play, changes_sides, read_scores

UNREAD_CLOCK = "unread_clock"
UNREAD_EVALUATION = "unread_evaluation"


@dataclass(frozen=True, slots=True)
class Unread:
    """A warning, and the first ply that it concerns."""

    ply: int
    warning: Notice


def clocks_of(
    written: Mapping[int, str], time_control: str, play: Play, *, in_centiseconds: bool = False
) -> tuple[dict[int, float], list[Unread]]:
    clocks = read_clocks(written, time_control, CENTISECOND if in_centiseconds else None)
    cause = "its form or its unit is not clear. Write h:mm:ss, or give the time control"
    return clocks, _unread(UNREAD_CLOCK, "clock", cause, written, clocks, play)


def scores_of(
    written: Mapping[int, str], play: Play, *, in_centipawns: bool = False
) -> tuple[dict[int, Evaluation], list[Unread]]:
    scores = read_scores(written, play, in_centipawns=in_centipawns)
    cause = "its form or its unit is not clear. Write pawns with a point, as in -0.35, or #-3"
    if changes_sides(scores):
        scores, cause = {}, "the signs turn at every ply, so they are not all from White's side"
    return scores, _unread(UNREAD_EVALUATION, "evaluation", cause, written, scores, play)


def _unread(
    code: str,
    noun: str,
    cause: str,
    written: Mapping[int, str],
    read: Mapping[int, object],
    play: Play,
) -> list[Unread]:
    if len(read) == len(written):
        return []
    first, *others = sorted(written.keys() - read.keys())
    place = "at the start"
    if first:
        number, by_black = divmod(play.start.ply() + first - 1, 2)
        place = f"after {number + 1}{'...' if by_black else '.'} {play.plies[first - 1].san}"
    more = f", like {len(others)} more" if others else ""
    message = f"The {noun} {quote(written[first])} {place} is not read{more}: {cause}."
    return [Unread(first, Notice(code, message))]
