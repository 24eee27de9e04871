"""What a move does where it wins nothing yet: its threat, or else the ground that it gains.

Each idea is read off the board. One that is often beside the point needs the line to bear it out.
"""

import chess

from plymill.model.boards import after_move, move_of
from plymill.model.record import Idea, IdeaKind
from plymill.scoring.explanation.motifs import is_trapped
from plymill.scoring.explanation.pawns import files_of, passed_pawns, unassailable
from plymill.scoring.explanation.steps import (
    Play,
    Step,
    pins_to,
    placed,
    rank_at,
)
from plymill.scoring.explanation.threats import (
    endangered,
    may_threaten_mate,
    threatened_fork,
    threatened_mate,
)
from plymill.scoring.material import pieces_of

#: These say more than any feature of the position.
GRAVE: tuple[IdeaKind, ...] = ("threatens_mate", "traps", "threatens_fork", "discovered_check")
#: These cannot account for much.
SLIGHT: tuple[IdeaKind, ...] = ("open_file", "outpost", "exchanges")
# The line bears an idea out within so many plies.
SEQUEL_PLIES, ATTACK_PLIES = 7, 9
# With no queens and no more pieces than this, a king is a fighting piece.
ENDING_PIECES = 4
# An open file is worth having only where there are no more than this.
FEW_FILES = 2
_CENTRE_FILES = chess.BB_FILE_C | chess.BB_FILE_D | chess.BB_FILE_E | chess.BB_FILE_F


def idea(kind: IdeaKind, board: chess.Board, *squares: chess.Square) -> Idea:
    return Idea(kind=kind, pieces=tuple(placed(board, each) for each in squares))


def idea_of(play: Play) -> Idea | None:
    """Return what the first move of a line does."""
    return threat_of(play) or ground_of(play)


def threat_of(play: Play, index: int = 0) -> Idea | None:
    """Return what the move at *index* in a line forces the opponent to see to."""
    steps = play.steps(index + 1)
    if len(steps) <= index:
        return None
    step, sequel = steps[index], play.line[index + 1 : index + SEQUEL_PLIES]
    found = _check(step, sequel) if step.is_check else _quiet_threat(step, sequel)
    return found.model_copy(update={"step": index}) if found and index else found


def _check(step: Step, sequel: tuple[str, ...]) -> Idea | None:
    board = step.after
    if board.checkers_mask() & ~(1 << step.target) and not step.is_castling:
        return Idea(kind="discovered_check")
    if is_taken(step, sequel):
        return None
    if targets := endangered(step, ~board.pawns):
        return idea("attacks", board, *targets)
    king_moves = sequel and board.kings >> move_of(sequel[0]).from_square & 1
    if king_moves and board.has_castling_rights(board.turn):
        return Idea(kind="displaces_king")
    return None


def _quiet_threat(step: Step, sequel: tuple[str, ...]) -> Idea | None:
    board = step.after
    if is_taken(step, sequel):
        return None
    if may_threaten_mate(step) and (mate := threatened_mate(board)):
        return Idea(kind="threatens_mate", san=mate)
    targets = endangered(step, chess.BB_ALL)
    pieces = [each for each in targets if not board.pawns >> each & 1]
    for each in pieces:
        if _is_lost(each, sequel) and is_trapped(board, each):
            return idea("traps", board, each)
    if step.piece == chess.KNIGHT and not pieces and (fork := threatened_fork(step)):
        return Idea(kind="threatens_fork", san=fork[0], pieces=(placed(board, fork[1]),))
    if pieces:
        return idea("attacks", board, *pieces)
    if pin := _pin(step):
        return idea("pins", board, *pin)
    pawns = [each for each in targets if _is_contested(board, each, sequel)]
    return idea("attacks", board, *pawns) if pawns else None


def is_taken(step: Step, sequel: tuple[str, ...]) -> bool:
    return bool(sequel) and move_of(sequel[0]).to_square == step.target


def _is_lost(square: chess.Square, sequel: tuple[str, ...]) -> bool:
    """Say whether the man on *square* is taken in the sequel, there or where it has gone."""
    for index, move in enumerate(map(move_of, sequel)):
        if index % 2 and move.to_square == square:
            return True
        if move.from_square == square:
            square = move.to_square
    return False


def _is_contested(board: chess.Board, pawn: chess.Square, sequel: tuple[str, ...]) -> bool:
    """Say whether an attacked pawn moves, is defended or falls. Many are better left alone."""
    if not sequel:
        return False
    answer = move_of(sequel[0])
    if answer.from_square == pawn or _is_lost(pawn, sequel):
        return True
    return bool(after_move(board, answer).attacks_mask(answer.to_square) >> pawn & 1)


def _pin(step: Step) -> tuple[chess.Square, chess.Square] | None:
    if step.piece not in (chess.BISHOP, chess.ROOK, chess.QUEEN):
        return None
    board, owner = step.after, not step.side
    shields = board.attacks_mask(step.target) & pieces_of(board, owner)
    anchors = board.kings if step.piece == chess.QUEEN else board.kings | board.queens
    for anchor in chess.scan_forward(anchors & board.occupied_co[owner] if shields else 0):
        for pinned, pinner in pins_to(board, anchor, owner):
            is_new = not chess.ray(anchor, pinner) >> step.origin & 1
            is_helpless = shields >> pinned & 1 and not board.attacks_mask(pinned) >> pinner & 1
            is_dearer = rank_at(board, anchor) > rank_at(board, pinned)
            if pinner == step.target and is_new and is_helpless and is_dearer:
                return pinned, anchor
    return None


def ground_of(play: Play) -> Idea | None:
    """Return what the first move of a line gains that is no threat."""
    if not play.steps(1):
        return None
    (step,), sequel = play.steps(1), play.line[1:SEQUEL_PLIES]
    if step.piece == chess.PAWN:
        return _pawn_move(step, sequel)
    if step.piece == chess.KING:
        return _king_move(step)
    if is_taken(step, sequel):
        return None
    if _joins_attack(play, step):
        return idea("joins_attack", step.after, step.target)
    return None if step.captured or step.is_check else _post(step)


def _pawn_move(step: Step, sequel: tuple[str, ...]) -> Idea | None:
    board, side = step.after, step.side
    if step.promotion or step.captured:
        return None
    if passed_pawns(board, side) >> step.target & 1 and not is_taken(step, sequel):
        return idea("passed_pawn", board, step.target)
    met = chess.BB_PAWN_ATTACKS[side][step.target] & board.pawns & board.occupied_co[not side]
    ends = {step.target, *chess.scan_forward(met)}
    # A break is one where the pawns do take each other.
    if met and any({move.from_square, move.to_square} <= ends for move in map(move_of, sequel)):
        return idea("pawn_break", board, *chess.scan_forward(met))
    return None


def _king_move(step: Step) -> Idea | None:
    board, side = step.after, step.side
    pieces = (board.occupied & ~board.pawns & ~board.kings).bit_count()
    if board.queens or pieces > ENDING_PIECES or step.is_castling or step.captured:
        return None

    king = chess.msb(board.kings & board.occupied_co[not side])
    is_facing = (
        chess.square_distance(step.target, king)
        == 2
        == chess.square_manhattan_distance(step.target, king)
    )
    if is_facing and not pieces:
        return Idea(kind="opposition")
    for pawn in chess.scan_forward(passed_pawns(board, not side)):
        is_across = abs(step.target % 8 - pawn % 8) < abs(step.origin % 8 - pawn % 8)
        if is_across and chess.square_manhattan_distance(
            step.target, pawn
        ) < chess.square_manhattan_distance(step.origin, pawn):
            return idea("king_to_pawn", board, pawn)
    is_nearer = _off_centre(step.target) < _off_centre(step.origin)
    return Idea(kind="king_to_centre") if is_nearer else None


def _off_centre(square: chess.Square) -> int:
    return abs(2 * chess.square_file(square) - 7) + abs(2 * chess.square_rank(square) - 7)


def _joins_attack(play: Play, step: Step) -> bool:
    """Say whether a piece comes to bear on the king's squares, where the line goes on to strike."""
    board, own = step.after, step.after.occupied_co[step.side]
    zone = chess.BB_KING_ATTACKS[chess.msb(board.kings & ~own)]
    bears = (board.attacks_mask(step.target) & zone).bit_count()
    if (
        not board.queens & own
        or bears <= (step.before.attacks_mask(step.origin) & zone).bit_count()
    ):
        return False
    line, counts = play.line, play.counts
    return any(
        zone >> move_of(line[ply]).to_square & 1
        and counts[ply] > counts[ply - 1]
        and line[ply][2:4] != line[ply - 1][2:4]
        for ply in range(2, min(len(line), SEQUEL_PLIES), 2)
    )


def king_attack(play: Play) -> Idea | None:
    """Return the first check of a line in which the queen's side keeps striking at the king."""
    board = play.board
    king = chess.msb(board.kings & board.occupied_co[not board.turn])
    targets = (move_of(uci).to_square for uci in play.line[:ATTACK_PLIES:2])
    if not board.queens or all(chess.square_distance(king, each) > 2 for each in targets):
        return None
    blows = [step for step in play.steps(ATTACK_PLIES)[::2] if _strikes_at_king(step)]
    checks = [step for step in blows if step.is_check and step.before is not board]
    is_kept_up = len(blows) > 1 and any(step.captured for step in blows)
    return Idea(kind="king_attack", san=checks[0].san) if checks and is_kept_up else None


def _strikes_at_king(step: Step) -> bool:
    board = step.after
    if not all(board.queens & each for each in board.occupied_co):
        return False
    king = chess.msb(board.kings & board.occupied_co[board.turn])
    return step.is_check or bool(step.captured and chess.square_distance(king, step.target) <= 2)


def _passed_pawn_ahead(step: Step) -> chess.Square | None:
    board = step.after
    if step.origin % 8 == step.target % 8:
        return None
    seen = board.attacks_mask(step.target) & chess.BB_FILES[step.target % 8] & board.pawns
    for pawn in chess.scan_forward(seen):
        owner = bool(board.color_at(pawn))
        if (pawn > step.target) == owner and passed_pawns(board, owner) >> pawn & 1:
            return pawn
    return None


def _post(step: Step) -> Idea | None:
    board, side, square = step.after, step.side, 1 << step.target
    theirs = board.occupied_co[not side]
    if step.piece == chess.KNIGHT:
        is_held = board.attackers_mask(side, step.target) & board.pawns
        is_outpost = is_held and square & unassailable(board, side) & _CENTRE_FILES
        return idea("outpost", board, step.target) if is_outpost else None
    if step.piece != chess.ROOK:
        return None
    seventh = chess.BB_RANK_7 if side == chess.WHITE else chess.BB_RANK_2
    if square & seventh and not seventh >> step.origin & 1 and seventh & theirs & board.pawns:
        return idea("seventh_rank", board, step.target)
    if pawn := _passed_pawn_ahead(step):
        return idea("behind_pawn", board, pawn)
    closed = files_of(board.pawns)
    if (
        closed >> step.origin & 1
        and not closed & square
        and (~closed & chess.BB_RANK_1).bit_count() <= FEW_FILES
    ):
        return idea("open_file", board, step.target)
    return None
