"""Do puzzles keep their one solution under a search of ten times the nodes?

    python -m ops.benchmark.puzzles games.pgn --puzzles 200

The games must carry evaluations. All searches are cached, so a run that was stopped goes on.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from ops.script import games_in, run, show
from plymill.engine.cpus import place
from plymill.local import runner
from plymill.local.runner import Inquiries
from plymill.model.choices import DEFAULT_MODEL, MIN_NODES
from plymill.model.game import Game, Ply
from plymill.model.puzzle import Puzzle
from plymill.planning.unit import Found
from plymill.puzzles.candidates import candidates_of, puzzles_from
from plymill.puzzles.solving import (
    CONFIRM_DEPTH,
    ONLY_MOVE_MARGIN,
    Inquiry,
    Question,
    margin,
    solving,
)
from plymill.scoring.score import score_as_read
from plymill.settings import Settings, load

TIMES = 10
# The games are taken in strides, so that a few puzzles come from all of a sorted file.
STRIDE = 5
# A second move that loses this many points of winning chance is still a blunder.
BLUNDER = 20


def deeper(game: Game) -> Inquiry[tuple[Found, Found]]:
    """Repeat the search that confirmed a move, from the cache, and then make a longer one."""
    confirmed = yield Question(game, CONFIRM_DEPTH)
    return confirmed, (yield Question(game, nodes=max(TIMES * confirmed.nodes, MIN_NODES)))


def decisions(puzzle: Puzzle) -> Iterator[Game]:
    """Yield the position before each of the solver's moves. A mate in one needs no engine."""
    moves = tuple(map(Ply, puzzle.san, puzzle.solution))
    for ply in range(0, len(moves) - (puzzle.goal == "mate"), 2):
        yield Game(start_fen=puzzle.fen, chess960=puzzle.chess960, moves=moves[:ply])


def main(files: list[Path], puzzles: int = 200, jobs: int = 1) -> None:
    """Make puzzles from the games, and search each of their moves again."""
    settings = load(Settings)
    placement = place(jobs, settings.cpus)
    evaluated = [game for game in games_in(files) if game.analysis]
    games = (game for first in range(STRIDE) for game in evaluated[first::STRIDE])
    candidates = [each for g in games for each in candidates_of(score_as_read(g, 0, DEFAULT_MODEL))]
    positions = [each.position() for each in candidates]
    with closing(runner.run(Inquiries(solving), positions, settings, placement)) as solutions:
        made = list(islice(puzzles_from(zip(candidates, solutions, strict=True)), puzzles))
    kinds = Counter((each.kind, each.goal, min(each.solver_moves, 3)) for each in made)
    rows = ((*kind, count) for kind, count in sorted(kinds.items()))
    show("Puzzles", ("Kind", "Goal", "Moves (3: or more)", "Puzzles"), rows)

    asked = [game for puzzle in made for game in decisions(puzzle)]
    margins, nodes = [], []
    with closing(runner.run(Inquiries(deeper), asked, settings, placement)) as answers:
        for puzzle in made:
            least = 100.0
            for game, (first, again) in zip(decisions(puzzle), answers, strict=False):
                is_best = again.lines[0].moves[0] == puzzle.solution[len(game.moves)]
                least = min(least, margin(again.lines, puzzle.board().turn) if is_best else 0)
                nodes.append(first.nodes)
            margins.append(least)
            print(len(margins), f"{least:.0f}", puzzle.fen, *puzzle.san, flush=True)
    show(
        f"Under {TIMES} times the {sum(nodes) // len(nodes):,} nodes that confirm a move",
        ("Every move is still the best, by", "Puzzles", "Of"),
        (
            (f"{points} points", sum(each >= points for each in margins), len(margins))
            for points in (1, BLUNDER, ONLY_MOVE_MARGIN)
        ),
    )


if __name__ == "__main__":
    run(main)
