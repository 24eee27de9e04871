"""What plymill is measured against: ways to search a game with python-chess alone."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import chess
import chess.engine
from chess.engine import Limit

from ops.benchmark.grading import MATE_CENTIPAWNS, Analysed

# Fishnet searches five positions and one more to warm the hash, and pays for that by taking
# six sevenths of the nodes.
FISHNET_CHUNK = 5
FISHNET_SHARE = 6 / 7


@dataclass(frozen=True, slots=True)
class Step:
    ply: int
    clears_hash: bool
    is_kept: bool = True


@dataclass(frozen=True, slots=True)
class Schedule:
    limit: Limit
    #: Takes the number of plies in a game.
    steps: Callable[[int], Iterator[Step]]


def loop(depth: int) -> Schedule:
    """What a user writes: forward through the game, to one depth."""
    return Schedule(Limit(depth=depth), _forward)


def fishnet(nodes: int) -> Schedule:
    return Schedule(Limit(nodes=int(nodes * FISHNET_SHARE)), _in_chunks)


def backward(nodes: int) -> Schedule:
    return Schedule(Limit(nodes=nodes), _backward)


def _forward(plies: int) -> Iterator[Step]:
    return (Step(ply, ply == 0) for ply in range(plies + 1))


def _backward(plies: int) -> Iterator[Step]:
    return (Step(ply, ply == plies) for ply in range(plies, -1, -1))


def _in_chunks(plies: int) -> Iterator[Step]:
    for last in range(plies, -1, -FISHNET_CHUNK):
        yield Step(min(last + 1, plies), clears_hash=True, is_kept=False)
        yield from (Step(ply, False) for ply in range(last, max(-1, last - FISHNET_CHUNK), -1))


def _ignore(game: chess.Board, analysed: Analysed) -> None:
    pass


def search_on_cores(
    games: Sequence[chess.Board],
    schedule: Schedule,
    engine: Path,
    jobs: int,
    on_game: Callable[[chess.Board, Analysed], None] = _ignore,
) -> list[Analysed]:
    """Search *games* with a process and an engine for each job. *on_game* runs in those."""
    shares: list[list[int]] = [[] for _ in range(min(jobs, len(games)))]
    for number in sorted(range(len(games)), key=lambda number: -len(games[number].move_stack)):
        lightest = min(shares, key=lambda share: sum(len(games[n].move_stack) for n in share))
        lightest.append(number)
    search = partial(_search_games, schedule, engine, on_game)
    # Forked processes are our own children, so their CPU time is counted. Spawned ones would
    # also be charged for importing the whole benchmark again.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool:
        results = pool.map(search, [[games[number] for number in share] for share in shares])
        found = {
            number: analysed
            for share, result in zip(shares, results, strict=True)
            for number, analysed in zip(share, result, strict=True)
        }
    return [found[number] for number in range(len(games))]


def _search_games(
    schedule: Schedule,
    path: Path,
    on_game: Callable[[chess.Board, Analysed], None],
    games: Sequence[chess.Board],
) -> list[Analysed]:
    results = []
    with chess.engine.SimpleEngine.popen_uci(str(path)) as engine:
        for game in games:
            results.append(_search_game(schedule, engine, game))
            on_game(game, results[-1])
        # This waits for the engine, without which its CPU time would be lost.
        engine.quit()
    return results


def _search_game(
    schedule: Schedule, engine: chess.engine.SimpleEngine, game: chess.Board
) -> Analysed:
    plies, board = len(game.move_stack), game.root()
    infos: dict[int, chess.engine.InfoDict] = {}
    nodes = 0
    for step in schedule.steps(plies):
        while len(board.move_stack) > step.ply:
            board.pop()
        for move in game.move_stack[len(board.move_stack) : step.ply]:
            board.push(move)
        if step.clears_hash:
            session = object()
        info = engine.analyse(board, schedule.limit, game=session)
        nodes += info.get("nodes", 0)
        if step.is_kept:
            infos[step.ply] = info
    return Analysed(
        [infos[ply + 1]["score"].white().score(mate_score=MATE_CENTIPAWNS) for ply in range(plies)],
        [infos[ply]["pv"][0].uci() if infos[ply].get("pv") else None for ply in range(plies)],
        nodes,
    )
