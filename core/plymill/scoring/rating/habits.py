"""One player's moves, what each does on the board, and what the evaluations say of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import chess

from plymill.model.evaluation import Analysis, Score
from plymill.model.game import Game
from plymill.scoring.book import is_book
from plymill.scoring.chances import advantage, lead_of
from plymill.scoring.division import ENDGAME_PIECES, piece_count
from plymill.scoring.endings import ends_in_signal
from plymill.scoring.material import balance

Phase = Literal["opening", "middlegame", "endgame"]

#: Habits are told apart up to and after this move.
OPENING_MOVES = 10
# A lead, from -1 to 1. Beyond it, many moves are as good as the engine's.
UNDECIDED = 0.6

_MINORS = (chess.KNIGHT, chess.BISHOP)
_F_FILE = 5
_FAR_HALF = {chess.WHITE: chess.BB_ALL >> 32 << 32, chess.BLACK: chess.BB_ALL >> 32}
_BACK_RANK = {chess.WHITE: chess.BB_RANK_1, chess.BLACK: chess.BB_RANK_8}
# In pawns. A bigger lead in material says no more.
MATERIAL_GAP_CAP = 6

# Beyond this the choice of move no longer matters, so a mate counts as this too.
LOSS_CAP_CENTIPAWNS = 1500
_SQUARES = dict(zip(chess.SQUARE_NAMES, chess.SQUARES, strict=True))


class Verdict(NamedTuple):
    """What the evaluations say of a move, from the mover's side."""

    #: Before the move, from -1 (lost) to 1 (won).
    lead: float
    #: In points of winning chance.
    loss: float
    centipawn_loss: int

    @property
    def is_undecided(self) -> bool:
        return abs(self.lead) < UNDECIDED


@dataclass(slots=True)
class OwnMove:
    #: The move's number, from 1.
    number: int
    phase: Phase
    san: str
    #: The opponent's answer, in SAN.
    reply: str | None
    color: chess.Color
    before: chess.Board
    after: chess.Board
    piece: chess.PieceType
    #: Taking en passant counts as a quiet move.
    captured: chess.PieceType | None
    origin: chess.Square
    target: chess.Square
    #: Where the same player's last move ended.
    last_target: chess.Square | None
    #: Neither an answer to a check nor a recapture.
    is_free: bool
    #: None at a gap in the evaluations.
    verdict: Verdict | None
    #: The squares of the engine's choice. Other sources name it for errors only, so have none.
    best: tuple[chess.Square, chess.Square] | None


def own_moves_of(
    game: Game, analysis: Analysis, boards: Sequence[chess.Board], color: chess.Color
) -> list[OwnMove]:
    """Return *color*'s moves, as far as the analysis goes, in a game that White began."""
    played, positions = game.moves, analysis.positions
    plies = min(len(played), len(positions) - 1) - ends_in_signal(game, analysis)
    moves: list[OwnMove] = []
    for ply in range(0 if color == chess.WHITE else 1, plies, 2):
        before, after, uci = boards[ply], boards[ply + 1], played[ply].uci
        origin, target = _SQUARES[uci[:2]], _SQUARES[uci[2:4]]
        last = played[ply - 1] if ply else None
        is_forced = last is not None and (
            last.san.endswith("+") or ("x" in last.san and last.uci[2:4] == uci[2:4])
        )
        best = positions[ply].best if analysis.engine else None
        moves.append(
            OwnMove(
                number=ply // 2 + 1,
                phase=_phase(ply, before),
                san=played[ply].san,
                reply=played[ply + 1].san if ply + 1 < plies else None,
                color=color,
                before=before,
                after=after,
                piece=before.piece_type_at(origin) or chess.PAWN,
                captured=before.piece_type_at(target),
                origin=origin,
                target=target,
                last_target=moves[-1].target if moves else None,
                is_free=not is_forced,
                verdict=_verdict(positions[ply].score, positions[ply + 1].score, color),
                best=_squares(best) if best else None,
            )
        )
    return moves


def _squares(uci: str) -> tuple[chess.Square, chess.Square] | None:
    """A record from a file may hold any text as a best move."""
    origin, target = _SQUARES.get(uci[:2]), _SQUARES.get(uci[2:4])
    return None if origin is None or target is None else (origin, target)


def _phase(ply: int, board: chess.Board) -> Phase:
    if ply < 2 * OPENING_MOVES:
        return "opening"
    return "endgame" if piece_count(board) <= ENDGAME_PIECES else "middlegame"


def _verdict(before: Score | None, after: Score | None, mover: chess.Color) -> Verdict | None:
    if before is None or after is None:
        return None
    lead, lead_after = advantage(lead_of(mover, before)), advantage(lead_of(mover, after))
    lost = lead_of(mover, before, LOSS_CAP_CENTIPAWNS) - lead_of(mover, after, LOSS_CAP_CENTIPAWNS)
    return Verdict(lead, max(0, 50 * (lead - lead_after)), max(0, lost))


def is_capture(move: OwnMove) -> bool:
    return move.captured is not None


def is_best(move: OwnMove) -> bool:
    return move.best == (move.origin, move.target)


def stays_in_book(move: OwnMove) -> bool:
    return is_book(move.after)


def takes_minor(move: OwnMove) -> bool:
    return move.captured in _MINORS


def could_trade_minors(move: OwnMove) -> bool:
    board = move.before
    minors = board.knights | board.bishops
    own = minors & board.occupied_co[move.color]
    return bool(_reach_from(board, own) & minors & ~own)


def has_pawn_tension(move: OwnMove) -> bool:
    board = move.before
    return bool(_pawn_reach(board, move.color) & board.pawns & board.occupied_co[not move.color])


def moves_pawn(move: OwnMove) -> bool:
    return move.piece == chess.PAWN


def moves_knight(move: OwnMove) -> bool:
    return move.piece == chess.KNIGHT


def moves_queen(move: OwnMove) -> bool:
    return move.piece == chess.QUEEN


def moves_f_pawn(move: OwnMove) -> bool:
    return move.piece == chess.PAWN and chess.square_file(move.origin) == _F_FILE


def occupies_centre(move: OwnMove) -> bool:
    return bool(chess.BB_SQUARES[move.target] & chess.BB_CENTER)


def moves_again(move: OwnMove) -> bool:
    return move.origin == move.last_target


def advance(move: OwnMove) -> int:
    """Return the rank moved to, from 0 for the mover's back rank."""
    rank = chess.square_rank(move.target)
    return rank if move.color == chess.WHITE else 7 - rank


def distance_to_enemy_king(move: OwnMove) -> int:
    king = move.after.kings & move.after.occupied_co[not move.color]
    return chess.square_distance(move.target, chess.msb(king))


def kicks_piece(move: OwnMove) -> bool:
    board = move.after
    pieces = board.occupied_co[not move.color] & ~board.pawns
    return moves_pawn(move) and bool(chess.BB_PAWN_ATTACKS[move.color][move.target] & pieces)


def is_left_to_be_taken(move: OwnMove) -> bool:
    attacks = move.after.is_attacked_by
    return attacks(not move.color, move.target) and not attacks(move.color, move.target)


def mobility(move: OwnMove) -> int:
    return (_reach(move.after, move.color) & ~move.after.occupied_co[move.color]).bit_count()


def space(move: OwnMove) -> int:
    return (_reach(move.after, move.color) & _FAR_HALF[move.color]).bit_count()


def has_bishop_pair(move: OwnMove) -> bool:
    return (move.after.bishops & move.after.occupied_co[move.color]).bit_count() > 1


def has_king_out(move: OwnMove) -> bool:
    return not move.after.kings & move.after.occupied_co[move.color] & _BACK_RANK[move.color]


def material_gap(move: OwnMove) -> int:
    return min(abs(balance(move.before, move.color)), MATERIAL_GAP_CAP)


def _reach(board: chess.Board, color: chess.Color) -> chess.Bitboard:
    """Return the squares that *color* attacks or guards."""
    return _pawn_reach(board, color) | _reach_from(board, board.occupied_co[color] & ~board.pawns)


def _pawn_reach(board: chess.Board, color: chess.Color) -> chess.Bitboard:
    pawns = board.pawns & board.occupied_co[color]
    left, right = pawns & ~chess.BB_FILE_A, pawns & ~chess.BB_FILE_H
    return left << 7 | right << 9 if color == chess.WHITE else left >> 9 | right >> 7


def _reach_from(board: chess.Board, squares: chess.Bitboard) -> chess.Bitboard:
    reach = 0
    for square in chess.scan_reversed(squares):
        reach |= board.attacks_mask(square)
    return reach
