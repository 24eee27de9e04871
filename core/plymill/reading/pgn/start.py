"""The position that a game starts from, which must be one that an engine can be given."""

import re

import chess

from plymill.model.game import Notice
from plymill.model.tags import DASHES
from plymill.model.text import quote
from plymill.reading.faults import GameError
from plymill.reading.pgn.placement import closed_up, placement_fault

# Variant tags, in lower case and without spaces or punctuation.
STANDARD = {"", "standard", "chess", "normal", "classical", "fromposition", "oddschess", "thematic"}
CHESS960 = {
    *("chess960", "960", "frc", "wildfr", "freestyle", "freestylechess"),
    *("fischerandom", "fischerrandom", "fischerrandomchess"),
}
# No game is this long, and engines keep the counters in small integers.
MAX_MOVE_COUNTER = 9999
FEN_CHARACTERS = 100


def start_position(tags: dict[str, str], line: int) -> tuple[chess.Board, list[Notice]]:
    variant = re.sub(r"[\W_]", "", tags.get("Variant", "")).lower()
    if variant not in STANDARD | CHESS960:
        message = f"The variant {quote(tags['Variant'])} is neither standard chess nor Chess960."
        raise GameError("unsupported_variant", message, line)
    fen = closed_up(re.sub(f"[{DASHES}]", "-", tags.get("FEN", "")))
    if fen in ("", "?", "-", "startpos"):
        return chess.Board(chess960=variant in CHESS960), []

    shown = quote(fen, FEN_CHARACTERS)
    try:
        board = chess.Board(fen, chess960=variant in CHESS960)
    except ValueError as error:
        message = unreadable_fen(fen, placement_fault(fen.partition(" ")[0]))
        raise GameError("invalid_position", message, line) from error
    warnings = [
        Notice("repaired_position", f"The FEN {shown} gives {what}, which is dropped.", line)
        for what in _drop_impossible_rights(board, fen)
    ]
    faults = [str(flag.name).lower().replace("_", " ") for flag in board.status()]
    if max(board.halfmove_clock, board.fullmove_number) > MAX_MOVE_COUNTER:
        faults.append(f"a move counter above {MAX_MOVE_COUNTER}")
    if faults:
        message = f"The FEN {shown} is no legal position: {', '.join(faults)}."
        raise GameError("invalid_position", message, line)
    return board, warnings


def unreadable_fen(fen: str, fault: str | None) -> str:
    return f"The FEN {quote(fen, FEN_CHARACTERS)} cannot be read{f': {fault}' if fault else ''}."


def _looks_shuffled(board: chess.Board, fen: str) -> bool:
    """Say whether the FEN names its rooks' files, or both sides are set up as at a start."""
    names_files = re.search("[a-hA-H]", "".join(fen.split()[2:3]))
    castlers = board.castling_rights | board.kings
    is_mirrored = chess.flip_vertical(castlers) == castlers
    return bool(names_files) or is_mirrored or board.occupied == chess.Board().occupied


def _drop_impossible_rights(board: chess.Board, fen: str) -> list[str]:
    """Clear what position editors leave set, unless the rights tell that this is Chess960."""
    dropped = []
    if board.status() & chess.Status.INVALID_CASTLING_RIGHTS:
        named_chess960 = board.chess960
        board.chess960 = named_chess960 or _looks_shuffled(board, fen)
        if board.status() & chess.Status.INVALID_CASTLING_RIGHTS:
            board.chess960 = named_chess960
            board.castling_rights = board.clean_castling_rights()
            dropped.append("an impossible castling right")
    if board.status() & chess.Status.INVALID_EP_SQUARE:
        board.ep_square = None
        dropped.append("an impossible en passant square")
    return dropped
