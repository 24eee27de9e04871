"""What a section's files say of each player: ratings, title, federation and start number."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from plymill.events.pairings import Person
from plymill.events.report import Fault, Sex
from plymill.events.section import Section
from plymill.model.tags import read_rating
from plymill.model.text import quote
from plymill.ratings.fide import TimeControl
from plymill.reading.trf.types import TrfPlayer

NAMED_VALUES = 5
SEXES: dict[str | None, Sex] = {"m": "male", "f": "female"}
#: In the order in which they part equal ratings on a starting list.
TITLES = ("GM", "IM", "WGM", "FM", "WIM", "CM", "WFM", "WCM")

_FEDERATION = re.compile("[A-Z]{3}")
#: For each month, each rating that the games give, and the games that give it.
_Tagged = dict[str, dict[int, list[int]]]


def describe_players(section: Section, lines: Mapping[Person, TrfPlayer]) -> Iterator[Fault]:
    """Fill in each player from the games' tags and from their line of a TRF, which counts first."""
    own = section.pace.time_control
    others: dict[TimeControl, dict[Person, int]] = defaultdict(dict)
    for person in section.entered_of:
        line, tagged = lines.get(person), _tagged_ratings(person, section)
        yield from _other_id(person, line, section)
        _take_details(person, line, is_team_event=bool(section.matches))
        yield from _take_rating(person, line, tagged.pop(own, None), section)
        for time_control, by_month in tagged.items():
            others[time_control][person] = _commonest(by_month[min(by_month)])
    for time_control, ratings in others.items():
        # Many files give the same rating in every game, whatever its list.
        if 2 * sum(person.rating != rating for person, rating in ratings.items()) > len(ratings):
            for person, rating in ratings.items():
                person.ratings[time_control] = {"": rating}


def _other_id(person: Person, line: TrfPlayer | None, section: Section) -> Iterator[Fault]:
    for game in section.entered_of[person] if line and line.fide_id else ():
        written = game.tag_of(person, "FideId").lstrip("0")
        if written and written != str(person.fide_id):
            message = f"The PGN gives the FIDE id {quote(written)}, and the TRF {person.fide_id}."
            yield game.fault("trf_id", "warning", message, person)
            return


def _take_details(person: Person, line: TrfPlayer | None, *, is_team_event: bool) -> None:
    tags = ("Fed", "Country") if is_team_event else ("Fed", "Country", "Team")
    named = (person.usual(tag) or "" for tag in tags)
    person.federation = next(filter(_FEDERATION.fullmatch, named), None)
    if line:
        person.start_number, person.birth_year = line.number, line.birth_year
        person.title, person.team = line.title or person.title, line.team or person.team
        person.federation, person.sex = line.federation or person.federation, SEXES.get(line.sex)
    if (person.title or "").startswith("W"):
        person.sex = person.sex or "female"


def _tagged_ratings(person: Person, section: Section) -> dict[TimeControl, _Tagged]:
    written: defaultdict[tuple[TimeControl | None, str, str], list[int]] = defaultdict(list)
    for place, game in enumerate(section.entered_of[person]):
        # A text that sorts after every month.
        month = game.date[:7] if game.date else "unknown"
        written[game.time_control, month, game.tag_of(person, "Elo")].append(place)
    tagged: dict[TimeControl, _Tagged] = {}
    for (time_control, month, text), places in written.items():
        if rating := read_rating(text):
            months = tagged.setdefault(time_control or section.pace.time_control, {})
            months.setdefault(month, {}).setdefault(rating, []).extend(places)
    return tagged


def _commonest(ratings: Mapping[int, list[int]]) -> int:
    return max(ratings, key=lambda each: len(ratings[each]))


def _take_rating(
    person: Person, line: TrfPlayer | None, tagged: _Tagged | None, section: Section
) -> Iterator[Fault]:
    own, games = section.pace.time_control, section.entered_of[person]
    person.ratings, person.listed_k = {}, {}
    if "rating" in person.overridden:
        person.ratings[own] = {"": person.rating} if person.rating else {}
        return
    months = {month: _commonest(ratings) for month, ratings in sorted((tagged or {}).items())}
    person.rating = line.rating if line else next(iter(months.values()), None)
    if person.rating:
        later = dict(list(months.items())[1:]) if section.is_long else {}
        person.ratings[own] = {"": person.rating} | later
    others = {
        rating: games[places[0]]
        for month, ratings in (tagged or {}).items()
        for rating, places in ratings.items()
        if rating != person.ratings.get(own, {}).get(month, person.rating)
    }
    if others:
        given = ", ".join(map(str, list(others)[:NAMED_VALUES]))
        game = next(iter(others.values()))
        used = person.rating_on(section.rating_day(game), own) or "none"
        message = (
            f"The PGN gives the rating {given}, and the TRF {used}, which is used."
            if line
            else f"The games give the rating {given} as well as {used}, which is used."
        )
        yield game.fault("conflicting_ratings", "warning", message, person)


def number_players(section: Section) -> None:
    """Give start numbers to those who have none, as a pairing program would."""

    def place(person: Person) -> tuple[int, int, str]:
        title = TITLES.index(person.title) if person.title in TITLES else len(TITLES)
        return -(person.rating or 0), title, person.name

    last = max((each.start_number or 0 for each in section.entered_of), default=0)
    unnumbered = sorted((each for each in section.entered_of if not each.start_number), key=place)
    for number, person in enumerate(unnumbered, last + 1):
        person.start_number = number
