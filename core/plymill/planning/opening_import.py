"""Making a set of openings from Lichess's published evaluations."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from plymill.model.errors import InputError
from plymill.planning.opening_set import Origin, pack_set
from plymill.planning.unit import EngineId, Found
from plymill.reading.evaluations.entry import read_entry
from plymill.reading.evaluations.scan import Scan
from plymill.reading.unpack import Content

#: The file names no engine: its users ran many versions of Stockfish.
LICHESS = EngineId("Lichess", None)


@dataclass(slots=True)
class Imported:
    """What a file holds of the positions that were wanted. Each collection is by EPD."""

    found: dict[str, Found] = field(default_factory=dict)
    too_shallow: set[str] = field(default_factory=set)
    faults: dict[str, str] = field(default_factory=dict)
    #: How many of the file's lines have been read.
    lines: int = 0
    is_cut_short: bool = False

    def packed(self) -> bytes:
        depths = [each.depth for each in self.found.values()]
        return pack_set(Origin(LICHESS, f"depth-{min(depths)}-to-{max(depths)}"), self.found)

    def take(self, number: int, epd: str, line: bytes, min_depth: int) -> None:
        try:
            entry = read_entry(epd, line, min_depth)
        except InputError as error:
            self.faults.setdefault(epd, f"Line {number:,}: {error}")
            return
        if entry is None:
            self.too_shallow.add(epd)
        elif epd not in self.found or entry.depth > self.found[epd].depth:
            self.found[epd] = Found(entry.lines, entry.depth, entry.nodes)


def import_evaluations(
    content: Content,
    epds: Collection[str],
    min_depth: int,
    on_block: Callable[[Imported], None] = lambda _: None,
) -> Imported:
    """Read until the file ends, or until each of the distinct *epds* has been found."""
    scan, imported = Scan(content, epds), Imported()
    for lines in scan.blocks():
        for number, epd, line in lines:
            imported.take(number, epd, line, min_depth)
        imported.lines = scan.lines
        on_block(imported)
        if len(imported.found) == len(epds):
            break
    imported.is_cut_short = scan.is_cut_short and len(imported.found) < len(epds)
    imported.faults = {
        epd: fault for epd, fault in imported.faults.items() if epd not in imported.found
    }
    imported.too_shallow -= imported.found.keys() | imported.faults.keys()
    return imported
