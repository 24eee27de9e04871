"""Which positions go into a set. Each is an EPD: a FEN without its move counters."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from sys import intern

import chess

from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.model.text import quote
from plymill.planning.position import game_over
from plymill.reading.faults import GameError
from plymill.reading.pgn.start import FEN_CHARACTERS, start_position

# Past the longest named line, which has 36.
OPENING_PLIES = 40

Moves = tuple[str, ...]


def named_lines() -> Iterator[Moves]:
    """Yield the lines of the OCN catalogue, by Club d'Escacs Figueres (CC BY 4.0)."""
    import ocn

    return (row.moves_uci for row in ocn.Catalog.load())


def played_lines(games: Iterable[Game]) -> Iterator[Moves]:
    """Yield the first moves of the games that are standard chess from the usual start."""
    for game in games:
        if game.moves and not (game.start_fen or game.chess960):
            yield tuple(intern(move.uci) for move in game.moves[:OPENING_PLIES])


def commonest(lines: Iterable[Moves], limit: int, min_lines: int = 1) -> list[str]:
    """Return the positions that most *lines* pass through, the commonest and then earliest first.

    Lines are followed a ply at a time, and only while their position may still be chosen. So a
    position is played once however many lines share it.

    >>> [epd.split()[1] for epd in commonest([("e2e4", "e7e5"), ("e2e4", "c7c5")], 9, 2)]
    ['w', 'b']
    """
    counts: Counter[str] = Counter()
    front = {chess.Board().epd(): list(lines)}
    for ply in range(OPENING_PLIES + 1):
        front = {epd: group for epd, group in front.items() if len(group) >= min_lines}
        boards = {epd: board for epd in sorted(front) if not game_over(board := chess.Board(epd))}
        counts.update({epd: len(front[epd]) for epd in boards})
        counts = Counter(dict(counts.most_common(limit)))
        following: dict[str, list[Moves]] = defaultdict(list)
        for epd in boards.keys() & counts.keys():
            for move, group in _by_move(front[epd], ply).items():
                boards[epd].push(chess.Move.from_uci(move))
                following[boards[epd].epd()] += group
                boards[epd].pop()
        front = following
    return list(counts)


def _by_move(lines: list[Moves], ply: int) -> dict[str, list[Moves]]:
    groups = defaultdict(list)
    for line in lines:
        if ply < len(line):
            groups[line[ply]].append(line)
    return groups


def checked_positions(fens: Iterable[str]) -> list[str]:
    """Return the distinct positions among a sender's *fens*, less those where the game is over."""
    positions = {}
    for fen in fens:
        try:
            board, _ = start_position({"FEN": fen}, line=1)
        except GameError as error:
            raise InputError(error.notice.message) from error
        if board.chess960:
            raise InputError(f"The FEN {quote(fen, FEN_CHARACTERS)} is not of standard chess.")
        board.halfmove_clock = 0
        positions[board.epd()] = game_over(board)
    if in_play := [epd for epd, ending in positions.items() if not ending]:
        return in_play
    raise InputError("The game is over in each of these positions.")


def as_game(epd: str) -> Game:
    """Return the position as the game without moves that is searched for it."""
    return Game(start_fen=epd)
