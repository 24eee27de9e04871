"""Any number of different games, the same for the same seed."""

import json
import random
import subprocess
from pathlib import Path

import chess

from ops.harness.cluster import Json, environment, patched_command


def random_games(count: int, plies: int = 30, seed: int = 0) -> str:
    """Return PGN of games of random legal moves."""
    chance = random.Random(seed)
    games = []
    for number in range(count):
        board, words = chess.Board(), []
        while len(board.move_stack) < plies and (moves := list(board.legal_moves)):
            words += [f"{board.fullmove_number}."] * (board.turn == chess.WHITE)
            words.append(board.san_and_push(chance.choice(moves)))
        games.append(f'[White "Random {number}"]\n[Black "Seed {seed}"]\n\n{" ".join(words)} *\n')
    return "\n".join(games)


def calm_records(
    games: str, data_dir: Path, *arguments: object, patch: str = "", **settings: object
) -> list[Json]:
    """Return the records of a local run: what a cluster must give, whatever befalls it."""
    done = subprocess.run(
        patched_command(patch, "analyse", "-", "--format", "ndjson", "--cpus", "none", *arguments),
        input=games.encode(),
        env=environment(data_dir=data_dir, **settings),
        capture_output=True,
    )
    if not done.stdout:
        raise RuntimeError(done.stderr.decode())
    return [json.loads(line) for line in done.stdout.splitlines()]
