"""All that an event's report is made from, but for the engine's figures."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from plymill.events.entries import Entry
from plymill.events.overrides import Override
from plymill.events.rules import Rules


@dataclass(frozen=True, slots=True)
class Inputs:
    #: The games of the PGNs, in their order.
    entries: Sequence[Entry] = ()
    rules: Rules = field(default_factory=Rules)
    overrides: Sequence[Override] = ()
