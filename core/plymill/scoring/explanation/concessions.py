"""What an error changes where it loses no material: a draw let in, or a feature of the position.

A feature counts only if the move and its reply bring it about, and the better move does not.
"""

from collections.abc import Callable, Sequence
from itertools import takewhile

import chess

from plymill.model.boards import move_of
from plymill.model.evaluation import Score
from plymill.model.record import Concession, ConcessionKind, Standing
from plymill.scoring.chances import lead_of
from plymill.scoring.endings import LEVEL, claimable_draws
from plymill.scoring.explanation.context import Course
from plymill.scoring.explanation.pawns import doubled_pawns, files_of, isolated_pawns, passed_pawns
from plymill.scoring.explanation.steps import RANK, Play, Step, placed

# Checks in a row that make a perpetual, if two are from one square.
PERPETUAL_CHECKS = 3
# In centipawns. A weak pawn or a lost tempo cannot account for more.
SMALL_FALL = 160
# A bishop is shut in if it had the first number of moves, and is left with the second.
FREE_MOVES, SHUT_IN_MOVES = 4, 1
# The opponent goes for a king if one of this many plies ends within that distance of it.
ATTACK_PLIES, ATTACK_DISTANCE = 5, 2
_WEAK_PAWNS = ("doubled_pawns", "isolated_pawn")

#: Gives the square of a feature that a side has on the second board and not on the first.
Feature = Callable[[chess.Board, chess.Board, chess.Color], chess.Square | None]


def draw_of(course: Course, ply: int, before: Score, after: Score) -> tuple[Concession | None, int]:
    """Return the draw that the move after *ply* plies lets in, and the plies that show it."""
    board = course.boards[ply + 1]
    if after != LEVEL or lead_of(not board.turn, before) <= 0:
        return None, 1
    if board.is_stalemate():
        return Concession(kind="stalemate"), 1
    # No position from before the last capture or pawn move can come again.
    since = course.boards[max(0, ply + 1 - board.halfmove_clock) : ply + 2]
    if claim := claimable_draws(since).get(len(since) - 1):
        return Concession(kind="repetition" if claim == "repetition" else "fifty_moves"), 1
    reply = course.best_play(ply + 1)
    own = [uci[2:4] for uci in reply.line[::2]]
    if len(own) >= PERPETUAL_CHECKS and len(set(own)) < len(own):
        steps = reply.steps(len(reply.line))[::2]
        if len(steps) == len(own) and all(step.is_check for step in steps):
            return Concession(kind="perpetual_check"), 2 * PERPETUAL_CHECKS - 1
    return None, 1


def feature_of(
    move: Step, reply: Play, better: Play, left: Standing, fall: int
) -> tuple[Concession | None, int]:
    """Return the weightiest feature that *move* spoils, and the plies of its reply that show it.

    *left* is how its player then stands, and *fall* is the centipawns that it cost.
    """
    if not reply.steps(1) or not better.steps(1):
        return None, 1
    start, side = move.before, move.side
    plies = _exchange(reply, 0, is_open=bool(move.captured))
    # The point of an uneven exchange is its material, whatever else it changes.
    if plies and reply.counts[plies - 1] > move.gain:
        return None, 1
    end = reply.steps(plies)[-1].after if plies else move.after
    # Every feature takes a capture, a pawn's move or the loss of castling.
    is_lasting = not end.halfmove_clock or start.castling_rights != end.castling_rights
    for kind, feature in _FEATURES if is_lasting else ():
        square = feature(start, end, side)
        if square is None or not _matters(kind, move, reply.line, left, fall):
            continue
        if kind in _WEAK_PAWNS and _is_undone(square, reply, plies):
            continue
        instead = better.steps(1 + _exchange(better, 1, is_open=better.counts[0] > 0))
        if feature(start, instead[-1].after, side) is None:
            piece = placed(end, square) if end.occupied >> square & 1 else None
            return Concession(kind=kind, piece=piece), max(1, plies)
    if fall <= SMALL_FALL and _is_chased(move, reply.steps(1)[0], reply.line):
        return Concession(kind="tempo", piece=placed(move.after, move.target)), 1
    return None, 1


def _is_undone(pawn: chess.Square, reply: Play, plies: int) -> bool:
    """Say whether the opponent's next move takes on the file of a weak pawn, which ends it."""
    own = plies + plies % 2
    if not 0 < own < len(reply.line) or reply.counts[own] == reply.counts[own - 1]:
        return False
    return move_of(reply.line[own]).to_square % 8 == pawn % 8


def _exchange(play: Play, first: int, *, is_open: bool) -> int:
    """Count the captures on one square from the ply *first* on, unless they are one-sided."""
    line, counts = play.line[first:], (0, *play.counts)
    if not line or counts[first] == counts[first + 1]:
        return 0
    captures = len(list(takewhile(lambda uci: uci[2:4] == line[0][2:4], line)))
    return captures if is_open or captures > 1 else 0


def _matters(
    kind: ConcessionKind, played: Step, reply: Sequence[str], left: Standing, fall: int
) -> bool:
    if kind == "queen_trade":
        return left != "winning"
    if kind != "king_shelter":
        return kind in ("pawn_ending", "passed_pawn", "castling") or fall <= SMALL_FALL
    king = played.after.king(played.side)
    targets = (move_of(uci).to_square for uci in reply[:ATTACK_PLIES:2])
    return king is not None and any(
        chess.square_distance(king, each) <= ATTACK_DISTANCE for each in targets
    )


def _is_chased(move: Step, answer: Step, reply: Sequence[str]) -> bool:
    """Say whether a lesser man attacks the piece that has just moved, and it moves again."""
    if (
        len(reply) < 2
        or move.captured
        or not RANK[answer.piece] < RANK[move.piece] < RANK[chess.KING]
    ):
        return False
    retreat, board = move_of(reply[1]), answer.after
    retreats = retreat.from_square == move.target and not board.occupied >> retreat.to_square & 1
    return retreats and bool(board.attacks_mask(answer.target) >> move.target & 1)


def _first(squares: chess.Bitboard) -> chess.Square | None:
    return chess.lsb(squares) if squares else None


def _pawn_ending(start: chess.Board, end: chess.Board, side: chess.Color) -> chess.Square | None:
    had, has = (board.occupied & ~board.pawns & ~board.kings for board in (start, end))
    return end.king(side) if had and not has and end.pawns else None


def _queen_trade(start: chess.Board, end: chess.Board, side: chess.Color) -> chess.Square | None:
    had_both = all(start.queens & each for each in start.occupied_co)
    return end.king(side) if had_both and not end.queens else None


def _castling(start: chess.Board, end: chess.Board, side: chess.Color) -> chess.Square | None:
    own, rooks = end.occupied_co[side], start.rooks & start.occupied_co[side]
    if not start.castling_rights & rooks or end.castling_rights & own:
        return None
    has_castled = end.kings & own & (chess.BB_FILE_C | chess.BB_FILE_G) and rooks != end.rooks & own
    return end.king(side) if end.queens & ~own and not has_castled else None


def _king_shelter(start: chess.Board, end: chess.Board, side: chess.Color) -> chess.Square | None:
    king, own = start.king(side), start.occupied_co[side]
    if king is None or not end.queens & end.occupied_co[not side] or not end.kings >> king & 1:
        return None
    if chess.square_file(king) in (3, 4) or chess.square_rank(king) != (0 if side else 7):
        return None
    near = chess.BB_KING_ATTACKS[king]
    # A step of the rook's pawn only makes room for the king.
    cover = near | (near << 8 if side else near >> 8) & (chess.BB_FILE_A | chess.BB_FILE_H)
    had, has = start.pawns & own, end.pawns & end.occupied_co[side]
    is_thinner = (has & cover).bit_count() < (had & cover).bit_count()
    return king if is_thinner or files_of(had) & ~files_of(has) & near else None


def _more(pawns: Callable[[chess.Board, chess.Color], chess.Bitboard], *, own: bool) -> Feature:
    def feature(start: chess.Board, end: chess.Board, side: chess.Color) -> chess.Square | None:
        if start.pawns == end.pawns:
            return None
        had, has = pawns(start, side == own), pawns(end, side == own)
        return _first(has & ~files_of(had)) if has.bit_count() > had.bit_count() else None

    return feature


def _bishop_pair(start: chess.Board, end: chess.Board, side: chess.Color) -> chess.Square | None:
    had, has, theirs = (
        (board.bishops & board.occupied_co[owner]).bit_count()
        for board, owner in ((start, side), (end, side), (end, not side))
    )
    is_for_knight = end.knights.bit_count() < start.knights.bit_count()
    return end.king(side) if (had, has, theirs) == (2, 1, 2) and is_for_knight else None


def _mobility(start: chess.Board, end: chess.Board, side: chess.Color) -> chess.Square | None:
    had, has = start.occupied_co[side], end.occupied_co[side]
    if not has & ~had & end.pawns:
        return None
    for square in chess.scan_forward(start.bishops & end.bishops & had & has):
        is_shut_in = (end.attacks_mask(square) & ~has).bit_count() <= SHUT_IN_MOVES
        if is_shut_in and (start.attacks_mask(square) & ~had).bit_count() >= FREE_MOVES:
            return square
    return None


_FEATURES: tuple[tuple[ConcessionKind, Feature], ...] = (
    ("pawn_ending", _pawn_ending),
    ("queen_trade", _queen_trade),
    ("castling", _castling),
    ("king_shelter", _king_shelter),
    ("passed_pawn", _more(passed_pawns, own=False)),
    ("doubled_pawns", _more(doubled_pawns, own=True)),
    ("isolated_pawn", _more(isolated_pawns, own=True)),
    ("bishop_pair", _bishop_pair),
    ("mobility", _mobility),
)
