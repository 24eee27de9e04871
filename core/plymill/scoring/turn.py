"""One move with all that is known around it, as the review models see it."""

from collections.abc import Sequence
from dataclasses import dataclass

import chess

from plymill.model.boards import has_moves, move_of
from plymill.model.evaluation import Analysis, Evaluation, Line, Mate, Score
from plymill.model.game import Game
from plymill.scoring.book import is_book
from plymill.scoring.chances import lead_of
from plymill.scoring.endings import claimable_draws, ends_in_signal


@dataclass(slots=True)
class Turn:
    ply: int
    mover: chess.Color
    move: chess.Move
    board: chess.Board
    next_board: chess.Board
    #: The position before the opponent's last move, if there was one.
    earlier_board: chess.Board | None
    #: The evaluations of `board` and of `next_board`.
    found: Evaluation
    next_found: Evaluation
    before: Score
    after: Score
    #: The mover's lead before and after the move, in capped centipawns.
    lead: int
    lead_after: int
    is_best: bool
    is_forced: bool
    is_book: bool
    #: The rule by which a draw can be claimed after the move.
    draw_claim: str | None
    #: Whether the move cannot have lost anything, whatever the two scores say.
    is_blameless: bool

    @property
    def is_checkmate(self) -> bool:
        return _is_mate_by(self.mover, self.after)

    @property
    def runner_up(self) -> Line | None:
        """The line of the best other move, where more than one line was searched."""
        if not self.found.alternatives:
            return None
        lines = Line(self.before, self.found.line), *self.found.alternatives
        played = (self.move.uci(),)
        return next((line for line in lines if line.moves[:1] != played), None)


def turns_of(game: Game, analysis: Analysis, boards: Sequence[chess.Board]) -> list[Turn | None]:
    """Return an item for each ply that the analysis covers: None where it cannot be judged."""
    claims, plies = claimable_draws(boards), range(1, len(analysis.positions))
    turns = [_turn(game, analysis, boards, ply, claims.get(ply)) for ply in plies]
    if ends_in_signal(game, analysis):
        turns[-1] = None
    return turns


def _turn(
    game: Game, analysis: Analysis, boards: Sequence[chess.Board], ply: int, claim: str | None
) -> Turn | None:
    found, next_found = analysis.positions[ply - 1 : ply + 1]
    before, after = found.score, next_found.score
    # Exports leave out the start's score. No first move of a game is bad enough not to be Book.
    if before is None and ply == 1 and game.start_fen is None and is_book(boards[1]):
        before = after
    if before is None or after is None:
        return None
    board, uci = boards[ply - 1], game.moves[ply - 1].uci
    is_best = found.best == uci or _is_mate_by(board.turn, after)
    # Where the engine names another move, there are two.
    is_forced = found.best in (None, uci) and not has_moves(board, 2)
    # The engine plays on from a draw that could be claimed, as a player may. The move did its part.
    lead = lead_of(board.turn, before)
    secures_draw = claim is not None and lead <= 0
    is_blameless = is_best or is_forced or secures_draw
    if isinstance(before, Mate) != isinstance(after, Mate):
        is_blameless = is_blameless or _is_unseen_mate(game, analysis, ply, board.turn)
    return Turn(
        ply=ply,
        mover=board.turn,
        move=move_of(uci),
        board=board,
        next_board=boards[ply],
        earlier_board=boards[ply - 2] if ply > 1 else None,
        found=found,
        next_found=next_found,
        before=before,
        after=after,
        lead=lead,
        lead_after=lead_of(board.turn, after),
        is_best=is_best,
        is_forced=is_forced,
        is_book=is_book(boards[ply]),
        draw_claim=claim,
        is_blameless=is_blameless,
    )


def _is_mate_by(player: chess.Color, score: Score) -> bool:
    return isinstance(score, Mate) and score == Mate(0, player)


def _is_unseen_mate(game: Game, analysis: Analysis, ply: int, mover: chess.Color) -> bool:
    """Say whether a mate only seems to come or go with this move, as one search overlooked it."""

    def mating(position: int) -> chess.Color | None:
        score = analysis.positions[position].score
        return score.winner if isinstance(score, Mate) else None

    def kept_by_best_play(move: int, position: int, winner: chess.Color) -> bool:
        return (
            0 <= move < len(analysis.positions) - 1
            and analysis.positions[move].best == game.moves[move].uci
            and mating(position) == winner
        )

    if mating(ply - 1) is None and mating(ply) == (not mover):
        return kept_by_best_play(ply - 2, ply - 2, not mover)
    if mating(ply - 1) == mover and mating(ply) is None:
        return kept_by_best_play(ply, ply + 1, mover)
    return False
