"""Telling an upload's sections apart: by their TRFs, by their tags, or by who met whom."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile

from plymill.events.entries import read_day, usual_tag
from plymill.events.pairings import Pairing, Person, round_dates
from plymill.events.report import Fault
from plymill.events.roster import Roster
from plymill.events.section import Section, day_of
from plymill.events.teams import matches_of
from plymill.model.text import quote
from plymill.reading.trf.types import Trf, TrfPlayer

UNNAMED = "Unnamed event"
MOST_PLAYERS_IN_A_PLAY_OFF = 4
# Fewer rounds or players than these may fall into groups that have not met by chance.
LEAST_ROUNDS_APART, LEAST_PLAYERS_APART = 3, 4
# The sections of a festival follow each other within this time.
LONGEST_PAUSE = timedelta(days=7)

Group = list[Pairing]
Lines = dict[Person, TrfPlayer]


def split_sections(
    pairings: Sequence[Pairing], trfs: Sequence[Trf], roster: Roster
) -> dict[Section, Lines]:
    """Return the sections, each with its TRF's line for each player.

    Someone who plays in two sections is given a second `Person`, with another id.
    """
    games = [each for each in pairings if each.kind != "void"]
    lines = [
        {people[line.number]: line for line in trf.players}
        for place, trf in enumerate(trfs)
        for people in (roster.numbered(place),)
    ]
    home = {person: place for place, own in enumerate(lines) for person in own}
    filed: list[Group] = [[] for _ in trfs]
    others: Group = []
    for game in games:
        place = game.trf if game.trf is not None or game.entry else home.get(game.players[0])
        (others if place is None else filed[place]).append(game)
    groups = [part for group in _by_heading(others) for part in _apart(group)]
    parts = [*zip(filed, trfs, lines, strict=True), *((each, None, {}) for each in groups)]
    seen: Counter[Person] = Counter()
    sections = dict(_section(*part, seen) for part in parts or [([], None, {})])
    if len(sections) > 1:
        _name(list(sections))
    return sections


def _section(
    games: Group, trf: Trf | None, lines: Lines, seen: Counter[Person]
) -> tuple[Section, Lines]:
    entered = sorted(games, key=lambda each: each.round or 0)
    entered_of: dict[Person, Group] = {person: [] for person in lines}
    for game in entered:
        for person in game.players:
            entered_of.setdefault(person, []).append(game)
    seen.update(entered_of.keys())
    lines = dict(lines)
    for person in [each for each in entered_of if seen[each] > 1]:
        second = replace(person, id=f"{person.id}-s{seen[person]}")
        entered_of[second] = entered_of.pop(person)
        for game in entered_of[second]:
            game.white, game.black = (
                second if each is person else each for each in (game.white, game.black)
            )
        if person in lines:
            lines[second] = lines.pop(person)
    dates = list(round_dates(entered).values()) or [each.date for each in entered if each.date]
    first, last = min(dates, default=None), max(dates, default=None)
    first = (trf and trf.start) or first or read_day(_tag(entered, "EventDate") or "")
    last = max(filter(None, (trf.end if trf else None, last, first)), default=None)
    return Section(None, entered, entered_of, trf, first_date=first, last_date=last), lines


def _tag(games: Group, name: str) -> str | None:
    return usual_tag((each.entry for each in games if each.entry), name)


def _players(games: Group) -> set[Person]:
    return {person for game in games for person in game.players}


def _by_heading(games: Group) -> list[Group]:
    """Group by the Event and Section tags, which may also differ by a slip, a round or a match."""
    headed: defaultdict[tuple[str, str], Group] = defaultdict(list)
    for game in games:
        headed[game.entry.heading if game.entry else ("", "")].append(game)
    if len(headed) == 1:
        return [games]
    loose = headed.pop(("", ""), [])
    headings = Counter(person for group in headed.values() for person in _players(group))
    groups: list[Group] = []
    home: dict[Person, int] = {}
    for (_, section), group in sorted(headed.items(), key=lambda each: -len(each[1])):
        players = _players(group)
        is_one_match = len({frozenset(g.teams if all(g.teams) else g.players) for g in group}) == 1
        is_shared = 2 * sum(headings[each] > 1 for each in players) >= len(players)
        if (is_one_match and not section) or (is_shared and len({g.round for g in group}) == 1):
            loose += group
            continue
        hosts = Counter(home[each] for each in players if each in home).most_common(1)
        place, shared = hosts[0] if hosts else (0, 0)
        if 2 * shared < len(players) or _is_another_event(group, groups[place]):
            place = len(groups)
            groups.append([])
        groups[place] += group
        home = dict.fromkeys(players, place) | home
    if loose and not groups:
        groups.append([])
    for game in loose:
        groups[next((home[each] for each in game.players if each in home), 0)].append(game)
    in_order = (sorted(group, key=lambda each: each.index) for group in groups)
    return sorted(in_order, key=lambda group: group[0].index)


def _is_another_event(group: Group, host: Group) -> bool:
    """Say whether the players of *host* go through the same rounds again, and in no play-off."""
    if group[0].is_named_play_off:
        return False
    players = _players(group)
    if len(players) <= MOST_PLAYERS_IN_A_PLAY_OFF and players < _players(host):
        return False
    taken = {(person, game.round) for game in host if game.round for person in game.players}
    clashes = sum(any((each, game.round) in taken for each in game.players) for game in group)
    return 2 * clashes > len(group)


def _apart(games: Group) -> list[Group]:
    """Part groups that play on and on without meeting, although no tag tells them apart."""
    if len({each.round for each in games}) < LEAST_ROUNDS_APART:
        return [games]
    circle: dict[Person, set[Person]] = {}
    for game in games:
        small, large = (circle.setdefault(each, {each}) for each in (game.players * 2)[:2])
        if small is not large:
            small, large = sorted((small, large), key=len)
            large |= small
            circle |= dict.fromkeys(small, large)
    parts: defaultdict[int, Group] = defaultdict(list)
    for game in games:
        parts[id(circle[game.players[0]])].append(game)
    # The boards of a team event do not meet either, nor do the halves of a knock-out.
    if len(parts) == 1 or matches_of(games) or not all(map(_stands_alone, parts.values())):
        return [games]
    return list(parts.values())


def _stands_alone(games: Group) -> bool:
    players, pairs = _players(games), {frozenset(each.players) for each in games if each.black}
    return len(players) >= LEAST_PLAYERS_APART and len(pairs) > len(players)


def title_of(section: Section) -> str:
    if section.trf and section.trf.name:
        return section.trf.name
    names = Counter(each.entry.heading[0] for each in section.entered if each.entry)
    return next((name for name, _ in names.most_common() if name), "")


def site_of(section: Section) -> str | None:
    site = (section.trf and section.trf.city) or _tag(section.entered, "Site")
    # A broadcast gives each game's address there.
    return None if "://" in (site or "") else site


def _name(sections: Sequence[Section]) -> None:
    titles, tags = (
        list(map(title_of, sections)),
        [_tag(s.entered, "Section") or "" for s in sections],
    )
    both = [" ".join(pair).strip() for pair in zip(titles, tags, strict=True)]
    numbered = [f"Group {number}" for number in range(1, len(sections) + 1)]
    if len(set(both)) > 1:
        numbered = [f"{name} ({number})".strip() for number, name in enumerate(both, 1)]
    names = next(
        each for each in (tags, titles, both, numbered) if len({*each} - {""}) == len(each)
    )
    for section, name in zip(sections, names, strict=True):
        section.name = name


def event_name(sections: Sequence[Section]) -> str:
    """Return what the sections' names begin with, or else the largest one's."""
    columns = zip(*(title_of(each).split() for each in sections), strict=False)
    common = takewhile(lambda words: len(set(words)) == 1, columns)
    shared = " ".join(words[0] for words in common).strip(" -|,:")
    largest = max(sections, key=lambda each: len(each.entered))
    is_telling = len(sections) == 1 or len(shared) > len("The")
    return (is_telling and shared) or title_of(largest) or UNNAMED


def unrelated_events(sections: Sequence[Section]) -> Iterator[Fault]:
    largest = max(sections, key=lambda each: len(each.entered))
    for section in sections:
        if section is not largest and (why := _why_unrelated(section, largest)):
            names = " and ".join(quote(each.name or "") for each in (largest, section))
            message = f"{names} look like two events: {why}. Each is ranked by itself."
            yield Fault(code="two_events", severity="warning", message=message)


def _why_unrelated(one: Section, other: Section) -> str | None:
    sites = [re.findall(r"\w+", (site_of(each) or "").lower()) for each in (one, other)]
    words = [set(re.findall(r"\w+", title_of(each).lower())) for each in (one, other)]
    if all(sites) and sites[0][0] != sites[1][0] and words[0] != words[1]:
        return "they are in different places"
    if one.first_date and one.last_date and other.first_date and other.last_date:
        start, end = max(one.first_date, other.first_date), min(one.last_date, other.last_date)
        return "their dates are far apart" if day_of(start) - day_of(end) > LONGEST_PAUSE else None
    return "their names have nothing in common" if all(words) and not words[0] & words[1] else None
