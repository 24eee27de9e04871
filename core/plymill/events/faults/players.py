"""What is wrong with players' names and ratings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from plymill.events.pairings import Pairing, Person
from plymill.events.report import Fault
from plymill.model.folding import folded
from plymill.model.tags import read_rating
from plymill.model.text import quote

# Shorter names that differ by a letter are usually different people's.
LEAST_LETTERS_FOR_A_SLIP = 8
# A name that is close to more than these is close by pattern, as "Player 1" is.
MOST_ALIKE = 4
NAMED_VALUES = 5

_TITLES = ("dr", "prof", "gm", "im", "fm", "cm", "wgm", "wim", "wfm", "wcm")


def player_faults(games_of: dict[Person, list[Pairing]]) -> Iterator[Fault]:
    games_of = {person: games for person, games in games_of.items() if games}
    for person, games in games_of.items():
        # A TRF says who is unrated, where a PGN may only lack the tag.
        if not (person.rating or "rating" in person.overridden or games[0].is_in_trf):
            written = person.usual("Elo") or ""
            what = f"{quote(written)} is no rating" if written else "No rating is given"
            if not read_rating(written):
                yield games[0].fault("missing_rating", "note", f"{what}: taken as unrated.", person)
        names = list(dict.fromkeys([person.name, *person.tags["Name"]]))
        if "name" in person.overridden:
            continue
        if len(names) > 1 and games[0].is_in_trf:
            message = f"The PGN spells the name {quote(names[1])}."
            yield _first_other(person, games).fault("trf_name", "note", message, person)
        elif len(names) > 1:
            listed = " and ".join(map(quote, names[:NAMED_VALUES]))
            message = f"FIDE id {person.fide_id} stands under {listed}. They count as one player."
            yield _first_other(person, games).fault("conflicting_names", "warning", message, person)
        if re.search(r", .*[^\W\d][0-9]\Z", person.name):
            yield games[0].fault("odd_name", "note", "The name ends in a digit.", person)
    yield from _namesakes(games_of)


def _first_other(person: Person, games: list[Pairing]) -> Pairing:
    """Return the first game that has another name for *person*."""
    return next((each for each in games if each.tag_of(person) not in ("", person.name)), games[0])


def _namesakes(games_of: dict[Person, list[Pairing]]) -> Iterator[Fault]:
    """Suggest who may be entered under two names. Nobody is merged on a guess."""
    alike: defaultdict[str, list[Person]] = defaultdict(list)
    for person in games_of:
        for likeness in _likenesses(person.name):
            alike[likeness].append(person)
    pairs = dict.fromkeys(
        (first, second)
        for group in alike.values()
        if len(group) <= MOST_ALIKE
        for place, first in enumerate(group)
        for second in group[place + 1 :]
    )
    for first, second in pairs:
        rounds = {game.round for game in games_of[first]} - {None}
        are_two = any(
            game.round in rounds or first in (game.white, game.black) for game in games_of[second]
        )
        has_two_ids = first.fide_id and second.fide_id
        are_filed = games_of[first][0].is_in_trf and games_of[second][0].is_in_trf
        if are_two or are_filed or (has_two_ids and first.name != second.name):
            continue
        rarer, other = sorted((first, second), key=lambda person: len(games_of[person]))
        ids = f", with the FIDE id {other.fide_id}" if other.fide_id else ""
        remedy = "correct the id in the games" if has_two_ids else "give that as the new name"
        message = f"This may be {quote(other.name)}{ids}. If so, {remedy}."
        yield games_of[rarer][0].fault("similar_names", "warning", message, rarer)


@lru_cache(maxsize=4096)
def _likenesses(name: str) -> Sequence[str]:
    """Return texts that another spelling of *name* is likely to share one of."""
    bare = folded(name)
    words = [word for word in re.findall(r"[^\W_]+", bare) if word not in _TITLES]
    joined = "".join(words)
    likenesses = [" ".join(sorted(words)), joined]
    if len(joined) >= LEAST_LETTERS_FOR_A_SLIP:
        slips = (place for place, letter in enumerate(joined) if letter.isalpha())
        likenesses += [joined[:place] + joined[place + 1 :] for place in slips]
    surname, _, given = bare.partition(",")
    if given.strip():
        likenesses.append(f"{surname.strip()},{given.strip()[0]}")
    return tuple(dict.fromkeys(filter(None, likenesses)))
