"""Key moments: the moves that decided a game, each told in a sentence that its lines bear out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import chess

from plymill.model.evaluation import Mate, Score
from plymill.scoring.endings import LEVEL
from plymill.scoring.labels import Bands
from plymill.scoring.material import WORTH, balance
from plymill.scoring.model import Judgement
from plymill.scoring.sacrifice import balances_along
from plymill.scoring.turn import Turn

MOST_MOMENTS = 3
# Inaccuracies only fill the list up to this.
FEWEST_MOMENTS = 2
# Of the mover's winning chance: below the first a game is lost, and above the second it is won.
OUTCOME_BORDERS = (30.0, 70.0)
# In points of loss, what it adds to a move's weight that it changes the likely result.
TURNING_WEIGHT = 15.0
# Material counts as lost or won if it is so within this many plies, and stays so to the line's end.
MATERIAL_PLIES = 8
# A longer mate is named by its first move alone.
SHOWN_MATE_PLIES = 5
# In points. A missed mate that costs less is told without the chances.
LEAST_TOLD_FALL = 5.0

_NUMBERS = ("a", "two", "three", "four", "five", "six", "seven", "eight")


def key_moments(
    judged: Sequence[tuple[Turn, Judgement]], bands: Bands, chance: Callable[[Score], float]
) -> dict[int, str]:
    """Return a sentence for each deciding ply, in the order of the game. *chance* is White's."""

    def chances(turn: Turn) -> tuple[float, float]:
        before, after = chance(turn.before), chance(turn.after)
        return (before, after) if turn.mover == chess.WHITE else (100 - before, 100 - after)

    def weight(turn: Turn, loss: float) -> tuple[float, int]:
        before, after = chances(turn)
        is_turning = any(after < border <= before for border in OUTCOME_BORDERS)
        return loss + TURNING_WEIGHT * is_turning, turn.ply

    errors = [
        (turn, move.loss or 0.0, move.label == "miss")
        for turn, move in judged
        if move.label == "miss" or (move.label != "book" and (move.loss or 0) >= bands.inaccuracy)
    ]
    errors.sort(key=lambda error: weight(*error[:2]), reverse=True)
    chosen = [
        turn
        for rank, (turn, loss, is_miss) in enumerate(errors[:MOST_MOMENTS])
        if rank < FEWEST_MOMENTS or is_miss or loss >= bands.mistake
    ]
    chosen.sort(key=lambda turn: turn.ply)
    return {turn.ply: _sentence(turn, *chances(turn)) for turn in chosen}


def _sentence(turn: Turn, before: float, after: float) -> str:
    played, side = turn.board.san(turn.move), chess.COLOR_NAMES[turn.mover].capitalize()
    fall = f"{side}'s chances from {before:.0f}% to {after:.0f}%"
    better = _written(turn.board, turn.found.line[:1])
    if missed := _missed_mate(turn):
        is_costly = before - after >= LEAST_TOLD_FALL
        return f"{played} {missed}, and cuts {fall}." if is_costly else f"{played} {missed}."
    advice = f"; {better} was better" if better else ""
    if harm := _allowed_mate(turn) or _draw(turn) or _lost_material(turn):
        return f"{played} {harm}, and cuts {fall}{advice}."
    if missed := _missed_material(turn):
        return f"{played} {missed}, and cuts {fall}."
    return f"{played} cuts {fall}{advice}."


def _missed_mate(turn: Turn) -> str | None:
    mate = _mate(turn.board, turn.before, turn.found.line, turn.mover)
    return f"misses {mate}" if mate else None


def _allowed_mate(turn: Turn) -> str | None:
    mate = _mate(turn.next_board, turn.after, turn.next_found.line, not turn.mover)
    return f"allows {mate}" if mate else None


def _draw(turn: Turn) -> str | None:
    if turn.draw_claim and turn.after == LEVEL:
        return f"allows a draw by {turn.draw_claim}"
    return "gives stalemate" if turn.next_board.is_stalemate() else None


def _mate(board: chess.Board, score: Score, line: Sequence[str], winner: chess.Color) -> str | None:
    """Describe the mate that *score* promises, if *line* plays it out."""
    if not (isinstance(score, Mate) and score.winner == winner):
        return None
    if len(line) != 2 * score.moves - 1 or not _written(board, line).endswith("#"):
        return None
    if len(line) > SHOWN_MATE_PLIES:
        return f"mate in {score.moves}, starting with {_written(board, line[:1])}"
    return f"mate in {score.moves} with {_written(board, line)}"


@dataclass(frozen=True, slots=True)
class _MaterialGain:
    """Material that changes hands for good along a line."""

    plies: int
    #: For the side that moves first.
    gain: int


def _material_gain(board: chess.Board, line: Sequence[str], start: int) -> _MaterialGain | None:
    """Return where the first mover's balance first rises above *start*, never to fall back."""
    won = None
    for plies, standing in balances_along(board, line):
        if standing <= start:
            won = None
        elif (won is None or standing - start != won.gain) and plies <= MATERIAL_PLIES:
            won = _MaterialGain(plies, standing - start)
        elif won and standing - start < won.gain:
            return None
    return won


def _lost_material(turn: Turn) -> str | None:
    line = turn.next_found.line
    won = _material_gain(turn.next_board, line, balance(turn.board, not turn.mover))
    if won is None:
        return None
    # It is no fault of the move's if the best line loses as much.
    kept = [standing for _, standing in balances_along(turn.board, turn.found.line)]
    if kept and kept[-1] <= balance(turn.board, turn.mover) - won.gain:
        return None
    shown = line[: won.plies]
    trade = _trade(turn.board, _played_out(turn.next_board, shown), turn.mover)
    return trade and f"loses {trade} after {_written(turn.next_board, shown)}"


def _missed_material(turn: Turn) -> str | None:
    had = balance(turn.board, turn.mover)
    won = _material_gain(turn.board, turn.found.line, had)
    # Nothing is missed if the move played wins as much.
    got = [-theirs for _, theirs in balances_along(turn.next_board, turn.next_found.line)]
    if won is None or not got or got[-1] >= had + won.gain:
        return None
    shown = turn.found.line[: won.plies]
    trade = _trade(turn.board, _played_out(turn.board, shown), not turn.mover)
    return trade and f"misses {_written(turn.board, shown)}, which wins {trade}"


def _trade(start: chess.Board, end: chess.Board, loser: chess.Color) -> str | None:
    """Name what *loser* is down by, as in "a rook for a knight and a pawn"."""
    if any(
        len(end.pieces(kind, side)) > len(start.pieces(kind, side))
        for kind in WORTH
        for side in chess.COLORS
    ):
        return "material"

    def lost(kind: chess.PieceType, side: chess.Color) -> int:
        return len(start.pieces(kind, side)) - len(end.pieces(kind, side))

    net = {kind: lost(kind, loser) - lost(kind, not loser) for kind in reversed(WORTH)}
    # A knight for a bishop is no loss.
    if net[chess.KNIGHT] * net[chess.BISHOP] < 0:
        minors = net[chess.KNIGHT] + net[chess.BISHOP]
        for kind in (chess.KNIGHT, chess.BISHOP):
            net[kind] = minors if net[kind] * minors > 0 else 0
    given, taken = (
        _listed({kind: way * count for kind, count in net.items() if way * count > 0})
        for way in (1, -1)
    )
    return f"{given} for {taken}" if taken else given


def _listed(counts: dict[chess.PieceType, int]) -> str:
    names = [
        "the queen"
        if (kind, count) == (chess.QUEEN, 1)
        else f"{_NUMBERS[count - 1]} {chess.piece_name(kind)}{'s' * (count > 1)}"
        for kind, count in counts.items()
    ]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _played_out(board: chess.Board, line: Sequence[str]) -> chess.Board:
    board = board.copy(stack=False)
    for uci in line:
        board.push(chess.Move.from_uci(uci))
    return board


def _written(board: chess.Board, line: Sequence[str]) -> str:
    """Return *line* in SAN, numbered unless it is one move, or nothing if it is not legal."""
    try:
        written = board.variation_san(map(chess.Move.from_uci, line))
    except ValueError:
        return ""
    return written.lstrip("0123456789. ") if len(line) == 1 else written
