"""What is wrong with players' names, ratings and teams."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from plymill.events.pairings import Pairing, Person
from plymill.events.report import Fault, Severity
from plymill.events.roster import SIDES
from plymill.model.text import quote

# Shorter names that differ by a letter are usually different people's.
LEAST_LETTERS_FOR_A_SLIP = 8
# A name that is close to more than these is close by pattern, as "Player 1" is.
MOST_ALIKE = 4
NAMED_VALUES = 5

_TITLES = ("dr", "prof", "gm", "im", "fm", "cm", "wgm", "wim", "wfm", "wcm")


def player_faults(games_of: dict[Person, list[Pairing]]) -> Iterator[Fault]:
    for person, games in games_of.items():
        yield from _rating_faults(person, games)
        names = list(person.tags["Name"])
        if "name" in person.overridden:
            continue
        if len(names) > 1:
            listed = " and ".join(map(quote, names[:NAMED_VALUES]))
            message = f"FIDE id {person.fide_id} stands under {listed}. They count as one player."
            where = _first_other(person, games, "", person.name)
            yield _fault(person, where, "conflicting_names", "warning", message)
        if re.search(r", .*[^\W\d][0-9]\Z", person.name):
            yield _fault(person, games[0], "odd_name", "note", "The name ends in a digit.")
    yield from _namesakes(games_of)


def team_changes(games_of: dict[Person, list[Pairing]]) -> Iterator[Fault]:
    """It is no error, as a club's reserve may play for two of its teams."""
    for person, games in games_of.items():
        if len(teams := list(person.tags["Team"])) > 1:
            message = (
                f"The games give the teams {' and '.join(map(quote, teams[:NAMED_VALUES]))}. Each "
                "scores for the team in its tag, unless White's and Black's are plainly swapped."
            )
            where = _first_other(person, games, "Team", person.usual("Team") or "")
            yield _fault(person, where, "conflicting_teams", "warning", message)


def _rating_faults(person: Person, games: list[Pairing]) -> Iterator[Fault]:
    if "rating" in person.overridden:
        return
    ratings = person.ratings()
    if not ratings:
        written = person.usual("Elo")
        what = f"{quote(written)} is no rating" if written else "No rating is given"
        yield _fault(person, games[0], "missing_rating", "note", f"{what}: taken as unrated.")
    elif len(ratings) > 1:
        listed = ", ".join(map(str, ratings[:NAMED_VALUES]))
        message = f"The games give the ratings {listed}. {person.rating} is used."
        where = _first_other(person, games, "Elo", str(person.rating))
        yield _fault(person, where, "conflicting_ratings", "warning", message)


def _first_other(person: Person, games: list[Pairing], tag: str, usual: str) -> Pairing:
    """Return the first game whose tag for *person* is not the *usual* one."""
    for game in games:
        side = SIDES[game.white is not person]
        if game.entry and game.entry.tags.get(side + tag, usual) != usual:
            return game
    return games[0]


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
        if are_two or (has_two_ids and first.name != second.name):
            continue
        rarer, other = sorted((first, second), key=lambda person: len(games_of[person]))
        ids = f", with the FIDE id {other.fide_id}" if other.fide_id else ""
        message = f"This may be {quote(other.name)}{ids}. If so, give that as the new name."
        yield _fault(rarer, games_of[rarer][0], "similar_names", "warning", message)


def _likenesses(name: str) -> Sequence[str]:
    """Return texts that another spelling of *name* is likely to share one of."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = [word for word in re.findall(r"[^\W_]+", bare) if word not in _TITLES]
    joined = "".join(words)
    likenesses = [" ".join(sorted(words)), joined]
    if len(joined) >= LEAST_LETTERS_FOR_A_SLIP:
        slips = (place for place, letter in enumerate(joined) if letter.isalpha())
        likenesses += [joined[:place] + joined[place + 1 :] for place in slips]
    surname, _, given = bare.partition(",")
    if given.strip():
        likenesses.append(f"{surname.strip()},{given.strip()[0]}")
    return list(dict.fromkeys(filter(None, likenesses)))


def _fault(person: Person, game: Pairing, code: str, severity: Severity, message: str) -> Fault:
    return game.fault(code, severity, message).model_copy(update={"players": (person.name,)})
