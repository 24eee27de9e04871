"""Putting an added or corrected round among an event's games."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from plymill.events.choices import Replace
from plymill.events.entries import Entry
from plymill.events.roster import SIDES, is_bye_seat

Held = TypeVar("Held")
#: A round, and a player's name.
Seat = tuple[int, str]


def merged(
    old: Sequence[Held], new: Sequence[Held], replaced: Replace, entry: Callable[[Held], Entry]
) -> list[Held]:
    """Return *new* in the place of those in *old* that they correct, and the others after all."""
    if replaced == Replace.ALL:
        return list(new)
    sent = list(map(entry, new))
    whole = {each.round for each in sent if each.round} if replaced == Replace.ROUNDS else set()
    seated = (
        {seat: each for each in sent for seat in _seats(each)} if replaced == Replace.AUTO else {}
    )
    arrived: defaultdict[object, list[Held]] = defaultdict(list)
    for each in new:
        arrived[_place(entry(each), whole)].append(each)
    corrected = {place: list(map(entry, there)) for place, there in arrived.items()}
    games: list[Held] = []
    for each in old:
        place = _place(entry(each), whole)
        if replaced == Replace.AUTO and _stands_beside(entry(each), corrected.get(place, [])):
            games.append(each)
        elif place in corrected:
            games += arrived.pop(place, [])
        elif not _is_superseded(entry(each), seated):
            games.append(each)
    return games + [each for each in new if _place(entry(each), whole) in arrived]


def _stands_beside(old: Entry, in_its_place: Sequence[Entry]) -> bool:
    """Say whether games came under its players and Round tag, and none of them corrects it."""
    return bool(in_its_place) and all(
        new.is_next_game_after(old) or new.is_result_of(old) for new in in_its_place
    )


def _seats(entry: Entry) -> set[Seat]:
    names = (entry.tags.get(side) for side in SIDES if not is_bye_seat(entry, side))
    return {(entry.round, name) for name in names if name} if entry.round else set()


def _is_superseded(old: Entry, seated: Mapping[Seat, Entry]) -> bool:
    """Say whether one of its players has another game in that round now."""
    rivals = (seated[seat] for seat in _seats(old) if seat in seated)
    # Other moves of the same two players, under another Round tag, are a match's next game.
    return any(_seats(new) != _seats(old) or new.moves_digest == old.moves_digest for new in rivals)


def _place(entry: Entry, whole_rounds: set[int]) -> object:
    if entry.round in whole_rounds:
        return entry.round
    players, tags = tuple(entry.tags.get(side) for side in SIDES), entry.tags
    if entry.round:
        # The whole tag, since 1.1 and 1.2 may be two games of a match.
        return frozenset(players), tags["Round"]
    # Only these tell a corrected game from the next one of the same players.
    return players, tags.get("Date"), entry.moves_digest
