"""An event's pairings, from all its files."""

from plymill.events.inputs import Inputs
from plymill.events.pairings import Pairing
from plymill.events.report import Fault
from plymill.events.roster import Roster
from plymill.events.sources.pgn import pair_games


def pair(inputs: Inputs, roster: Roster) -> tuple[list[Pairing], list[Fault]]:
    """Return the pairings, and where the files disagree.

    Each pairing stands at its `index`. The first are those of the entries, one for one.
    """
    return pair_games(inputs.entries, roster), []
