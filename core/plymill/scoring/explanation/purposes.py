"""What a good move is for: the danger that it meets, or else its own idea."""

import chess

from plymill.model.boards import after_move, is_in_check, move_of
from plymill.model.record import Idea
from plymill.scoring.explanation.ideas import GRAVE, SLIGHT, ground_of, idea, threat_of
from plymill.scoring.explanation.motifs import just_taken
from plymill.scoring.explanation.steps import Play, Step, is_en_prise, placed, rank_at
from plymill.scoring.explanation.threats import passed, threatened_mate
from plymill.scoring.material import pieces_of, won_on_square


def purpose_of_better(better: Play, played: Step, reply: Play, hurts: Idea | None) -> Idea | None:
    """Return what the better move does that *played* does not. *hurts* is the reply's idea."""
    if not better.steps(1):
        return None
    (step,), threat = better.steps(1), threat_of(better)
    if threat and threat.kind == "threatens_mate":
        # It is no merit of the better move, if the one played has it too.
        threat = None if not played.is_check and threatened_mate(played.after) else threat
    if threat and threat.kind in GRAVE:
        return threat
    found = _capture(better) or _forestalling(step, played, reply, hurts)
    if (
        not found
        and step.origin != played.origin
        and is_en_prise(step.before, step.origin, step.side)
    ):
        found = _piece_saved(step)
    found = found or threat or ground_of(better)
    return None if found and _does_too(played, step, found) else found


def purpose_of_praised(play: Play) -> Idea | None:
    if not play.steps(1):
        return None
    (step,), threat = play.steps(1), threat_of(play)
    if threat and threat.kind in GRAVE:
        return threat
    found = _defence(step) or _capture(play) or threat or ground_of(play)
    if found and found.kind == "exchanges" and is_en_prise(step.before, step.origin, step.side):
        return idea("saves_by_trade", step.before, step.origin)
    return None if found and found.kind in SLIGHT else found


def drawing_device(play: Play) -> Idea | None:
    """Return how the first move of a level line forces the draw."""
    steps = play.steps(1)
    if not steps:
        return None
    board = steps[0].after
    for capture in board.generate_legal_captures(to_mask=1 << steps[0].target):
        if after_move(board, capture).is_stalemate():
            return Idea(kind="stalemate", san=board.copy(stack=False).san(capture))
    steps = play.steps(len(play.line)) if steps[0].is_check else []
    is_forced = (
        len(steps) > 2 and all(step.is_check for step in steps[::2]) and not any(play.counts)
    )
    return Idea(kind="perpetual_check") if is_forced else None


def _does_too(played: Step, better: Step, found: Idea) -> bool:
    """Say whether the move played may have the same merit, which then is not what it lacks."""
    squares = [chess.parse_square(each.square) for each in found.pieces]
    if found.kind in ("attacks", "pins", "pawn_break"):
        return all(played.after.attacks_mask(played.target) >> each & 1 for each in squares[:1])
    if found.kind in ("takes", "takes_back", "exchanges"):
        return played.target == better.target
    if found.kind in ("king_to_pawn", "king_to_centre"):
        return played.piece == chess.KING and played.target % 8 == better.target % 8
    return found.kind == "open_file" and played.target % 8 == better.target % 8


def _capture(play: Play) -> Idea | None:
    (step,), counts = play.steps(1), play.counts
    if not step.before.occupied_co[not step.side] >> step.target & 1 or len(counts) < 2:
        return None
    is_free_pawn = step.captured == chess.PAWN and move_of(play.line[1]).to_square != step.target
    if is_free_pawn or counts[1] > 0:
        is_recapture = just_taken(play.earlier, step)
        return idea("takes_back" if is_recapture else "takes", step.before, step.target)
    if counts[1] < 0 and len(counts) > 3 and min(counts[2:4]) >= 0 and len(play.steps(3)) == 3:
        is_given = move_of(play.line[1]).to_square == step.target
        given = (placed(step.after, step.target),)
        return Idea(kind="lends", pieces=given, san=play.steps(3)[2].san) if is_given else None
    if counts[1] == 0 and step.piece != chess.PAWN:
        return idea("exchanges", step.before, step.target)
    return None


def _forestalling(step: Step, played: Step, reply: Play, hurts: Idea | None) -> Idea | None:
    """Return how the better move takes the sting out of the reply to the move played."""
    if not reply.steps(1) or step.is_check:
        return None
    (answer,), board = reply.steps(1), step.after
    if answer.captured:
        square = answer.target
        if square == played.target or not is_en_prise(played.after, square, step.side):
            return None
        was_loose = step.before.color_at(square) == step.side and is_en_prise(
            step.before, square, step.side
        )
        return _rescue(step, square) if was_loose else None
    if hurts and hurts.kind in ("attacks", "traps", "pins") and not hurts.step:
        is_aimed_at = chess.SQUARE_NAMES[step.origin] == hurts.pieces[0].square
        if is_aimed_at and not board.attackers_mask(answer.side, step.target):
            return idea("sidesteps", step.before, step.origin)
    return _prevention(step, played, answer)


def _prevention(step: Step, played: Step, answer: Step) -> Idea | None:
    """Say how a move would have stood in the way of *answer*, or have won the man that makes it."""
    board, square = step.after, answer.target
    if answer.piece == chess.KING or answer.promotion or square in (step.origin, played.origin):
        return None
    path = chess.between(answer.origin, square) | (answer.piece == chess.PAWN) << square
    if path >> step.target & 1:
        return Idea(kind="prevents", san=answer.san)
    guards = board.attackers_mask(step.side, square)
    if board.occupied >> square & 1 or not guards & ~played.after.attackers_mask(step.side, square):
        return None
    move = chess.Move(answer.origin, square)
    if board.is_legal(move) and won_on_square(board, move) < 0 <= won_on_square(played.after, move):
        return Idea(kind="covers", san=answer.san)
    return None


def _rescue(step: Step, square: chess.Square) -> Idea | None:
    now = step.target if step.origin == square else square
    if step.is_castling or is_en_prise(step.after, now, step.side):
        return None
    is_guard = now == square and step.after.attacks_mask(step.target) >> square & 1
    return idea("defends" if is_guard else "saves", step.before, square)


def _defence(step: Step) -> Idea | None:
    """Return the threat, of mate or to a piece, that was there before a move and is gone after."""
    before, side = step.before, step.side
    if is_in_check(before, side):
        return None
    if mate := threatened_mate(before):
        return Idea(kind="parries_mate", san=mate)
    return _piece_saved(step)


def _piece_saved(step: Step) -> Idea | None:
    before, side = step.before, step.side
    if step.captured or is_in_check(before, side):
        return None
    loose = [
        each
        for each in chess.scan_forward(pieces_of(before, side))
        if is_en_prise(before, each, side)
    ]
    square = max(loose, key=lambda each: rank_at(before, each), default=None)
    if square is None:
        return None
    turned = passed(before)
    captures = turned.generate_legal_captures(to_mask=1 << square)
    is_real = any(won_on_square(turned, each) > 0 for each in captures)
    return _rescue(step, square) if is_real else None
