"""Reading what Stockfish prints."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import chess

from plymill.model.errors import EngineError
from plymill.model.evaluation import Centipawns, Line, Mate, Score
from plymill.planning.unit import EngineId, Found

# Enough to show a combination. Past that, a line is mostly the hash table's guess.
LINE_PLIES = 12

_NAME = re.compile(r"^id name (.+?)\s*$", re.MULTILINE)
# Versions 16.1 to 18 have a second, small network.
_NETWORK = re.compile(r"^option name EvalFile\w* type string default (\S+)", re.MULTILINE)
# "Compilation settings include:" up to version 16, then "Compilation settings   :".
_BUILD = re.compile(r"^Compilation settings[ a-z]*:(.*)", re.MULTILINE)
_RELEASE = re.compile(r"Stockfish ([0-9]{1,2})\b")
_SCORED = re.compile(
    r"info depth (?P<depth>\d+) .*?multipv (?P<rank>\d+) score (?P<kind>cp|mate) (?P<value>-?\d+)"
    r"(?P<remarks>.*?) nodes (?P<nodes>\d+).*? pv(?P<moves>(?: [a-h][1-8][a-h][1-8][nbrq]?)+)"
)


def parse_identity(greeting: str) -> EngineId:
    name = _NAME.search(greeting)
    if name is None:
        raise EngineError("it did not give its name")
    return EngineId(name[1], "+".join(_NETWORK.findall(greeting)) or None)


def parse_release(name: str) -> int | None:
    """Return the major version in an engine's name. A development build has none.

    >>> parse_release("Stockfish 15.1"), parse_release("Stockfish dev-20240928-nogit")
    (15, None)
    """
    release = _RELEASE.match(name)
    return int(release[1]) if release else None


def parse_instruction_sets(output: str) -> tuple[str, ...]:
    """Return what the answer to `compiler` says that the engine was built for."""
    build = _BUILD.search(output)
    return tuple(build[1].split()) if build else ()


@dataclass(frozen=True, slots=True)
class _Info:
    rank: int
    depth: int
    nodes: int
    is_exact: bool
    line: Line


def parse_search(output: str, turn: chess.Color) -> Found:
    """Return the engine's last word on a position, from White's side.

    A node limit cuts an iteration short, and what is printed then may be a bound or a mix of two
    depths. Of each depth only the last report counts, as the clock decides whether the earlier
    ones are printed.
    """
    last: list[_Info] = []
    depths_seen = set()
    for report in _reports_backward(output, turn):
        last = last or report
        depth = report[0].depth
        if depth not in depths_seen and _is_settled(report, turn):
            return _found(_with_bound(report, last), last[0].nodes)
        depths_seen.add(depth)
    if not last:
        raise EngineError("it gave no score")
    return _found(last, last[0].nodes)


def _with_bound(settled: list[_Info], last: list[_Info]) -> list[_Info]:
    """Return a single line as the unfinished iteration left it.

    Its bound is the engine's latest estimate, and the one that the hash hands on to the next
    search. Going back to the last exact score would make a fifth more verdicts wrong.
    """
    before, latest = settled[0].line, last[0].line
    is_estimate = isinstance(before.score, Centipawns) and isinstance(latest.score, Centipawns)
    if len(last) > 1 or last[0].is_exact or not is_estimate:
        return settled
    # The line of a bound often stops after a move or two.
    is_same_start = before.moves[: len(latest.moves)] == latest.moves
    line = Line(latest.score, before.moves if is_same_start else latest.moves)
    return [replace(settled[0], line=line)]


def _found(report: list[_Info], nodes: int) -> Found:
    return Found(tuple(info.line for info in report), report[0].depth, nodes)


def _is_settled(report: list[_Info], turn: chess.Color) -> bool:
    merits = [_merit(info.line.score, turn) for info in report]
    in_order = merits == sorted(merits, reverse=True)
    return in_order and all(info.is_exact and info.depth == report[0].depth for info in report)


def _merit(score: Score, player: chess.Color) -> tuple[int, int]:
    if isinstance(score, Centipawns):
        return 0, score.cp if player == chess.WHITE else -score.cp
    return (1, -score.moves) if score.winner == player else (-1, score.moves)


def _reports_backward(output: str, turn: chess.Color) -> Iterator[list[_Info]]:
    """Yield each set of lines that was printed together, the last set first."""
    report: list[_Info] = []
    for text in reversed(output.splitlines()):
        if fields := _SCORED.match(text):
            report.insert(0, _info(fields, turn))
            if report[0].rank == 1:
                yield report
                report = []


def _info(fields: re.Match[str], turn: chess.Color) -> _Info:
    value = int(fields["value"])
    score: Score
    if fields["kind"] == "mate":
        score = Mate(abs(value), turn if value > 0 else not turn)
    else:
        score = Centipawns(value if turn == chess.WHITE else -value)
    return _Info(
        rank=int(fields["rank"]),
        depth=int(fields["depth"]),
        nodes=int(fields["nodes"]),
        is_exact="bound" not in fields["remarks"],
        line=Line(score, tuple(fields["moves"].split()[:LINE_PLIES])),
    )
