"""Putting an added or corrected round among an event's games."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from plymill.events.choices import Replace
from plymill.events.entries import Entry
from plymill.events.roster import SIDES

Held = TypeVar("Held")


def merged(
    old: Sequence[Held], new: Sequence[Held], replaced: Replace, entry: Callable[[Held], Entry]
) -> list[Held]:
    """Return *new* in the place of those in *old* that they correct, and the others after all."""
    if replaced == Replace.ALL:
        return list(new)
    whole = _whole_rounds(map(entry, old), map(entry, new), replaced)
    arrived: defaultdict[object, list[Held]] = defaultdict(list)
    for each in new:
        arrived[_place(entry(each), whole)].append(each)
    corrected = set(arrived)
    games: list[Held] = []
    for each in old:
        place = _place(entry(each), whole)
        games += arrived.pop(place, []) if place in corrected else [each]
    return games + [each for each in new if _place(entry(each), whole) in arrived]


def _whole_rounds(old: Iterable[Entry], new: Iterable[Entry], replaced: Replace) -> set[int]:
    """Return the rounds of which no old game stays."""
    if replaced == Replace.GAMES:
        return set()
    sent = {(each.round, each.tags.get(side)) for each in new for side in SIDES if each.round}
    if replaced == Replace.ROUNDS:
        return {number for number, _ in sent}
    # By players and not by count, so that the second half of a round leaves the first.
    votes: Counter[int] = Counter()
    for each in old:
        if each.round:
            is_touched = any((each.round, each.tags.get(side)) in sent for side in SIDES)
            votes[each.round] += 1 if is_touched else -1
    return {number for number, lead in votes.items() if lead > 0}


def _place(entry: Entry, whole_rounds: set[int]) -> object:
    if entry.round in whole_rounds:
        return entry.round
    players, tags = tuple(entry.tags.get(side) for side in SIDES), entry.tags
    if entry.round:
        # The whole tag, since 1.1 and 1.2 may be two games of a match.
        return frozenset(players), tags["Round"]
    # Only these tell a corrected game from the next one of the same players.
    return players, tags.get("Date"), entry.moves_digest
