"""A game's boards, made once for all that scoring asks of them."""

import chess

from plymill.games.game import Game


def boards_of(game: Game) -> list[chess.Board]:
    """Return the position after each number of plies, from none. The boards keep no history."""
    boards = [game.start()]
    for move in game.moves:
        board = boards[-1].copy(stack=False)
        board.push(chess.Move.from_uci(move.uci))
        boards.append(board)
    return boards
