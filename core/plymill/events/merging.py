"""Putting files of games among an event's own, so that nothing is doubled and nothing is lost.

Each file is set against all that came before it. What one file holds twice is left to the faults.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain

from plymill.events.choices import Replace
from plymill.events.entries import Entry, refuse_too_many
from plymill.events.history import HeldBack
from plymill.events.overrides import Override
from plymill.events.roster import SIDES, is_bye_seat
from plymill.events.versions import (
    LEAST_PLIES_OF_ONE_GAME,
    Version,
    combined,
    have_same_moves,
    is_behind,
    is_of_another_event,
    is_same_game,
)
from plymill.model.text import counted

# Only a player's latest games are compared, as a match of engines may have thousands.
MOST_COMPARED = 100
_VERBATIM = (Replace.GAMES, Replace.ALL)

#: Who has White and Black: a FIDE id or a name, or None for an empty seat.
_Seats = tuple[str | None, ...]


@dataclass(frozen=True, slots=True)
class Merged:
    games: list[Version]
    #: What these files had that was not taken.
    held_back: list[HeldBack]
    #: The conflicts, of these files or of earlier ones, that no later file has settled.
    conflicts: list[HeldBack]


def merged(
    old: Sequence[Version],
    files: Sequence[Sequence[Version]],
    replaced: Replace = Replace.AUTO,
    overrides: Sequence[Override] = (),
    conflicts: Sequence[HeldBack] = (),
) -> Merged:
    """Return the event's games after *files*. A game that stays as it was is the same object."""
    if not old and len(files) == 1:
        return Merged(list(files[0]), [], [])
    games = _Games(old, _Names(chain(old, *files), overrides))
    earlier = list(games.places)
    held_back: list[HeldBack] = []
    for file in files:
        held = games.add(file, replaced)
        conflicts = [*_unsettled(conflicts, file), *(each for each in held if each.is_conflict)]
        held_back += held
    rounds = {each.entry.round for each in chain(*files) if each.entry.round}
    for place in earlier:
        is_in_round = replaced == Replace.ROUNDS and place.last.entry.round in rounds
        if not place.is_sent and (replaced == Replace.ALL or is_in_round):
            place.is_gone = True
    kept = [each for place in games.places if not place.is_gone for each in place.versions]
    refuse_too_many(len(kept))
    return Merged(kept, held_back, [] if replaced == Replace.ALL else list(conflicts))


class _Names:
    """Tells one player under the names and ids that the files and the overrides give."""

    def __init__(self, games: Iterable[Version], overrides: Sequence[Override]) -> None:
        self._new_names = {each.player: each.new_name for each in overrides if each.new_name}
        self._ids: defaultdict[str | None, set[str]] = defaultdict(set)
        for each in games:
            for name, fide_id in self._as_written(each.entry):
                if name and fide_id:
                    self._ids[name].add(fide_id)

    def seats(self, entry: Entry) -> _Seats:
        return tuple(
            fide_id or (min(self._ids[name]) if len(self._ids[name]) == 1 else name)
            for name, fide_id in self._as_written(entry)
        )

    def _as_written(self, entry: Entry) -> Iterator[tuple[str | None, str | None]]:
        for side in SIDES:
            name, fide_id = entry.tags.get(side), entry.tags.get(f"{side}FideId", "").lstrip("0")
            if is_bye_seat(entry, side):
                yield None, None
            else:
                yield self._new_names.get(name, name), fide_id if fide_id.isdecimal() else None


@dataclass(eq=False, slots=True)
class _Place:
    """One game's place in the event. It holds several versions only if one file did."""

    versions: list[Version]
    seats: _Seats
    is_sent: bool = False
    is_gone: bool = False

    @property
    def last(self) -> Version:
        return self.versions[-1]


@dataclass(slots=True)
class _Arrivals:
    """A file's games, by what they are to the event's."""

    #: Under the places of the games that they are versions of.
    known: dict[tuple[_Place, ...], list[Version]] = field(default_factory=dict)
    new: list[Version] = field(default_factory=list)
    #: For each game that is new to its round, the other games that its players have there.
    rivals: dict[Version, list[_Place]] = field(default_factory=dict)


class _Games:
    def __init__(self, games: Sequence[Version], names: _Names) -> None:
        self.places: list[_Place] = []
        self._names = names
        self._under: defaultdict[object, list[_Place]] = defaultdict(list)
        for each in games:
            self._append(each)

    def add(self, file: Sequence[Version], replaced: Replace) -> list[HeldBack]:
        arrivals = self._sorted(file)
        guarded = {
            new: [each.last for each in rivals if _is_guarded(each, replaced)]
            for new, rivals in arrivals.rivals.items()
        }
        # A round under a wrong number is held back whole, though some of its players were absent.
        in_conflict = {new.entry.round for new in guarded if guarded[new]}
        held = {
            new: _held_back(new, guarded[new], is_conflict=True)
            for new in file
            if new in guarded and new.entry.round in in_conflict
        }
        behind: list[HeldBack] = []
        for places, sent in arrivals.known.items():
            taken = [each for each in sent if each not in held]
            behind += self._correct(places, taken, is_verbatim=replaced in _VERBATIM)
        for new in arrivals.new:
            if new not in held:
                self._append(new).is_sent = True
        for new, rivals in arrivals.rivals.items():
            for place in () if new in held or replaced == Replace.GAMES else rivals:
                place.is_gone = True
        return [*held.values(), *behind]

    def _sorted(self, file: Sequence[Version]) -> _Arrivals:
        arrivals = _Arrivals()
        found = self._places_of(file)
        groups: dict[_Place, tuple[_Place, ...]] = {}
        for new, place in found.items():
            if place is None:
                arrivals.new.append(new)
                continue
            if place not in groups:
                doubles = [each for each in self._doubles_of(place) if each not in groups]
                doubles = doubles if place in doubles else [place]
                groups |= dict.fromkeys(doubles, tuple(doubles))
            arrivals.known.setdefault(groups[place], []).append(new)
        for new, place in found.items():
            if place is None or new.entry.round not in (None, place.last.entry.round):
                arrivals.rivals[new] = [each for each in self._rivals_of(new) if each not in groups]
        return arrivals

    def _places_of(self, file: Sequence[Version]) -> dict[Version, _Place | None]:
        """Return for each game of a file where its earlier version is, if it has one."""
        copies = {new: self._found(new.entry.digest) for new in file}
        # A game that comes again unchanged is no version of any other in its file.
        unchanged = {place for places in copies.values() for place in places}
        listed = {(self._names.seats(new.entry), new.entry.round) for new in file}
        found = {
            new: copies[new][-1] if copies[new] else self._place_of(new, unchanged, listed)
            for new in file
        }
        # A short draw may be played twice, but not in a round that comes with a new number.
        steps = {(old.last.entry.round, new.entry.round) for new, old in found.items() if old}
        for new in (each for each in file if each.entry.has_play and not found[each]):
            for place in self._found(new.entry.moves_digest):
                was, now = place.last.entry.round, new.entry.round
                is_moved = was != now and (was, now) in steps and place not in unchanged
                if is_moved and place.seats == self._names.seats(new.entry):
                    found[new] = place
        return found

    def _place_of(
        self, new: Version, unchanged: set[_Place], listed: set[tuple[_Seats, int | None]]
    ) -> _Place | None:
        """Return where the game is of which *new* is a version. Its file has the *listed* games."""
        seats, entry = self._names.seats(new.entry), new.entry
        rounds = (entry.round, None) if entry.round else ("any",)
        keys = [(player, round) for player in seats if player for round in rounds]
        same = [
            each
            for each in self._found(*keys, *([entry.moves_digest] if entry.has_play else []))
            if each not in unchanged and _is_version(each, new, seats)
            if each.seats == seats or (each.seats, each.last.entry.round) not in listed
        ]

        def likeness(place: _Place) -> tuple[bool, ...]:
            was = place.last.entry
            is_there = (was.round, was.board) == (entry.round, entry.board)
            are_alike = have_same_moves(place.last, new)
            return place.seats == seats, is_there, are_alike, was.date == entry.date

        if len(same) > 1 and not (entry.round or entry.has_play):
            return None
        return max(reversed(same), key=likeness) if len(same) > 1 else next(iter(same), None)

    def _doubles_of(self, place: _Place) -> list[_Place]:
        """Return *place*, and any other copy of its game that one file had in the same pairing."""
        own = place.last
        return [
            each
            for each in self._found((place.seats[0] or place.seats[1], own.entry.round))
            if (each.seats, _label(each.last.entry)) == (place.seats, _label(own.entry))
            if _are_copies(each.last, own)
        ]

    def _rivals_of(self, new: Version) -> list[_Place]:
        seats, round = self._names.seats(new.entry), new.entry.round
        return [
            each
            for each in self._found(*((player, round) for player in seats if player and round))
            if set(each.seats) != set(seats)
            and not (each.last.is_finished and is_of_another_event(each.last, new))
        ]

    def _correct(
        self, places: Sequence[_Place], sent: Sequence[Version], *, is_verbatim: bool
    ) -> Iterator[HeldBack]:
        old = [each for place in places for each in place.versions]
        standing = reduce(lambda one, two: one if is_behind(one, two) else combined(one, two), old)
        is_as_it_was = [each.entry.digest for each in sent] == [each.entry.digest for each in old]
        taken = []
        for new in sent:
            seats = self._names.seats(new.entry)
            is_reversed = None not in seats and seats != self._names.seats(standing.entry)
            if is_verbatim or is_as_it_was:
                taken.append(new)
            elif (
                is_reversed and new.entry.is_bare and (standing.is_finished or standing.entry.plies)
            ):
                yield _held_back(new, [standing], is_conflict=True)
            elif is_behind(standing, new):
                yield _held_back(new, [standing], is_conflict=False)
            else:
                taken.append(combined(standing, new))
        for place in places:
            place.is_sent = True
        if taken:
            self._put(places, taken, old)

    def _put(
        self, places: Sequence[_Place], taken: Sequence[Version], old: Sequence[Version]
    ) -> None:
        left = list(old)
        versions = []
        for new in taken:
            same = next((each for each in left if new.repeats(each)), new)
            left = [each for each in left if each is not same]
            versions.append(same)
        if versions == old:
            return
        for place in places[1:]:
            place.is_gone = True
        places[0].versions, places[0].seats = versions, self._names.seats(versions[-1].entry)
        self._index(places[0])

    def _append(self, version: Version) -> _Place:
        self.places.append(place := _Place([version], self._names.seats(version.entry)))
        self._index(place)
        return place

    def _index(self, place: _Place) -> None:
        for key in _keys(place):
            self._under[key].append(place)

    def _found(self, *keys: object) -> list[_Place]:
        """Return the places that are under any of *keys*. A correction may have moved some."""
        found = (
            place
            for key in keys
            for place in self._under.get(key, [])[-MOST_COMPARED:]
            if not place.is_gone and key in _keys(place)
        )
        return list(dict.fromkeys(found))


def _keys(place: _Place) -> list[object]:
    entry = place.last.entry
    seats = [(player, round) for player in place.seats if player for round in (entry.round, "any")]
    digests = [each.entry.digest for each in place.versions]
    return [*seats, *digests, *([entry.moves_digest] if entry.has_play else [])]


def _label(entry: Entry) -> tuple[object, ...]:
    return entry.round, entry.board, entry.round or entry.date


def _are_copies(one: Version, other: Version) -> bool:
    return one.entry.is_bare or other.entry.is_bare or have_same_moves(one, other)


def _is_version(place: _Place, new: Version, seats: _Seats) -> bool:
    old = place.last
    if set(place.seats) == set(seats):
        return is_same_game(old, new, has_same_colors=place.seats == seats or None in seats)
    # A name is corrected, or both are on a numbered board.
    keeps_a_seat = any(one and one == other for one, other in zip(place.seats, seats, strict=True))
    is_there = _label(old.entry) == _label(new.entry) and (keeps_a_seat or bool(new.entry.board))
    return is_there and have_same_moves(old, new) and _are_telling(old, new)


def _are_telling(old: Version, new: Version) -> bool:
    """Say whether equal moves are more than an opening that two boards share."""
    least = min(old.entry.plies, new.entry.plies)
    is_one_day = len({old.entry.date, new.entry.date} - {None}) < 2
    return is_one_day and least >= LEAST_PLIES_OF_ONE_GAME


def _is_guarded(place: _Place, replaced: Replace) -> bool:
    """Say whether only the organiser's word may take this out. A mere pairing or a bye may go."""
    is_game = place.last.is_finished and None not in place.seats
    return replaced == Replace.AUTO and (
        is_game or place.last.entry.plies >= LEAST_PLIES_OF_ONE_GAME
    )


def _held_back(new: Version, kept: Sequence[Version], *, is_conflict: bool) -> HeldBack:
    return HeldBack(
        round=new.entry.round,
        players=_players(new.entry),
        game=_title(new),
        would_replace=tuple(map(_title, kept)),
        is_conflict=is_conflict,
    )


def _players(entry: Entry) -> tuple[str, ...]:
    return tuple(entry.tags.get(side, "?") for side in SIDES)


def _title(version: Version) -> str:
    moves = (version.entry.plies + 1) // 2
    length = "unreadable" if version.entry.error else counted(moves, "move")
    return f"{' - '.join(_players(version.entry))} ({version.result}, {length})"


def _unsettled(conflicts: Sequence[HeldBack], file: Sequence[Version]) -> list[HeldBack]:
    """A round's conflicts end when one of their games comes again, or one that it was held for."""
    if not conflicts:
        return []
    pairs = {frozenset(_players(each.entry)) for each in file}
    titles = {_title(each) for each in file}
    settled = {
        each.round
        for each in conflicts
        if frozenset(each.players) in pairs or titles.intersection(each.would_replace)
    }
    return [each for each in conflicts if each.round not in settled]
