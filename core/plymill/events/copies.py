"""Games that stand under several pairings with the same moves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from plymill.events.pairings import AT_THE_BOARD, Pairing
from plymill.events.report import Fault

# Players do repeat a known trap, and a known draw at far greater length.
LEAST_PLIES_OF_A_COPY = 24
LEAST_PLIES_OF_A_COPIED_DRAW = 70


def copies(pairings: Sequence[Pairing]) -> list[list[Pairing]]:
    """Return each set of pairings that have the same moves, which at most one of them played."""
    alike: defaultdict[str, list[Pairing]] = defaultdict(list)
    for pairing in pairings:
        if pairing.kind == "played" and pairing.entry:
            alike[pairing.entry.moves_digest].append(pairing)
    return [group for group in alike.values() if len(group) > 1 and _is_beyond_chance(group)]


def _is_beyond_chance(group: list[Pairing]) -> bool:
    are_drawn = all(each.points == AT_THE_BOARD["1/2-1/2"] for each in group)
    least = LEAST_PLIES_OF_A_COPIED_DRAW if are_drawn else LEAST_PLIES_OF_A_COPY
    return bool(group[0].entry and group[0].entry.plies >= least)


def copy_faults(group: list[Pairing]) -> Iterator[Fault]:
    for pairing in group:
        other = next(each for each in group if each is not pairing)
        names = " - ".join(person.name for person in other.players)
        yield pairing.fault(
            "same_moves",
            "warning",
            f"It has the same moves as game {other.index + 1} ({names}, {other.result}). "
            "Both results count, but the moves count for nobody.",
        )
