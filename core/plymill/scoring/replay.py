"""A game's boards, made once for all that scoring asks of them."""

import chess

from plymill.games.game import Game

PositionKey = tuple[int, ...]


def boards_of(game: Game) -> list[chess.Board]:
    """Return the position after each number of plies, from none. The boards keep no history."""
    boards = [game.start()]
    for move in game.moves:
        board = boards[-1].copy(stack=False)
        board.push(chess.Move.from_uci(move.uci))
        boards.append(board)
    return boards


def position_key(board: chess.Board) -> PositionKey:
    """Return what is the same in equal positions, but for the right to take en passant."""
    kinds = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    return *kinds, board.occupied_co[chess.WHITE], board.turn, board.castling_rights
