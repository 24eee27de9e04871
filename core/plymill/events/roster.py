"""Who played: one person for each line of a TRF, each FIDE id, or else each exact name."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from plymill.events.entries import Entry
from plymill.events.inputs import Inputs
from plymill.events.overrides import Override
from plymill.events.pairings import Person
from plymill.reading.rating_list import name_key
from plymill.reading.trf.types import Trf

SIDES = ("White", "Black")
ID_CHARACTERS = 12
TRF_NAME_CHARACTERS = 33

#: A name and a FIDE id.
_Seat = tuple[str | None, int | None]
_DETAILS = ("", "Elo", "Title", "Team", "Fed", "Country")
_TAGS = {side: [side + each for each in _DETAILS] for side in SIDES}

# What pairing programs put in an empty seat.
_NOBODY = re.compile(r"\W*(?:bye|spielfrei|freilos|exempt|descansa|not paired)\W*", re.IGNORECASE)
# A league's empty board or, in a game with moves, somebody whose name is not known.
_UNNAMED = re.compile(r"N\W{0,2}N\W*")
_NUMBER = re.compile(r"[0-9]{1,12}")


class Roster:
    def __init__(self, inputs: Inputs) -> None:
        self._people: dict[str, Person] = {}
        self._merged_into: dict[Person, Person] = {}
        self._named: defaultdict[str, dict[Person, None]] = defaultdict(dict)
        self._seated: dict[_Seat, Person | None] = {}
        # Most of a player's games say the same of them.
        told = Counter(
            (_seat(entry, side), tuple(map(entry.tags.get, _TAGS[side])))
            for entry in inputs.entries
            for side in SIDES
        )
        self._ids_of_name: defaultdict[str, set[int]] = defaultdict(set)
        for (name, fide_id), _ in told:
            if name and fide_id:
                self._ids_of_name[name].add(fide_id)
        self._filed_as: defaultdict[str, set[Person]] = defaultdict(set)
        self._filed = [self._enter(trf) for trf in inputs.trfs]
        for (seat, values), times in told.items():
            if person := self._in_seat(seat):
                for tag, value in zip(_DETAILS, values, strict=True):
                    if value:
                        person.tags[tag or "Name"][value] += times
        for person in self:
            person.name = person.name or person.usual("Name") or f"FIDE id {person.fide_id}"
            person.title, person.team = person.usual("Title"), person.usual("Team")
            for name in (person.name, *person.tags["Name"]):
                self._named[_plain(name)][person] = None

    def _enter(self, trf: Trf) -> dict[int, Person]:
        numbered: dict[int, Person] = {}
        taken = set()
        for line in trf.players:
            key = str(line.fide_id) if line.fide_id else _id_of_name(line.name)
            # Two lines are two players, even under one name or id.
            key = f"{key}-{line.number}" if key in taken else key
            taken.add(key)
            person = self._people.setdefault(key, Person(key, line.fide_id, name=line.name))
            if line.team:
                person.tags["Team"][line.team] += 1
            for likeness in _likenesses(line.name):
                self._filed_as[likeness].add(person)
            numbered[line.number] = person
        return numbered

    def numbered(self, trf: int) -> dict[int, Person]:
        """Return the players of the inputs' TRF at this place, by start number."""
        return {number: self._current(each) for number, each in self._filed[trf].items()}

    def __iter__(self) -> Iterator[Person]:
        return (person for person in self._people.values() if person not in self._merged_into)

    def seated(self, entry: Entry, side: str) -> Person | None:
        return self._in_seat(_seat(entry, side))

    def _in_seat(self, seat: _Seat) -> Person | None:
        if seat not in self._seated:
            self._seated[seat] = self._identify(*seat)
        person = self._seated[seat]
        return self._current(person) if person and self._merged_into else person

    def _identify(self, name: str | None, fide_id: int | None) -> Person | None:
        if name and not fide_id and len(self._ids_of_name[name]) == 1:
            (fide_id,) = self._ids_of_name[name]
        if not (name or fide_id):
            return None
        if str(fide_id) not in self._people and name and self._filed:
            for likeness in _likenesses(name):
                alike = self._filed_as.get(likeness, ())
                if len(fitting := [each for each in alike if _may_be(each, name, fide_id)]) == 1:
                    fitting[0].fide_id = fitting[0].fide_id or fide_id
                    return fitting[0]
        key = str(fide_id) if fide_id else _id_of_name(name or "")
        return self._people.setdefault(key, Person(key, fide_id))

    def find(self, name: str | None, fide_id: int | None = None) -> list[Person]:
        """Return all whom an override may mean. An exact name counts before one in another case."""
        if fide_id:
            if known := self._people.get(str(fide_id)):
                return [self._current(known)]
            # The id may have come from another file than the player did, such as FIDE's list.
            return [each for each in self.find(name) if each.fide_id in (None, fide_id)]
        alike = list(dict.fromkeys(map(self._current, self._named.get(_plain(name or ""), ()))))
        exact = [person for person in alike if name == person.name or name in person.tags["Name"]]
        # Among namesakes, a row with no id is about the one who has none.
        return [person for person in exact if not person.fide_id] or exact or alike

    def correct(self, person: Person, override: Override) -> None:
        if override.new_name:
            person = self._rename(person, override.new_name)
        if override.rating is not None:
            person.rating = override.rating or None
            person.overridden.add("rating")
        if override.k:
            person.k = override.k
            person.overridden.add("k")

    def _rename(self, person: Person, name: str) -> Person:
        """Give *person* a name. If another player has it, the two are one."""
        others = map(self._current, self._named[_plain(name)])
        namesake = next((each for each in others if each is not person and each.name == name), None)
        if namesake:
            self._merged_into[person] = namesake
            for tag, values in person.tags.items():
                namesake.tags[tag].update(values)
            namesake.rating = namesake.rating or person.rating
            namesake.fide_id = namesake.fide_id or person.fide_id
            namesake.title, namesake.team = namesake.usual("Title"), namesake.usual("Team")
            namesake.k = namesake.k or person.k
            person = namesake
        person.name = name
        person.overridden.add("name")
        self._named[_plain(name)][person] = None
        return person

    def _current(self, person: Person) -> Person:
        while person in self._merged_into:
            person = self._merged_into[person]
        return person


def is_bye_seat(entry: Entry, side: str) -> bool:
    return _is_nobody(entry.tags.get(side, ""), bool(entry.plies))


@lru_cache(maxsize=4096)
def _is_nobody(name: str, has_moves: bool) -> bool:
    return bool(_NOBODY.fullmatch(name) or (not has_moves and _UNNAMED.fullmatch(name)))


def _seat(entry: Entry, side: str) -> _Seat:
    return _read_seat(entry.tags.get(side), entry.tags.get(side + "FideId", ""), entry.plies > 0)


@lru_cache(maxsize=4096)
def _read_seat(name: str | None, fide_id: str, has_moves: bool) -> _Seat:
    if _is_nobody(name or "", has_moves):
        return None, None
    return name, int(fide_id) or None if _NUMBER.fullmatch(fide_id) else None


def _likenesses(name: str) -> list[str]:
    """Return what a TRF's and a PGN's spelling of *name* may share, the surest first."""
    surname, _, given = name.partition(",")
    with_initial = f"{name_key(surname)},{given.strip()[:1].lower()}"
    return [name, name_key(name), name_key(name[:TRF_NAME_CHARACTERS]), with_initial]


def _may_be(filed: Person, name: str, fide_id: int | None) -> bool:
    if name_key(name) == name_key(filed.name):
        return True
    short, long = sorted(
        (_plain(name).replace(".", ""), _plain(filed.name).replace(".", "")), key=len
    )
    return long.startswith(short) and not (fide_id and filed.fide_id)


def _plain(name: str) -> str:
    return "".join(name.casefold().split())


def _id_of_name(name: str) -> str:
    return "n" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:ID_CHARACTERS]
