"""One player's moves, each with the facts that the traits are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import chess

from plymill.model.evaluation import Analysis, Score
from plymill.model.game import Game
from plymill.scoring.board_signal import ends_in_signal
from plymill.scoring.chances import advantage, lead_of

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


@dataclass(slots=True)
class OwnMove:
    #: The move's number, from 1.
    number: int
    color: chess.Color
    before: chess.Board
    after: chess.Board
    piece: chess.PieceType | None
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
        moves.append(
            OwnMove(
                number=ply // 2 + 1,
                color=color,
                before=before,
                after=after,
                piece=before.piece_type_at(origin),
                captured=before.piece_type_at(target),
                origin=origin,
                target=target,
                last_target=moves[-1].target if moves else None,
                is_free=not is_forced,
                verdict=_verdict(positions[ply].score, positions[ply + 1].score, color),
            )
        )
    return moves


def _verdict(before: Score | None, after: Score | None, mover: chess.Color) -> Verdict | None:
    if before is None or after is None:
        return None
    lead, lead_after = advantage(lead_of(mover, before)), advantage(lead_of(mover, after))
    lost = lead_of(mover, before, LOSS_CAP_CENTIPAWNS) - lead_of(mover, after, LOSS_CAP_CENTIPAWNS)
    return Verdict(lead, max(0, 50 * (lead - lead_after)), max(0, lost))
