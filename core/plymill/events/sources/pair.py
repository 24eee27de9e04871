"""An event's pairings, from all its files."""

from plymill.events.inputs import Inputs
from plymill.events.pairings import Pairing
from plymill.events.report import Fault
from plymill.events.roster import Roster
from plymill.events.sources.pgn import pair_games, place_in_rounds
from plymill.events.sources.trf import take_pairings


def pair(inputs: Inputs, roster: Roster) -> tuple[list[Pairing], list[Fault]]:
    """Return the pairings, and where the files disagree.

    Each pairing stands at its `index`. The first are those of the entries, one for one.
    """
    pairings = pair_games(inputs.entries, roster)
    faults = list(take_pairings(inputs.trfs, pairings, roster))
    faults += place_in_rounds(pairings)
    return pairings, faults
