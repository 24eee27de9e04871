"""All that an event's report is made from, but for the engine's figures."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from plymill.events.entries import Entry
from plymill.events.overrides import Override
from plymill.events.rules import Rules
from plymill.reading.rating_list import RatingList
from plymill.reading.trf.types import Trf


@dataclass(frozen=True, slots=True)
class Inputs:
    #: The games of the PGNs, in their order.
    entries: Sequence[Entry] = ()
    rules: Rules = field(default_factory=Rules)
    overrides: Sequence[Override] = ()
    #: Each is a section, and gives its pairings.
    trfs: Sequence[Trf] = ()
    #: FIDE's rating lists, cut to the event's players.
    listed: Sequence[RatingList] = ()
