"""Who played: one person for each FIDE id, or else for each exact name."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator

from plymill.events.entries import Entry
from plymill.events.inputs import Inputs
from plymill.events.overrides import Override
from plymill.events.pairings import Person
from plymill.model.tags import read_rating

SIDES = ("White", "Black")
ID_CHARACTERS = 12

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
        seats = [(entry, side) for entry in inputs.entries for side in SIDES]
        self._ids_of_name: defaultdict[str, set[int]] = defaultdict(set)
        for name, fide_id in (_seat(entry, side) for entry, side in seats):
            if name and fide_id:
                self._ids_of_name[name].add(fide_id)
        for entry, side in seats:
            if person := self.seated(entry, side):
                for tag in ("", "Elo", "Title", "Team"):
                    if value := entry.tags.get(side + tag):
                        person.tags[tag or "Name"][value] += 1
                if rating := read_rating(entry.tags.get(f"{side}Elo", "")):
                    person.listed[_month(entry), rating] += 1
        for person in self:
            person.name = person.usual("Name") or f"FIDE id {person.fide_id}"
            person.rating = next(iter(person.ratings()), None)
            person.title, person.team = person.usual("Title"), person.usual("Team")
            for name in person.tags["Name"]:
                self._named[_plain(name)][person] = None

    def __iter__(self) -> Iterator[Person]:
        return (person for person in self._people.values() if person not in self._merged_into)

    def seated(self, entry: Entry, side: str) -> Person | None:
        name, fide_id = _seat(entry, side)
        if name and not fide_id and len(self._ids_of_name[name]) == 1:
            (fide_id,) = self._ids_of_name[name]
        if not (name or fide_id):
            return None
        key = str(fide_id) if fide_id else _id_of_name(name or "")
        if key not in self._people:
            self._people[key] = Person(key, fide_id)
        return self._current(self._people[key])

    def find(self, name: str | None, fide_id: int | None = None) -> list[Person]:
        """Return all whom an override may mean. An exact name counts before one in another case."""
        if fide_id:
            known = self._people.get(str(fide_id))
            return [self._current(known)] if known else []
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
            namesake.listed.update(person.listed)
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
    name = entry.tags.get(side, "")
    return bool(_NOBODY.fullmatch(name) or (not entry.plies and _UNNAMED.fullmatch(name)))


def _seat(entry: Entry, side: str) -> tuple[str | None, int | None]:
    if is_bye_seat(entry, side):
        return None, None
    return entry.tags.get(side), _number(entry.tags.get(f"{side}FideId", ""))


def _month(entry: Entry) -> str:
    """Return a text that sorts by month, with unknown ones last."""
    return entry.date.rpartition(".")[0] if entry.date else "unknown"


def _number(text: str) -> int | None:
    return int(text) or None if _NUMBER.fullmatch(text) else None


def _plain(name: str) -> str:
    return "".join(name.casefold().split())


def _id_of_name(name: str) -> str:
    return "n" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:ID_CHARACTERS]
