"""A set of stored opening evaluations. It never changes: building again makes another."""

import gzip
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import chess
from pydantic import TypeAdapter

from plymill.model.evaluation import Mate
from plymill.model.openings import Contents
from plymill.planning.timeline import Timeline
from plymill.planning.unit import EngineId, Found

DIGEST_CHARACTERS = 16


@dataclass(frozen=True, slots=True)
class Origin:
    engine: EngineId
    #: As `depth-20-lines-4`.
    preset: str


_ORIGIN_JSON = TypeAdapter(Origin)
_FOUND_JSON = TypeAdapter(Found)


def pack_set(origin: Origin, found: Mapping[str, Found]) -> bytes:
    """Return a set as it is stored: its origin, then a line for each EPD, in order and gzipped."""
    entries = (
        b"%s\t%s" % (epd.encode(), _FOUND_JSON.dump_json(found[epd])) for epd in sorted(found)
    )
    text = b"\n".join([_ORIGIN_JSON.dump_json(origin), *entries])
    return gzip.compress(text, compresslevel=1, mtime=0)


class OpeningSet:
    """Entries are parsed only when a game reaches them, so a set opens in milliseconds."""

    def __init__(self, packed: bytes) -> None:
        text = gzip.decompress(packed)
        origin, *entries = text.split(b"\n")
        self.digest = hashlib.sha256(text).hexdigest()[:DIGEST_CHARACTERS]
        self.origin = _ORIGIN_JSON.validate_json(origin)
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
        board, opening, seen = timeline.board(0), [], set()
        for ply, position in enumerate(timeline.positions):
            if ply:
                board.push(chess.Move.from_uci(timeline.moves[ply - 1]))
            epd = board.epd().encode()
            if epd in seen or epd not in self._entries or position.outcome:
                break
            found = _FOUND_JSON.validate_json(self._entries[epd])
            if isinstance(found.lines[0].score, Mate):
                break
            seen.add(epd)
            opening.append(found)
        return opening
