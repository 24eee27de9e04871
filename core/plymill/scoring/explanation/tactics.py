"""From an engine's line to a `Tactic`: the line cut at its point, with what it shows."""

from collections.abc import Sequence

import chess

from plymill.model.record import Idea, PieceName, PlacedPiece, Point, Tactic
from plymill.scoring.explanation.gains import Gain, forcing_plies
from plymill.scoring.explanation.ideas import idea_of
from plymill.scoring.explanation.motifs import MATES, MOTIFS, Sighting, just_taken, named, sightings
from plymill.scoring.explanation.steps import NAMES, Play, Step, placed

# A motif that comes later in a line than this is not what the move overlooked.
LATEST_POINT = 4
# Before a pawn is won, and before more is.
MOST_QUIET_MOVES = (1, 2)


def plain(
    play: Play,
    plies: int,
    mate: int | None = None,
    idea: Idea | None = None,
    takes: PlacedPiece | None = None,
) -> Tactic:
    """Return a line in which nothing is seen to be won."""
    steps, line = play.steps(plies), play.line
    about = idea.pieces if idea else ()
    squares = (*(uci[2:4] for uci in line[: bool(steps)]), *(each.square for each in about))
    return Tactic(
        motifs=MATES[mate - 1 : mate] if mate else (),
        line=tuple(line[: len(steps)]),
        san=tuple(step.san for step in steps),
        squares=tuple(dict.fromkeys(squares)),
        mate=mate,
        attacks=about if idea and idea.kind == "attacks" and not idea.step else (),
        idea=idea,
        takes=takes,
    )


def mating(play: Play, moves: int) -> Tactic:
    """Return the mate that a search has proved: played out, or else by its first move alone."""
    plies = 2 * moves - 1
    is_shown = moves <= len(MATES) and len(play.line) >= plies
    steps = play.steps(plies if is_shown else 1)
    if len(steps) < plies or not steps[-1].is_mate:
        return plain(play, 1, moves)
    seen = sightings(steps, play.earlier)
    # The pattern, where it has a name, says more than the number of moves.
    mates = [each for each in seen if each.motif in MOTIFS[: MOTIFS.index("hangingPiece")]]
    point = _point(steps, mates[-1])
    return Tactic(
        motifs=named(seen),
        line=play.line[:plies],
        san=tuple(step.san for step in steps),
        squares=_squares(point),
        mate=moves,
        point=point,
    )


def winning(
    play: Play, gain: Gain, *, paid: chess.PieceType | None = None, owed: int = 0
) -> Tactic | None:
    """Return the line up to *gain*, if it is legal.

    Its side has just lost the piece *paid*, which counts against the gain, or else *owed* pawns'
    worth, which the gain may do no more than restore.
    """
    steps = play.steps(gain.plies)
    if len(steps) < gain.plies or not _is_forcing(steps, gain):
        return None
    seen = sightings(steps[: gain.last + 1], play.earlier)
    point = _main_point(steps, seen)
    captures = (chess.SQUARE_NAMES[step.target] for step in steps[::2] if step.captured)
    return Tactic(
        motifs=named(seen),
        line=play.line[: gain.plies],
        san=tuple(step.san for step in steps),
        squares=_squares(point) if point else tuple(dict.fromkeys(captures)),
        wins=_taken(steps, 0),
        gives=((NAMES[paid],) if paid else ()) + _taken(steps, 1),
        gain=gain.worth,
        point=point,
        takes=placed(play.board, _victim_square(steps[0])) if steps[0].captured else None,
        takes_back=gain.worth <= owed,
        idea=None if point or steps[0].captured or not gain.last else idea_of(play),
    )


def credit_for(move: Step, earlier: chess.Board | None) -> int:
    """Return what *move* gains, to set against a loss, unless it only ends an exchange."""
    return move.gain if move.gain > just_taken(earlier, move) else 0


def _is_forcing(steps: Sequence[Step], gain: Gain) -> bool:
    """After many quiet moves a gain is one course among several, and not the first move's doing."""
    if steps[gain.last].promotion:
        return True
    quiet = sum(not (step.captured or step.is_check) for step in steps[: gain.last : 2])
    return quiet <= MOST_QUIET_MOVES[gain.worth > 1]


def combination(play: Play, latest: int = 0) -> Tactic | None:
    """Return a line that wins nothing, if it carries out a motif made by the step *latest*."""
    plies = forcing_plies(play.line, play.counts, latest + 3)
    if not plies:
        return None
    steps = play.steps(plies)
    seen = [each for each in sightings(steps, play.earlier) if each.motif != "hangingPiece"]
    point = _main_point(steps, seen)
    if point is None:
        return None
    found = {"motifs": named(seen), "squares": _squares(point), "point": point}
    return plain(play, plies).model_copy(update=found)


def _main_point(steps: Sequence[Step], seen: Sequence[Sighting]) -> Point | None:
    paying = [
        each
        for each in seen
        if each.pays and (each.step <= LATEST_POINT or each.motif == "promotion")
    ]
    main = min(paying, key=lambda each: (MOTIFS.index(each.motif), each.step), default=None)
    return _point(steps, main) if main else None


def _victim_square(step: Step) -> chess.Square:
    is_en_passant = not step.before.occupied >> step.target & 1
    return step.origin & 56 | step.target & 7 if is_en_passant else step.target


def _taken(steps: Sequence[Step], first: int) -> tuple[PieceName, ...]:
    """Return what one side takes. A piece that is taken as it promotes was a pawn."""
    return tuple(
        "pawn"
        if index and steps[index - 1].promotion and steps[index - 1].target == step.target
        else NAMES[step.captured]
        for index, step in enumerate(steps)
        if index % 2 == first and step.captured
    )


def _point(steps: Sequence[Step], seen: Sighting) -> Point:
    step = steps[seen.step]
    return Point(
        motif=seen.motif,
        step=seen.step,
        by=placed(step.after, seen.by),
        targets=tuple(placed(step.before, each) for each in seen.targets),
    )


def _squares(point: Point) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.square for each in (point.by, *point.targets)))
