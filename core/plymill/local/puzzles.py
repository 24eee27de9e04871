"""Puzzles from records, on this machine or on a server."""

from collections.abc import Collection, Iterable, Iterator

import chess

from plymill.local.protocol import Backend, Observer
from plymill.model.puzzle import Puzzle
from plymill.model.record import Record
from plymill.puzzles.candidates import candidates_of, puzzles_from


def find_puzzles(
    backend: Backend, games: Iterable[tuple[Record, Collection[chess.Color]]], observer: Observer
) -> Iterator[Puzzle]:
    """Take all the records now, and then yield the puzzles in the errors of their given sides."""
    # All are found first: the records may be coming from the very engines that solve them.
    candidates = [each for record, sides in games for each in candidates_of(record, sides)]
    solutions = backend.solve([each.position() for each in candidates], observer)
    return puzzles_from(zip(candidates, solutions, strict=True))
