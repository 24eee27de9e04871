"""FIDE's rating list beside an event: its figures are taken, and each difference is reported."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from plymill.events.pairings import Person
from plymill.events.report import Fault, Severity
from plymill.events.section import Section
from plymill.events.sources.players import SEXES
from plymill.model.text import quote
from plymill.ratings.fide import TimeControl
from plymill.reading.rating_list import ListedPlayer, RatingList, name_key

# Of a million players, many share a name. One whose rating is this close is taken to be the same.
MOST_GAP_OF_A_NAMESAKE = 100


def apply_lists(section: Section, lists: Sequence[RatingList]) -> Iterator[Fault]:
    own, start = section.pace.time_control, (section.first_date or "")[:7]
    days = (section.rating_day(each) for each in section.entered)
    months = {start, *(day[:7] for day in days if day)} if lists else set()
    # Rapid and blitz fall back on the standard rating, so their own lists have the last word.
    for listed in sorted(lists, key=lambda each: (each.month or "", own in each.time_controls)):
        month = listed.month if listed.month and start else start
        is_in_force = month in months
        if not is_in_force:
            message = (
                f"The rating list is of {month}, and the event began in {start}. Its ratings and K "
                "are taken only for players whom the event gives no rating."
            )
            yield Fault(code="list_month", severity="warning", message=message)
        has_own_list = any(own in each.time_controls for each in lists)
        if own not in listed.time_controls and not has_own_list:
            message = f"The rating list has no {own} ratings, so the event's own are used."
            yield Fault(code="list_kind", severity="warning", message=message)
        for person, found in _found(section, listed):
            if isinstance(found, Fault):
                yield found
                continue
            yield from _take_details(person, found, is_in_force=is_in_force)
            if is_in_force or not person.rating:
                yield from _take_ratings(
                    person, found, listed, section, month if is_in_force else start
                )


def _found(section: Section, listed: RatingList) -> Iterator[tuple[Person, ListedPlayer | Fault]]:
    by_id, sought = {each.fide_id: each for each in listed.players}, set(listed.sought_ids)
    by_name = defaultdict(list)
    for each in listed.players:
        by_name[name_key(each.name)].append(each)
    for person in section.entered_of:
        if person.fide_id in by_id:
            yield person, by_id[person.fide_id]
        elif person.fide_id in sought and person.rating:
            yield person, _fault(person, "warning", f"FIDE's list has no id {person.fide_id}.")
        elif not person.fide_id and (alike := by_name.get(name_key(person.name))):
            if len(fitting := [each for each in alike if _is_same(person, each)]) == 1:
                person.fide_id = fitting[0].fide_id
                yield person, fitting[0]
            else:
                ids = " or ".join(str(each.fide_id) for each in alike)
                message = f"FIDE's list has this name under the id {ids}, maybe for someone else."
                yield person, _fault(person, "note", f"{message} It is not used.")


def _is_same(person: Person, listed: ListedPlayer) -> bool:
    if person.birth_year and listed.birth_year:
        return person.birth_year == listed.birth_year
    gaps = (abs(rating - (person.rating or 0)) for rating in listed.ratings.values())
    return any(gap <= MOST_GAP_OF_A_NAMESAKE for gap in gaps)


def _take_details(person: Person, listed: ListedPlayer, *, is_in_force: bool) -> Iterator[Fault]:
    if not set(name_key(person.name).split()) & set(name_key(listed.name).split()):
        message = f"FIDE's list has the id {listed.fide_id} for {quote(listed.name)}."
        yield _fault(person, "warning", message)
    details = {
        "title": listed.title,
        "federation": listed.federation,
        "sex": SEXES.get(listed.sex),
        "birth_year": listed.birth_year,
    }
    for name, value in details.items():
        given = getattr(person, name)
        if value and given and given not in (value, listed.womens_title):
            words = name.replace("_", " ")
            yield _fault(person, "note", f"The {words} is {value} on FIDE's list, not {given}.")
        if value and (is_in_force or not given):
            setattr(person, name, value)


def _take_ratings(
    person: Person, found: ListedPlayer, listed: RatingList, section: Section, month: str
) -> Iterator[Fault]:
    own, is_first = section.pace.time_control, month == (section.first_date or "")[:7]
    has_standard = TimeControl.STANDARD in listed.time_controls
    for time_control in listed.time_controls:
        rating = found.ratings.get(time_control) or found.ratings.get(TimeControl.STANDARD)
        if k := found.k.get(time_control):
            person.listed_k[time_control, month] = k
        is_overridden = time_control == own and "rating" in person.overridden
        if is_overridden or not (rating or has_standard):
            continue
        given = person.rating_on(f"{month}.01", time_control)
        if time_control == own and given and given != rating:
            message = f"The {own} rating is {rating or 'none'} on FIDE's list, not {given}."
            yield _fault(person, "warning", f"{message} The list's is used.")
        by_month = person.ratings.setdefault(time_control, {})
        if rating:
            by_month["" if is_first else month] = rating
        elif is_first:
            by_month.pop("", None)
        if time_control == own and is_first:
            person.rating = rating


def _fault(person: Person, severity: Severity, message: str) -> Fault:
    return Fault(code="list_difference", severity=severity, players=(person.name,), message=message)
