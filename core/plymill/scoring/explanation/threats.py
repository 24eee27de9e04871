"""What a move threatens, as far as the board shows it without a search."""

from collections.abc import Iterator

import chess

from plymill.model.boards import after_legal_move, has_moves
from plymill.scoring.explanation.steps import RANK, Step, is_en_prise, least_rank, rank_at


def checks(board: chess.Board, side: chess.Color) -> Iterator[chess.Move]:
    """Yield the direct checks by *side*'s pieces, legal or not, whoever is to move."""
    king, occupied = chess.msb(board.kings & board.occupied_co[not side]), board.occupied
    slanted = chess.BB_DIAG_ATTACKS[king][chess.BB_DIAG_MASKS[king] & occupied]
    straight = chess.BB_RANK_ATTACKS[king][chess.BB_RANK_MASKS[king] & occupied]
    straight |= chess.BB_FILE_ATTACKS[king][chess.BB_FILE_MASKS[king] & occupied]
    own = board.occupied_co[side]
    for pieces, posts in (
        (board.queens, slanted | straight),
        (board.rooks, straight),
        (board.bishops, slanted),
        (board.knights, chess.BB_KNIGHT_ATTACKS[king]),
    ):
        pieces &= own
        while pieces:
            origin = pieces.bit_length() - 1
            pieces ^= 1 << origin
            if targets := board.attacks_mask(origin) & posts & ~own:
                yield from (chess.Move(origin, each) for each in chess.scan_forward(targets))


def passed(board: chess.Board) -> chess.Board:
    """Return the position with the other side to move."""
    other = board.copy(stack=False)
    other.turn, other.ep_square = not board.turn, None
    return other


def may_threaten_mate(step: Step) -> bool:
    """Spare the search after most moves: those of a lesser man that does not bear on the king."""
    board = step.after
    king = chess.msb(board.kings & board.occupied_co[board.turn])
    if step.piece in (chess.ROOK, chess.QUEEN):
        return True
    reach = board.attacks_mask(step.target) | 1 << step.target
    if step.piece == chess.KNIGHT and reach & chess.BB_KNIGHT_ATTACKS[king]:
        return True
    return bool(reach & chess.BB_KING_ATTACKS[king])


def threatened_mate(board: chess.Board) -> str | None:
    """Return the mate in one that would follow a pass. The side to move is not in check."""
    for move in checks(board, not board.turn):
        if _may_mate(board, move):
            turned = passed(board)
            after = after_legal_move(turned, move)
            if after and not has_moves(after, 1):
                return turned.san(move)
    return None


def _may_mate(board: chess.Board, check: chess.Move) -> bool:
    """Rule out a check that can be taken or fled from, at less cost than playing it."""
    victim, post, mover = board.turn, check.to_square, 1 << check.from_square
    if board.attackers_mask(victim, post) & ~board.kings:
        return False
    own = board.occupied_co[victim]
    flights = chess.BB_KING_ATTACKS[chess.msb(board.kings & own)] & (~own | 1 << post)
    if mover & board.knights:
        flights &= ~chess.BB_KNIGHT_ATTACKS[post]
    if mover & (board.rooks | board.queens):
        flights &= ~(chess.BB_RANK_ATTACKS[post][0] | chess.BB_FILE_ATTACKS[post][0])
    if mover & (board.bishops | board.queens):
        flights &= ~chess.BB_DIAG_ATTACKS[post][0]
    for flight in chess.scan_forward(flights):
        if not board.attackers_mask(not victim, flight, board.occupied ^ mover) & ~mover:
            return False
    return True


def threatened_fork(step: Step) -> tuple[str, chess.Square] | None:
    """Return the safe check with which the knight that moved would next fork a queen or a rook."""
    board, victim = step.after, not step.side
    theirs = board.occupied_co[victim]
    posts = chess.BB_KNIGHT_ATTACKS[step.target] & ~board.occupied_co[step.side]
    for post in chess.scan_forward(
        posts & chess.BB_KNIGHT_ATTACKS[chess.msb(board.kings & theirs)]
    ):
        prey = chess.BB_KNIGHT_ATTACKS[post] & theirs & (board.queens | board.rooks)
        if prey and not board.attackers_mask(victim, post):
            turned, move = passed(board), chess.Move(step.target, post)
            if turned.is_legal(move):
                return turned.san(move), chess.msb(prey & board.queens or prey)
    return None


def _is_pressed(board: chess.Board, square: chess.Square, owner: chess.Color) -> bool:
    """Say whether a man is attacked by a cheaper one, or more often than it is defended."""
    attackers = board.attackers_mask(not owner, square)
    if not attackers:
        return False
    return (
        least_rank(board, attackers) < rank_at(board, square)
        or attackers.bit_count() > board.attackers_mask(owner, square).bit_count()
    )


def endangered(step: Step, among: chess.Bitboard) -> list[chess.Square]:
    """Return the men that a move puts in danger, unless taking the mover answers that."""
    board, owner = step.after, not step.side
    sliders = board.attackers_mask(step.side, step.origin) & ~(1 << step.target)
    sliders &= board.bishops | board.rooks | board.queens
    uncovered = 0
    for slider in chess.scan_forward(sliders):
        uncovered |= board.attacks_mask(slider) & ~step.before.attacks_mask(slider)
    reach = (board.attacks_mask(step.target) | uncovered) & board.occupied_co[owner]
    targets = [
        each
        for each in chess.scan_forward(reach & among & ~board.kings)
        if _is_pressed(board, each, owner) and not _is_pressed(step.before, each, owner)
    ]
    if targets and is_en_prise(board, step.target, step.side):
        dearer = (each for each in targets if rank_at(board, each) > RANK[step.piece])
        return [each for each in dearer if uncovered >> each & 1]
    return targets
