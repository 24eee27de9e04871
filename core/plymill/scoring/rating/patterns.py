"""How often a side plays each of some thousand kinds of move.

No pattern says much, and the fit finds the few hundred points that they say together. A name is a
family and its details, as in `move mNf5`. Squares are mirrored for Black.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence

import chess

from plymill.scoring.material import at_stake, balance
from plymill.scoring.rating.habits import OPENING_MOVES, OwnMove, Phase, Verdict

Patterns = dict[str, float]

# A share is taken of this many more moves than were played, so that a short phase counts less.
EXTRA_MOVES = 10
# After these moves, where the men stand is noted.
EARLY_SETUPS, LATER_SETUPS = (8, 12), (16, 20, 25)
# The bounds of classes: of losses in points of winning chance and in centipawns, and of leads.
LOSSES = (1.5, 4, 8, 15, 30)
CENTIPAWN_LOSSES = (15, 40, 90, 200, 450)
LEADS = (-0.8, -0.45, -0.15, 0.15, 0.45, 0.8)
# A loss of this class or more is an error, which the opponent may punish.
ERROR_CLASS = 2
# In pawns. A bigger lead in material says no more.
MATERIAL_CAP, COMPENSATION_CAP = 7, 3

_LETTERS = " PNBRQK"
_NAMES = {
    chess.WHITE: chess.SQUARE_NAMES,
    chess.BLACK: [chess.SQUARE_NAMES[chess.square_mirror(square)] for square in chess.SQUARES],
}


def patterns_of(moves: Sequence[OwnMove]) -> Patterns:
    found: defaultdict[str, float] = defaultdict(float)
    phases = [move.phase for move in moves]
    shares: dict[Phase, float] = {
        each: 1 / (phases.count(each) + EXTRA_MOVES) for each in {*phases}
    }
    share_of_game, once = 1 / (len(moves) + EXTRA_MOVES), 1 / (OPENING_MOVES + EXTRA_MOVES)
    for move in moves:
        share, material = shares[move.phase], balance(move.after, move.color)
        for name in _on_the_board(move, material):
            found[name] += share
        if move.number <= OPENING_MOVES:
            found[f"opening {'' if move.color else '...'}{move.san}"] += once
        if move.number in EARLY_SETUPS or move.number in LATER_SETUPS:
            for name in _setup(move):
                found[name] += once / 2
        if verdict := move.verdict:
            for name in _by_the_engine(move, verdict, material):
                found[name] += share_of_game
    return found


def _on_the_board(move: OwnMove, material: int) -> Iterator[str]:
    who, takes = move.phase[0] + _LETTERS[move.piece], "x" if move.captured else ""
    yield f"move {who}{takes}{_NAMES[move.color][move.target]}"
    was, now = _danger(move.before, move.origin, move), _danger(move.after, move.target, move)
    yield f"danger {who}{takes}{was}{now}"
    if not takes:
        forced = "" if move.is_free else "!"
        ranks = (move.target // 8 - move.origin // 8) * (1 if move.color else -1)
        yield f"advance {who}{max(-2, min(ranks, 3))}{forced}"
        yield f"threat {who}{_threat(move)}{forced}"
        yield f"material {move.phase[0]}{max(-MATERIAL_CAP, min(material, MATERIAL_CAP))}"


def _danger(board: chess.Board, square: chess.Square, move: OwnMove) -> int:
    """Return 0 for a man that is not attacked, 1 if safely, 2 if by a lesser one, 3 if loose."""
    if not board.attackers_mask(not move.color, square):
        return 0
    if not board.attackers_mask(move.color, square):
        return 3
    return 2 if at_stake(board, square, move.color) else 1


def _threat(move: OwnMove) -> str:
    """Name the biggest man that the moved one attacks, with a star if any is loose."""
    board, enemy = move.after, not move.color
    attacked = board.attacks_mask(move.target) & board.occupied_co[enemy]
    if not attacked:
        return "-"
    biggest = max(board.piece_type_at(square) or 0 for square in chess.scan_forward(attacked))
    men = chess.scan_forward(attacked & ~board.kings)
    is_loose = any(not board.attackers_mask(enemy, square) for square in men)
    return _LETTERS[biggest] + "*" * is_loose


def _setup(move: OwnMove) -> Iterator[str]:
    family, names = "early" if move.number in EARLY_SETUPS else "later", _NAMES[move.color]
    for piece in chess.PIECE_TYPES:
        for square in chess.scan_forward(move.after.pieces_mask(piece, move.color)):
            yield f"{family} {_LETTERS[piece]}{names[square]}"


def _by_the_engine(move: OwnMove, verdict: Verdict, material: int) -> Iterator[str]:
    loss, lead = bisect(LOSSES, verdict.loss), bisect(LEADS, verdict.lead)
    yield f"loss {lead},{bisect(CENTIPAWN_LOSSES, verdict.centipawn_loss)}"
    if not move.captured:
        # Strong players lead without material, and play on without it.
        yield f"lead {lead},{max(-COMPENSATION_CAP, min(material, COMPENSATION_CAP))}"
    if loss >= ERROR_CLASS and move.reply:
        yield f"error {loss}{'x' * ('x' in move.reply)}{'+' * move.reply.endswith('+')}"
    if move.best and verdict.is_undecided:
        origin, target = move.best
        found = "=" if move.best == (move.origin, move.target) else "/"
        takes = "x" if move.before.piece_type_at(target) else ""
        piece = _LETTERS[move.before.piece_type_at(origin) or 0]
        yield f"best {move.phase[0]}{takes}{'' if move.is_free else '!'}{found}"
        yield f"choice {piece}{takes}{found}{min(loss, ERROR_CLASS)}"
