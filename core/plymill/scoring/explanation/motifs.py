"""The tactical motifs of a solution: a line that starts and ends with the winner's move.

Their names and meanings are those of Lichess's puzzle themes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

import chess

from plymill.model.record import Motif
from plymill.scoring.explanation.steps import (
    RANK,
    Play,
    Step,
    is_defended,
    is_en_prise,
    pins_to,
    rank_at,
)
from plymill.scoring.material import WORTH

#: From the one that says most about a line.
MOTIFS: tuple[Motif, ...] = get_args(Motif)
MATES = MOTIFS[:5]
# In pawns.
LEAST_SACRIFICE = 2
_SLIDERS = (chess.BISHOP, chess.ROOK, chess.QUEEN)
_PAWNS_AND_KINGS = (None, chess.PAWN, chess.KING)


@dataclass(frozen=True, slots=True)
class Sighting:
    """A motif, as it stands on the board after one step."""

    motif: Motif
    step: int
    #: The square of the piece that does it, and of those that it is aimed at.
    by: chess.Square
    targets: tuple[chess.Square, ...] = ()
    #: Whether the line cashes it in. One that is only there explains nothing.
    pays: bool = True


Solution = Sequence[Step]


def motifs_of(
    board: chess.Board, solution: Sequence[str], earlier: chess.Board | None = None
) -> tuple[Motif, ...]:
    """Return the motifs of *solution*, which starts and ends with a move of the side to move.

    *earlier* is the position before the opponent's last move, which tells a recapture from a gain.
    """
    return named(sightings(Play(board, solution).steps(len(solution)), earlier))


def named(seen: Sequence[Sighting]) -> tuple[Motif, ...]:
    return tuple(sorted({each.motif for each in seen}, key=MOTIFS.index))


def sightings(steps: Solution, earlier: chess.Board | None) -> list[Sighting]:
    if not steps:
        return []
    seen = [*_hanging_piece(steps, earlier), *_intermezzo(steps, earlier), *_mates(steps)]
    for index in range(0, len(steps), 2):
        for rule in _ANY_MOVE + _FOLLOW_UPS if index else _ANY_MOVE:
            seen += rule(steps, index)
    return seen


def just_taken(earlier: chess.Board | None, step: Step) -> int:
    """Return the worth of what the opponent has just taken on the square that *step* goes to."""
    if earlier is None or not step.captured or earlier.color_at(step.target) != step.side:
        return 0
    return rank_at(earlier, step.target)


def _hanging_piece(steps: Solution, earlier: chess.Board | None) -> Iterator[Sighting]:
    first, side = steps[0], steps[0].side
    if not first.captured or first.captured == chess.PAWN:
        return
    is_trade = just_taken(earlier, first) >= WORTH[first.captured]
    if is_trade or is_defended(first.before, first.target, not side):
        return
    if len(steps) < 3 or steps[2].gain >= steps[1].gain:
        yield Sighting("hangingPiece", 0, first.target, (first.target,))


def _intermezzo(steps: Solution, earlier: chess.Board | None) -> Iterator[Sighting]:
    if len(steps) < 3 or not just_taken(earlier, steps[2]):
        return
    first, reply, recapture = steps[:3]
    was_possible = first.before.attacks_mask(recapture.origin) >> recapture.target & 1
    is_elsewhere = recapture.target not in (first.target, reply.target)
    if was_possible and is_elsewhere and (first.is_check or first.captured):
        yield Sighting("intermezzo", 0, first.target)


def _mates(steps: Solution) -> Iterator[Sighting]:
    index, last = len(steps) - 1, steps[-1]
    board, loser = last.after, not last.side
    if index % 2 or not last.is_mate or (king := board.king(loser)) is None:
        return
    if index // 2 < len(MATES):
        yield Sighting(MATES[index // 2], index, last.target, (king,))
    around, own = chess.BB_KING_ATTACKS[king], board.occupied_co[loser]
    checkers = board.checkers_mask()
    if checkers & board.knights and not around & ~own:
        yield Sighting("smotheredMate", index, last.target, (king,))
    home = chess.BB_RANK_1 if loser == chess.WHITE else chess.BB_RANK_8
    # Each square in front of the king would be a way out, but for its own man on it.
    is_walled_in = all(
        own >> each & 1 and not board.is_attacked_by(last.side, each)
        for each in chess.scan_forward(around & ~home)
    )
    if home >> king & 1 and checkers & home and is_walled_in:
        yield Sighting("backRankMate", index, last.target, (king,))


def _fork(steps: Solution, index: int) -> Iterator[Sighting]:
    step = steps[index]
    if index == len(steps) - 1 or step.piece == chess.KING:
        return
    board, square, loser = step.after, step.target, not step.side
    attacked = board.attacks_mask(square) & board.occupied_co[loser] & ~board.pawns
    if attacked.bit_count() < 2 or is_en_prise(board, square, step.side):
        return
    targets = [
        each
        for each in chess.scan_forward(attacked)
        if rank_at(board, each) > rank_at(board, square)
        or not (is_defended(board, each, loser) or board.attacks_mask(each) >> square & 1)
    ]
    if len(targets) > 1:
        targets.sort(key=lambda each: -rank_at(board, each))
        takes = (each for each in steps[index + 2 : index + 5 : 2] if each.captured)
        pays = any(each.origin == square and each.target in targets for each in takes)
        yield Sighting("fork", index, square, tuple(targets), pays)


def _uncovered_check(steps: Solution, index: int) -> Iterator[Sighting]:
    step = steps[index]
    if not step.is_check or step.is_castling or (king := step.after.king(not step.side)) is None:
        return
    checkers = step.after.checkers_mask()
    if checkers.bit_count() > 1:
        yield Sighting("doubleCheck", index, step.target, (king,))
    elif checkers != chess.BB_SQUARES[step.target]:
        yield Sighting("discoveredAttack", index, chess.lsb(checkers), (king,))


def _pin(steps: Solution, index: int) -> Iterator[Sighting]:
    step = steps[index]
    board, loser = step.after, not step.side
    for king in chess.scan_forward(board.kings & board.occupied_co[loser]):
        for pinned, pinner in pins_to(board, king, loser):
            # What it would take, were it free to.
            spared = board.attacks_mask(pinned) & board.occupied_co[step.side]
            spared &= ~chess.ray(king, pinner)
            is_disarmed = any(
                rank_at(board, each) > rank_at(board, pinned)
                or not is_defended(board, each, step.side)
                for each in chess.scan_forward(spared & ~board.kings)
            )
            is_won = _is_won_in_pin(steps, index, pinned, pinner)
            if is_disarmed or is_won or _is_held(board, pinned, king, pinner):
                pays = is_won or bool(is_disarmed and spared >> step.target & 1)
                yield Sighting("pin", index, pinner, (pinned, king), pays)
    for queen in chess.scan_forward(board.queens & board.occupied_co[loser]):
        for pinned, pinner in pins_to(board, queen, loser):
            is_pin = rank_at(board, pinner) < WORTH[chess.QUEEN] > rank_at(board, pinned)
            if is_pin and _is_won_in_pin(steps, index, pinned, pinner):
                yield Sighting("pin", index, pinner, (pinned, queen))


def _is_held(
    board: chess.Board, pinned: chess.Square, king: chess.Square, pinner: chess.Square
) -> bool:
    """Say whether a pinned piece is in danger along the pin, and could otherwise run."""
    owner, line = board.turn, chess.ray(king, pinner)
    if rank_at(board, pinned) > rank_at(board, pinner):
        return True
    can_take = board.attacks_mask(pinned) >> pinner & 1
    return (
        not can_take
        and not is_defended(board, pinned, owner)
        and any(board.generate_pseudo_legal_moves(chess.BB_SQUARES[pinned], chess.BB_ALL & ~line))
    )


def _is_won_in_pin(steps: Solution, index: int, pinned: chess.Square, pinner: chess.Square) -> bool:
    """Say whether this step attacks a pinned piece, which is then lost as it cannot run."""
    step, board = steps[index], steps[index].after
    if board.pawns >> pinned & 1 or step.is_check:
        return False
    if not board.attacks_mask(step.target) >> pinned & 1 or index + 2 >= len(steps):
        return False
    reply, taking = steps[index + 1 : index + 3]
    if (reply.origin, reply.target) == (pinned, pinner):
        return taking.target == pinner and rank_at(board, pinned) > rank_at(board, pinner)
    return reply.origin != pinned and taking.target == pinned


def _promotion(steps: Solution, index: int) -> Iterator[Sighting]:
    if steps[index].promotion:
        yield Sighting("promotion", index, steps[index].target)


def _sacrifice(steps: Solution, index: int) -> Iterator[Sighting]:
    down = sum(steps[each + 1].gain - steps[each].gain for each in range(0, index, 2))
    down -= steps[index].gain
    if down >= LEAST_SACRIFICE and not any(each.promotion for each in steps[1:index:2]):
        yield Sighting("sacrifice", index - 2, steps[index - 2].target, pays=False)


def _skewer(steps: Solution, index: int) -> Iterator[Sighting]:
    first, reply, taking = steps[index - 2 : index + 1]
    if not taking.captured or taking.piece not in _SLIDERS or taking.is_mate:
        return
    stepped_off = chess.between(taking.origin, taking.target) >> reply.origin & 1
    if not stepped_off or reply.target == taking.target:
        return
    is_shield_dearer = RANK[reply.piece] > RANK[taking.captured]
    if is_shield_dearer and is_en_prise(taking.before, taking.target, reply.side):
        targets = reply.origin, taking.target
        yield Sighting("skewer", index - 2, taking.origin, targets, first.target == taking.origin)


def _discovered_attack(steps: Solution, index: int) -> Iterator[Sighting]:
    first, reply, taking = steps[index - 2 : index + 1]
    if not taking.captured or first.is_castling or taking.target == reply.target:
        return
    opened = chess.between(taking.origin, taking.target) >> first.origin & 1
    if opened and first.target not in (taking.origin, taking.target):
        pays = bool(first.after.attacks_mask(taking.origin) >> taking.target & 1)
        yield Sighting("discoveredAttack", index - 2, taking.origin, (taking.target,), pays)


def _deflection(steps: Solution, index: int) -> Iterator[Sighting]:
    first, reply, taking = steps[index - 2 : index + 1]
    square = taking.target
    if not (taking.captured or taking.promotion) or square in (first.target, reply.target):
        return
    takes_bait = reply.target == first.target
    if not (takes_bait or first.is_check) or reply.is_castling:
        return
    # An even trade is no bait, and no guard saves a piece from a cheaper one.
    if first.captured and WORTH[first.captured] >= RANK[first.piece]:
        return
    if taking.captured and RANK[taking.captured] > RANK[taking.piece]:
        return
    guarded = first.after.attacks_mask(reply.origin)
    stopped_pawn = taking.promotion and guarded >> taking.origin & 1
    was_guard = guarded >> square & 1 or (stopped_pawn and (reply.origin - square) % 8 == 0)
    if was_guard and not reply.after.attacks_mask(reply.target) >> square & 1:
        targets = (reply.origin, square) if taking.captured else (reply.origin,)
        yield Sighting("deflection", index - 2, first.target, targets)


def _attraction(steps: Solution, index: int) -> Iterator[Sighting]:
    bait, reply, attack = steps[index - 2 : index + 1]
    square = reply.target
    if square != bait.target or RANK[reply.piece] < WORTH[chess.ROOK] or attack.target == square:
        return
    is_then_taken = index + 2 < len(steps) and steps[index + 2].target == square
    is_attacked = attack.after.attacks_mask(attack.target) >> square & 1
    if is_attacked and (reply.piece == chess.KING or is_then_taken):
        yield Sighting("attraction", index - 2, square, (reply.origin,))


def _capturing_defender(steps: Solution, index: int) -> Iterator[Sighting]:
    first, reply, taking = steps[index - 2 : index + 1]
    square = taking.target
    if not (first.captured and taking.captured) or square in (first.target, reply.target):
        return
    if taking.is_mate or reply.is_check or RANK[taking.captured] > RANK[taking.piece]:
        return
    was_guard = first.before.attacks_mask(first.target) >> square & 1
    if was_guard and not is_defended(taking.before, square, reply.side):
        yield Sighting("capturingDefender", index - 2, first.target, (square,))


def _trapped_piece(steps: Solution, index: int) -> Iterator[Sighting]:
    first, reply, taking = steps[index - 2 : index + 1]
    if taking.captured in _PAWNS_AND_KINGS or first.is_check:
        return
    square = reply.origin if reply.target == taking.target else taking.target
    if is_trapped(first.after, square):
        pays = not is_en_prise(first.before, square, reply.side)
        yield Sighting("trappedPiece", index - 2, first.target, (square,), pays)


def is_trapped(board: chess.Board, square: chess.Square) -> bool:
    owner, piece = board.turn, board.piece_at(square)
    if not piece or piece.piece_type in _PAWNS_AND_KINGS or board.is_pinned(owner, square):
        return False
    if not is_en_prise(board, square, owner):
        return False
    for exit_ in chess.scan_forward(board.attacks_mask(square) & ~board.occupied_co[owner]):
        if board.occupied >> exit_ & 1 and rank_at(board, exit_) >= RANK[piece.piece_type]:
            return False
        moved = board.copy(stack=False)
        moved.remove_piece_at(square)
        moved.set_piece_at(exit_, piece)
        if not is_en_prise(moved, exit_, owner):
            return False
    return True


Rule = Callable[[Solution, int], Iterator[Sighting]]
_ANY_MOVE: tuple[Rule, ...] = (_fork, _uncovered_check, _pin, _promotion)
#: These are known by the move that follows them up.
_FOLLOW_UPS: tuple[Rule, ...] = (
    _skewer,
    _discovered_attack,
    _deflection,
    _attraction,
    _capturing_defender,
    _trapped_piece,
    _sacrifice,
)
