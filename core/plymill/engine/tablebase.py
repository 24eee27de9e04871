"""Exact results from Syzygy tables. They are probed here and never handed to the engine, whose
searches must not depend on what a machine has on its disk."""

import os
from contextlib import suppress
from pathlib import Path

import chess
import chess.syzygy

from plymill.model.errors import SetupError
from plymill.model.game import Notice
from plymill.model.position import Tablebase, TablebaseMove, Verdict
from plymill.planning.position import RESULTS

FIFTY_MOVES = 100
# A table's value for a win. Half of it is a win that takes longer than the fifty-move rule allows.
WIN = 2
CHECKSUM_BYTES = 16
DRAWN = RESULTS[None]

Probed = tuple[Tablebase | None, tuple[Notice, ...]]


def open_tables(folders: str) -> chess.syzygy.Tablebase:
    """Open the tables in *folders*, which are separated as in PATH."""
    tables = chess.syzygy.Tablebase()
    for folder in _paths(folders):
        try:
            files = tables.add_directory(folder)
        except OSError as error:
            raise SetupError(f"Cannot read the tables in {folder}: {error.strerror}.") from error
        if not files:
            raise SetupError(f"{folder} holds no Syzygy tables (.rtbw and .rtbz files).")
    return tables


def probe(board: chess.Board, folders: str | None) -> Probed:
    """Return the exact result of a position in play, or a warning where one might be expected."""
    if not folders or board.piece_count() > chess.syzygy.TBPIECES:
        return None, ()
    if board.clean_castling_rights():
        return _without("Endgame tables hold no position in which a side may castle.")
    try:
        with open_tables(folders) as tables:
            if unfinished := _unfinished_file(board, folders):
                return _without(f"The endgame table {unfinished} is damaged.")
            return _probe(tables, board.copy(stack=False)), ()
    except chess.syzygy.MissingTableError as error:
        name = chess.syzygy.normalize_tablename(str(error.args[0]).rpartition(" ")[2])
        return _without(f"The endgame table {name} is missing.")
    except SetupError:
        # Its message names folders, which on a server are for the operator alone.
        return _without("The endgame tables cannot be read.")
    except Exception:
        # What python-chess does with a damaged table is undefined.
        return _without(f"An endgame table for {chess.syzygy.calc_key(board)} is damaged.")


def _unfinished_file(board: chess.Board, folders: str) -> str | None:
    """Name a table of *board*'s whose download stopped: it has zeros where its checksum belongs."""
    name = chess.syzygy.normalize_tablename(chess.syzygy.calc_key(board))
    for path in (path for folder in _paths(folders) for path in folder.glob(f"{name}.rtb[wz]")):
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - CHECKSUM_BYTES))
            if not any(file.read()):
                return path.name
    return None


def _paths(folders: str) -> list[Path]:
    return [Path(os.path.expanduser(each)) for each in folders.split(os.pathsep) if each]  # noqa: PTH111 (never raises)


def _without(reason: str) -> Probed:
    return None, (Notice("no_tablebase", reason),)


def _probe(tables: chess.syzygy.Tablebase, board: chess.Board) -> Tablebase:
    wdl, verdict = tables.probe_wdl(board), _verdict(tables, board)
    moves, values = [], []
    for move in list(board.legal_moves):
        san = board.san_and_push(move)
        # A promotion leads to another table.
        with suppress(chess.syzygy.MissingTableError):
            values.append(-tables.probe_wdl(board))
            moves.append(TablebaseMove(san=san, uci=move.uci(), **dict(_verdict(tables, board))))
        board.pop()
    moves.sort(key=lambda move: _rank(board, move))
    if len(moves) == board.legal_moves.count():
        if (max(values) > 0, max(values) < 0) != (wdl > 0, wdl < 0):
            raise ValueError("the table contradicts itself")
        # A capture or a mate settles what the count left open, and beats a draw not yet claimed.
        if moves[0].certain and (not verdict.certain or moves[0].result == RESULTS[board.turn]):
            verdict = Verdict(**dict(moves[0]) | {"dtz": verdict.dtz})
    return Tablebase(moves=tuple(moves), **dict(verdict))


def _verdict(tables: chess.syzygy.Tablebase, board: chess.Board) -> Verdict:
    if board.is_checkmate():
        return Verdict(result=RESULTS[not board.turn], dtz=0)
    wdl = tables.probe_wdl(board)
    if not wdl:
        return Verdict(result=DRAWN, dtz=None)
    dtz, clock = abs(tables.get_dtz(board) or 0) or None, board.halfmove_clock
    plies = clock + (dtz or 1)
    if abs(wdl) < WIN or plies > FIFTY_MOVES:
        return Verdict(result=DRAWN, dtz=dtz, fifty_move_draw=True)
    # Tables are exact from a count of zero. Their distances may be one ply short.
    certain = not clock or (dtz is not None and plies < FIFTY_MOVES)
    return Verdict(result=RESULTS[board.turn == (wdl > 0)], dtz=dtz, certain=certain)


def _rank(board: chess.Board, move: TablebaseMove) -> tuple[int, int, int, str]:
    """Put first the winner's quickest progress, and the loser's longest resistance."""
    if move.result == DRAWN:
        return 0, 0, 0, move.san
    toward = 1 if move.result == RESULTS[board.turn] else -1
    is_progress = move.dtz == 0 or board.is_zeroing(chess.Move.from_uci(move.uci))
    return -toward * (1 + move.certain), -toward * is_progress, toward * (move.dtz or 0), move.san
