"""What tests of every part need: games, the shared data, and the command."""

import json
import subprocess
import sys
from pathlib import Path

import chess
import pytest

from ops.harness.cluster import environment
from plymill.model.game import Game, Ply

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
PLYMILL = str(Path(sys.executable).with_name("plymill"))

EXAMPLE = ROOT / "examples" / "famous-games.pgn"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared data folder is absent")

# Morphy against the Duke of Brunswick and Count Isouard, Paris 1858.
OPERA = (
    "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ Nbd7 "
    "O-O-O Rd8 Rxd7 Rxd7 Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8 Rd8#"
)


def game_of(sans, fen=None, *, chess960=False, **tags):
    board = chess.Board(fen or chess.STARTING_FEN, chess960=chess960)
    moves = tuple(Ply(san, board.push_san(san).uci()) for san in sans.split())
    return Game(tags=tags, start_fen=fen, chess960=chess960, moves=moves)


def run(*arguments, stdin=None, **settings):
    return subprocess.run(
        [PLYMILL, *map(str, arguments)],
        env=environment(**settings),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )


def parse_ndjson(text):
    return [json.loads(line) for line in text.split("\n") if line]
