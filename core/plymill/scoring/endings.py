"""How games end: by the rules, which engines and exports ignore, or with a board's signal."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import chess

from plymill.model.evaluation import Analysis, Centipawns, Evaluation, Mate
from plymill.model.game import Game, mover_of
from plymill.model.replay import boards_of, position_key
from plymill.model.tags import SIGNAL_SQUARES
from plymill.scoring.chances import lead_of, win_percent_lost

LEVEL = Centipawns(0)
FIFTY_MOVES_IN_PLIES = 100
THREEFOLD = 3

# In points of winning chance. A real king move that loses less does no harm by counting.
LEAST_SUSPECT_LOSS = 5.0
# Nobody resigns with a better lead than this, in centipawns, so the move itself lost the game.
RESIGNABLE = -150
# Games played on the two sites. Their broadcasts of games over the board have other addresses.
_ONLINE = re.compile(
    r"(https://)?(www\.)?(lichess\.org(/\w{8,12})?|chess\.com(/game/.*)?)/?", re.IGNORECASE
)


def claimable_draws(boards: Sequence[chess.Board]) -> dict[int, str]:
    """Return each ply after which a draw can be claimed, with the rule that allows it."""
    claims: dict[int, str] = {}
    seen: Counter[object] = Counter()
    for ply, board in enumerate(boards):
        position = position_key(board), board.has_legal_en_passant()
        seen[position] += 1
        if seen[position] >= THREEFOLD:
            claims[ply] = "repetition"
        elif board.halfmove_clock >= FIFTY_MOVES_IN_PLIES and not board.is_checkmate():
            claims[ply] = "the fifty-move rule"
    return claims


def ends_in_draw(game: Game, boards: Sequence[chess.Board]) -> bool:
    """Say whether the last position is a draw: by itself, or by a claim that the result shows."""
    last = boards[-1]
    if last.is_stalemate() or last.is_insufficient_material():
        return True
    return game.tags.get("Result") == "1/2-1/2" and len(game.moves) in claimable_draws(boards)


def with_checkmate(analysis: Analysis, boards: Sequence[chess.Board]) -> Analysis:
    """Return *analysis* with the checkmate that follows its last score, if there is one."""
    end = len(boards) - 1
    if not end or len(analysis.positions) < end or not boards[end].is_checkmate():
        return analysis
    last = [*analysis.positions, Evaluation()][end]
    mated = replace(last, score=Mate(0, not boards[end].turn))
    return replace(analysis, positions=(*analysis.positions[:end], mated))


def with_outcome(game: Game, analysis: Analysis, boards: Sequence[chess.Board]) -> Analysis:
    """Return *analysis* with the score that the rules give the last position: a mate, or 0."""
    end = len(game.moves)
    if not end or len(analysis.positions) < end or not ends_in_draw(game, boards):
        return with_checkmate(analysis, boards)
    positions = [*analysis.positions, Evaluation()][: end + 1]
    for ply in range(end, -1, -1):
        if positions[ply].score == LEVEL:
            break
        positions[ply] = replace(positions[ply], score=LEVEL)
        if not ply or not _is_drawn_before(game, positions[ply - 1], boards, ply):
            break
    return replace(analysis, positions=tuple(positions))


def _is_drawn_before(
    game: Game, before: Evaluation, boards: Sequence[chess.Board], ply: int
) -> bool:
    """Say whether the move of *ply*, which leads to a draw, was the best that its player had."""
    # The presets correct a score by the next one, so a false last score runs back along best play.
    if before.best == game.moves[ply - 1].uci:
        return True
    is_behind = before.score is not None and lead_of(boards[ply - 1].turn, before.score) < 0
    return ply == len(game.moves) and is_behind


def ends_in_signal(game: Game, analysis: Analysis) -> bool:
    """Say whether the last move is a king's to the centre that fits the result, not the play."""
    result = game.tags.get("Result", "*")
    if result not in SIGNAL_SQUARES or not 0 < len(game.moves) < len(analysis.positions):
        return False
    last = game.moves[-1]
    signals = {f"K{chess.square_name(each)}" for each in chess.SquareSet(SIGNAL_SQUARES[result])}
    if last.san.rstrip("+") not in signals or _ONLINE.fullmatch(game.tags.get("Site", "")):
        return False
    before, after = analysis.positions[-2:]
    if before.score is None or after.score is None or before.best == last.uci:
        return False
    mover = mover_of(len(game.moves), game.start().turn)
    has_lost = result == ("0-1" if mover == chess.WHITE else "1-0")
    if has_lost and lead_of(mover, before.score) > RESIGNABLE:
        return False
    is_costly = win_percent_lost(before.score, after.score, mover) >= LEAST_SUSPECT_LOSS
    return is_costly and not ends_in_draw(game, boards_of(game))
