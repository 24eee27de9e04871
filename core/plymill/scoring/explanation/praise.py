"""Why a move is great or brilliant: what it does, and what the next best move would not."""

from collections.abc import Sequence

import chess

from plymill.model.boards import move_of
from plymill.model.evaluation import Line, Score
from plymill.model.record import Explanation, PlacedPiece, RunnerUp, Tactic
from plymill.scoring.chances import lead_of
from plymill.scoring.explanation.context import Course, mate_for, standing_of
from plymill.scoring.explanation.gains import Gain, gain_of
from plymill.scoring.explanation.offers import refutation
from plymill.scoring.explanation.purposes import drawing_device, purpose_of_praised
from plymill.scoring.explanation.steps import Play, Step, is_en_prise, placed, rank_at
from plymill.scoring.explanation.tactics import combination, credit_for, mating, plain, winning
from plymill.scoring.material import pieces_of

# A line that wins nothing is shown this far: the move, its answer and the follow-up.
PLAIN_PLIES = 3
# The next best move fails to a loss of material only if that comes within so many plies, and
# the evaluation falls by no more than so many centipawns for each pawn of it.
REFUTATION_PLIES = 4
MOST_PER_PAWN = 250
# In centipawns.
DRAWN = 10


def explain_praise(
    course: Course, ply: int, before: Score, after: Score, *, is_sacrifice: bool
) -> Explanation:
    """Explain the move that was played after *ply* plies."""
    played, uci = course.step(ply), course.game.moves[ply].uci
    side, play = played.side, course.play(ply, (uci, *course.best_line(ply + 1)))
    finds = _tactic(play, mate_for(side, after), course.owed(ply))
    offered = _offered(played, play.line) if is_sacrifice else None
    if_taken = _if_taken(course, ply, offered) if offered is not None and not finds else None
    found = course.positions[ply]
    lines = (Line(before, found.line), *found.alternatives)
    other = next((each for each in lines if each.moves[:1] not in ((uci,), ())), None)
    offers: PlacedPiece | None = None if offered is None else placed(played.after, offered)
    finds = finds or combination(play)
    is_told = finds and (finds.mate or finds.point or not finds.takes_back)
    purpose = None
    if not is_told:
        # A line that repeats is stored with the position before the move.
        own = course.best_play(ply) if found.best == uci else play
        is_drawn = abs(lead_of(side, after)) <= DRAWN
        purpose = (drawing_device(own) if is_drawn else None) or purpose_of_praised(play)
    return Explanation(
        finds=finds or plain(play, PLAIN_PLIES),
        purpose=purpose,
        side="white" if side == chess.WHITE else "black",
        number=played.before.fullmove_number,
        before=standing_of(side, before),
        after=standing_of(side, after),
        offers=offers,
        if_taken=if_taken,
        runner_up=_runner_up(course.play(ply, other.moves), other.score, after) if other else None,
    )


def _tactic(play: Play, mate: int | None, owed: int = 0) -> Tactic | None:
    """*mate* counts the moves that follow the first."""
    if mate:
        return mating(play, mate + 1)
    gain = gain_of(play.line, play.counts)
    return winning(play, gain, owed=owed) if gain else None


def _offered(played: Step, line: Sequence[str]) -> chess.Square | None:
    """Return the piece that the best reply takes, or else the dearest that could be taken."""
    board, side = played.after, played.side
    squares = {
        each.to_square for each in board.generate_legal_captures(to_mask=pieces_of(board, side))
    }
    loose = sorted(each for each in squares if is_en_prise(board, each, side))
    taken = move_of(line[1]).to_square if len(line) > 1 else None
    return max(
        loose or sorted(squares),
        key=lambda each: (each == taken, each == played.target, rank_at(board, each)),
        default=None,
    )


def _if_taken(course: Course, ply: int, square: chess.Square) -> Tactic | None:
    """Return what taking the piece on *square* runs into: as in the game, or by force at once."""
    moves, board = course.game.moves, course.boards[ply + 1]
    uci = moves[ply].uci
    if ply + 2 < len(course.positions) and move_of(moves[ply + 1].uci).to_square == square:
        line = (uci, moves[ply + 1].uci, *course.best_line(ply + 2))
        mate = mate_for(not board.turn, course.positions[ply + 2].score)
        return _tactic(course.play(ply, line), mate, course.owed(ply))
    if not (found := refutation(board, square)):
        return None
    play = course.play(ply, (uci, *(each.uci() for each in found[0])))
    if found[1]:
        return _tactic(play, found[1])
    # The line ends where the captures do, so its last balance is what is kept.
    gain = Gain(last=2, plies=len(play.line), worth=play.counts[-1])
    return winning(play, gain, owed=course.owed(ply)) if gain.worth > 0 else None


def _runner_up(play: Play, score: Score, best: Score) -> RunnerUp | None:
    if not play.steps(1):
        return None
    (step,), side = play.steps(1), play.board.turn
    reply, allows = Play(step.after, play.line[1:], play.board), None
    if moves := mate_for(not side, score):
        allows = mating(reply, moves)
    else:
        credit, fall = credit_for(step, play.earlier), lead_of(side, best) - lead_of(side, score)
        gain = gain_of(reply.line, [each - credit for each in reply.counts], -credit)
        if gain and gain.plies <= REFUTATION_PLIES and fall <= MOST_PER_PAWN * gain.worth:
            allows = winning(reply, gain, paid=step.captured if credit else None)
    return RunnerUp(san=step.san, standing=standing_of(side, score), allows=allows)
