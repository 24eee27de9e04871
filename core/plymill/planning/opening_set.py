"""A set of stored opening evaluations, and a game's step from those to its searched ones.

A set never changes: building it again makes another, with another digest.
"""

import gzip
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from plymill.model.boards import epd_of
from plymill.model.evaluation import Centipawns, Evaluation, Line, Mate, Score
from plymill.model.openings import Contents
from plymill.planning.timeline import Timeline
from plymill.planning.unit import EngineId, Found
from plymill.scoring.chances import sign, win_percent_lost

DIGEST_CHARACTERS = 16


@dataclass(frozen=True, slots=True)
class Origin:
    engine: EngineId
    #: As `depth-20-lines-4`, or for an imported set `depth-24-to-70`.
    preset: str


ORIGIN_JSON = TypeAdapter(Origin)
FOUND_JSON = TypeAdapter(Found)


def pack_set(origin: Origin, found: Mapping[str, Found]) -> bytes:
    """Return a set as it is stored: its origin, then a line for each EPD, in order and gzipped."""
    entries = (
        b"%s\t%s" % (epd.encode(), FOUND_JSON.dump_json(found[epd])) for epd in sorted(found)
    )
    return compressed(b"\n".join([ORIGIN_JSON.dump_json(origin), *entries]))


def compressed(text: bytes) -> bytes:
    return gzip.compress(text, compresslevel=1, mtime=0)


class OpeningSet:
    """Entries are parsed only when a game reaches them, so a set opens in milliseconds."""

    def __init__(self, packed: bytes) -> None:
        text = gzip.decompress(packed)
        origin, *entries = text.split(b"\n")
        self.digest = hashlib.sha256(text).hexdigest()[:DIGEST_CHARACTERS]
        self.origin = ORIGIN_JSON.validate_json(origin)
        self._entries = dict(entry.split(b"\t") for entry in entries)
        self.size = len(self._entries)

    def contents(self) -> Contents:
        engine, preset = str(self.origin.engine), self.origin.preset
        return Contents(digest=self.digest, positions=self.size, engine=engine, preset=preset)

    def opening_of(self, timeline: Timeline) -> list[Found]:
        """Return the evaluations of a game's positions, from the first until it leaves the set.

        It leaves at a repetition too, as a set knows no history, and at a mate score, from which
        no step leads smoothly to a search.
        """
        if timeline.chess960:
            return []
        opening, seen = [], set()
        for board, position in zip(timeline.boards, timeline.positions, strict=True):
            epd = epd_of(board).encode()
            if epd in seen or epd not in self._entries or position.outcome:
                break
            found = FOUND_JSON.validate_json(self._entries[epd])
            if isinstance(found.lines[0].score, Mate):
                break
            seen.add(epd)
            opening.append(found)
        return opening


def stored_evaluation(found: Found) -> Evaluation:
    best = found.lines[0]
    return Evaluation(best.score, best.moves, found.depth, found.lines[1:])


def hand_over(
    timeline: Timeline, opening: Sequence[Found], searched: Sequence[Evaluation]
) -> list[Evaluation]:
    """Return a game's evaluations. *searched* counts from the last position of the *opening* on.

    The set and the search disagree by some offset, and the move between them must not take the
    blame. So the offset is added to the searched scores, which keeps what every move loses. It is
    dropped at the first move that loses nothing anyway, by the side that then seems to gain.
    """
    last = len(opening) - 1
    joined = [*map(stored_evaluation, opening), *searched[last + 1 :]]
    offset = _offset(opening[last], timeline.moves[last], searched[last], searched[last + 1])
    for ply in range(last, len(timeline.moves)):
        before, after, mover = joined[ply], searched[ply + 1], timeline.positions[ply].turn
        is_certain = not isinstance(after.score, Centipawns) or timeline.positions[ply + 1].outcome
        if is_certain or before.score is None or after.score is None:
            break
        score = _shifted(after.score, offset)
        loses_nothing = (
            before.best == timeline.moves[ply] or win_percent_lost(before.score, score, mover) <= 0
        )
        if loses_nothing and sign(mover) * offset <= 0:
            break
        others = (Line(_shifted(each.score, offset), each.moves) for each in after.alternatives)
        joined[ply + 1] = replace(after, score=score, alternatives=tuple(others))
    return joined


def _offset(stored: Found, move: str, before: Evaluation, after: Evaluation) -> int:
    """Return by how much the set rates a position higher than the search does.

    Where the set has a line for the *move* out of it, that line judges the move; else the search.
    """
    estimates = [(line.score, after.score) for line in stored.lines if line.moves[0] == move]
    for deep, shallow in [*estimates, (stored.lines[0].score, before.score)]:
        if isinstance(deep, Centipawns) and isinstance(shallow, Centipawns):
            return deep.cp - shallow.cp
    return 0


def _shifted(score: Score, offset: int) -> Score:
    return Centipawns(score.cp + offset) if isinstance(score, Centipawns) else score
