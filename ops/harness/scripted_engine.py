"""A stand-in for Stockfish, for faults and load: legal moves and made-up scores, at once.

Its answer depends on the position and the limit alone. A JSON file beside it, read again for each
unit, tells it how to misbehave.
"""

import json
import os
import signal
import sys
import time
import zlib
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import chess

# Scores scatter by this much, which sends about as many moves to a second look as real games do.
SCATTER_CENTIPAWNS = 35
LINE_PLIES = 3

FAULTS: dict[str, Callable[[], None]] = {
    "dies_on": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "hangs_on": lambda: os.kill(os.getpid(), signal.SIGSTOP),
    "kills_owner_on": lambda: os.kill(os.getppid(), signal.SIGKILL),
}


class ScriptedEngine:
    """The test's side: makes the executable, and changes its script while it runs."""

    def __init__(self, folder: Path, name: str = "Scripted 1", bias: int = 0) -> None:
        """Every score is higher by *bias* centipawns."""
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / "stockfish"
        self.path.write_text(
            f'#!/bin/sh\nexec "{sys.executable}" "{__file__}" "{folder / "script.json"}"\n'
        )
        self.path.chmod(0o755)
        self._identity = {"name": name, "bias": bias}
        self.script()

    def script(self, *, seconds: float = 0, **faults: str) -> None:
        """Take *seconds* a search. Each of `FAULTS` is set off by a text in a position."""
        script = self._identity | {"seconds": seconds, "faults": faults}
        draft = self.path.with_name("draft.json")
        draft.write_text(json.dumps(script))
        draft.replace(self.path.with_name("script.json"))


def _board(position: str, chess960: bool) -> chess.Board:
    fen, _, moves = position.removeprefix("position fen ").partition(" moves ")
    board = chess.Board(fen, chess960=chess960)
    for move in moves.split():
        board.push(chess.Move.from_uci(move))
    return board


def _answer(position: str, go: list[str], lines: int, chess960: bool, bias: int) -> str:
    board = _board(position, chess960)
    depth = int(go[go.index("depth") + 1]) if "depth" in go else 20
    if "searchmoves" in go:
        choices = [chess.Move.from_uci(move) for move in go[go.index("searchmoves") + 1 :]]
    else:
        choices = list(islice(board.generate_legal_moves(), lines))
    score = zlib.crc32(position.encode()) % (2 * SCATTER_CENTIPAWNS) - SCATTER_CENTIPAWNS + depth
    output = []
    for rank, first in enumerate(choices[:lines], 1):
        line = board.copy(stack=False)
        line.push(first)
        while len(line.move_stack) < LINE_PLIES and (reply := next(iter(line.legal_moves), None)):
            line.push(reply)
        moves = " ".join(move.uci() for move in line.move_stack)
        output.append(
            f"info depth {depth} seldepth {depth} multipv {rank} score cp {score + bias - rank} "
            f"nodes {1000 * depth} nps 1 tbhits 0 time 1 pv {moves}"
        )
    return "\n".join([*output, f"bestmove {choices[0]}"])


def _misbehave(script: dict[str, Any], position: str) -> None:
    for fault, text in script["faults"].items():
        if text in position:
            FAULTS[fault]()
    if script["seconds"]:
        time.sleep(script["seconds"])


def _speak_uci(script_file: Path) -> None:
    script = json.loads(script_file.read_text())
    options = {"MultiPV": "1", "UCI_Chess960": "false"}
    position = ""
    for command in sys.stdin:
        match command.split():
            case ["uci"]:
                print(f"id name {script['name']}\nuciok", flush=True)
            case ["isready"]:
                print("readyok", flush=True)
            case ["quit"]:
                return
            case ["ucinewgame"]:
                script = json.loads(script_file.read_text())
            case ["setoption", "name", name, "value", value]:
                options[name] = value
            case ["position", *_]:
                position = command.strip()
            case ["go", *limits]:
                _misbehave(script, position)
                lines, chess960 = int(options["MultiPV"]), options["UCI_Chess960"] == "true"
                print(_answer(position, limits, lines, chess960, script["bias"]), flush=True)


if __name__ == "__main__":
    _speak_uci(Path(sys.argv[1]))
