"""Where a game's middlegame and endgame begin, by Lichess's rules."""

from collections.abc import Sequence
from functools import lru_cache

import chess

from plymill.model.record import Division

# Thresholds of scalachess's Divider. Pieces are the queens, rooks and minor pieces of both sides.
MIDDLEGAME_PIECES = 10
ENDGAME_PIECES = 6
FULL_BACK_RANK = 4
MIDDLEGAME_MIXEDNESS = 150


def divide(boards: Sequence[chess.Board]) -> Division:
    middlegame = None
    for ply, board in enumerate(boards):
        pieces = piece_count(board)
        if pieces <= ENDGAME_PIECES:
            return Division(middlegame=middlegame, endgame=ply)
        if middlegame is None and (pieces <= MIDDLEGAME_PIECES or _is_developed(board)):
            middlegame = ply
    return Division(middlegame=middlegame, endgame=None)


def phase_of(ply: int, division: Division) -> str:
    """A move belongs to the phase that it brings about."""
    if division.endgame is not None and ply >= division.endgame:
        return "endgame"
    has_developed = division.middlegame is not None and ply >= division.middlegame
    return "middlegame" if has_developed else "opening"


def piece_count(board: chess.Board) -> int:
    return (board.occupied & ~board.pawns & ~board.kings).bit_count()


def _is_developed(board: chess.Board) -> bool:
    white, black = board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK]
    return (
        (white & chess.BB_RANK_1).bit_count() < FULL_BACK_RANK
        or (black & chess.BB_RANK_8).bit_count() < FULL_BACK_RANK
        or _mixedness(white, black) > MIDDLEGAME_MIXEDNESS
    )


def _mixedness(white: chess.Bitboard, black: chess.Bitboard) -> int:
    """Return how far the armies have advanced and mingled, summed over all 2x2 blocks."""
    return sum(
        _mixedness_of_ranks(rank, white >> 8 * rank & _TWO_RANKS, black >> 8 * rank & _TWO_RANKS)
        for rank in range(7)
    )


@lru_cache(8192)
def _mixedness_of_ranks(rank: int, white: chess.Bitboard, black: chess.Bitboard) -> int:
    """Sum the blocks of two ranks, which are shifted down to the first two."""
    values = _BLOCK_VALUES[rank]
    return sum(values[(white & each).bit_count()][(black & each).bit_count()] for each in _BLOCKS)


def _block_values(rank: int) -> list[list[int]]:
    """Return what a block whose lower rank is *rank* adds, by its White, then its Black men."""
    black_crowd = 10 - rank if rank < 7 else 0
    white_crowd = rank + 2 if rank > 1 else 0
    return [
        [0, rank + 1, 8 - rank if rank < 6 else 0, black_crowd, black_crowd],
        [9 - rank, 5 + abs(4 - rank), 11 - rank, 12 - rank],
        [rank if rank > 2 else 0, rank + 3, 7],
        [white_crowd, rank + 4],
        [white_crowd],
    ]


_CORNER = chess.BB_A1 | chess.BB_B1 | chess.BB_A2 | chess.BB_B2
_BLOCKS = [_CORNER << file for file in range(7)]
_BLOCK_VALUES = [_block_values(rank + 1) for rank in range(7)]
_TWO_RANKS = chess.BB_RANK_1 | chess.BB_RANK_2
