"""Replaying: a game's boards, and the game behind a record."""

from dataclasses import replace

import chess

from plymill.model.boards import after_move, move_of
from plymill.model.evaluation import Analysis, Evaluation, Line, Mate, Score
from plymill.model.game import Game, Ply, mover_of
from plymill.model.record import Basis, Eval, MoveRecord, Record, to_score

PositionKey = tuple[int, ...]


def boards_of(game: Game) -> list[chess.Board]:
    """Return the position after each number of plies, from none. The boards keep no history."""
    boards = [game.start()]
    for move in game.moves:
        boards.append(after_move(boards[-1], move_of(move.uci)))
    return boards


def position_key(board: chess.Board) -> PositionKey:
    """Return what is the same in equal positions, but for the right to take en passant."""
    kinds = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    return *kinds, board.occupied_co[chess.WHITE], board.turn, board.castling_rights


def game_of_record(record: Record) -> Game:
    """Return the game behind a record that plymill made. Scoring it gives the record again."""
    game = Game(
        tags=record.tags,
        metadata=record.metadata,
        rating_scale=record.rating_scale,
        start_fen=record.start_fen,
        chess960=record.chess960,
        moves=tuple(Ply(move.san, move.uci, move.clock) for move in record.moves),
        warnings=record.warnings,
        # Any other error was met after reading, and says nothing against the game.
        error=record.error if record.status == "rejected" and not record.moves else None,
    )
    return replace(game, analysis=_analysis(record, record.basis, game)) if record.basis else game


def _analysis(record: Record, basis: Basis, game: Game) -> Analysis:
    first_mover = game.start().turn
    scores = [(_score(basis.start_eval), basis.start_depth)]
    for ply, move in enumerate(record.moves[: basis.plies], 1):
        # A checkmate on the board has a winning chance but no evaluation.
        is_mate = move.eval is None and move.win is not None
        mover = mover_of(ply, first_mover)
        scores.append((Mate(0, mover) if is_mate else _score(move.eval), move.depth))
    for ply, own in enumerate(basis.overruled, len(scores) - len(basis.overruled)):
        scores[ply] = _score(own), scores[ply][1]
    following: list[MoveRecord | None] = [*record.moves, None]
    positions = tuple(
        Evaluation(score, move.line, depth, _alternatives(move), tuple(move.candidates.items()))
        if move
        else Evaluation(score, basis.end_line, depth)
        for (score, depth), move in zip(scores, following, strict=False)
    )
    return Analysis(positions, basis.names_best_moves, record.engine)


def _alternatives(move: MoveRecord) -> tuple[Line, ...]:
    return tuple(Line(to_score(each.eval), each.line) for each in move.alternatives)


def _score(value: Eval | None) -> Score | None:
    return None if value is None else to_score(value)


def final_board(game: Game) -> chess.Board:
    board = game.start()
    for move in game.moves:
        board.push(move_of(move.uci))
    return board
