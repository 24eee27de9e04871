"""What the board alone says of a game's moves: which are obvious, and which give material."""

import chess

from plymill.planning.timeline import Timeline
from plymill.scoring.material import may_offer, recaptures, takes_loose_material
from plymill.scoring.sacrifice import sacrificed


def is_obvious(timeline: Timeline, ply: int) -> bool:
    """Say whether the move at *ply* recaptures, or takes loose material."""
    position, move = timeline.positions[ply], chess.Move.from_uci(timeline.moves[ply])
    board = position.pieces()
    return takes_loose_material(board, position.turn, move) or (
        ply > 0 and recaptures(timeline.positions[ply - 1].pieces(), board, move.to_square)
    )


def offers_material(timeline: Timeline, ply: int) -> bool:
    """Say, at a glance, whether the move may be a sacrifice."""
    before, after = timeline.positions[ply : ply + 2]
    target = chess.parse_square(timeline.moves[ply][2:4])
    return may_offer(before.pieces(), after.pieces(), before.turn, target)


def is_sacrifice(timeline: Timeline, ply: int) -> bool:
    if not offers_material(timeline, ply):
        return False
    earlier = timeline.positions[ply - 1].pieces() if ply else None
    return sacrificed(timeline.board(ply), chess.Move.from_uci(timeline.moves[ply]), earlier) > 0
