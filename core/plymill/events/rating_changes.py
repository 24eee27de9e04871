"""What an event does to a player's rating, game by game, under the rules of its day."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from plymill.events.pairings import Pairing, Person
from plymill.events.report import Color, Fault, Outing
from plymill.events.section import Section
from plymill.model.text import counted
from plymill.ratings import fide
from plymill.ratings.editions import Edition, edition_on
from plymill.ratings.fide import TimeControl, round_half_away

COLORS: tuple[Color, Color] = ("white", "black")


@dataclass(frozen=True)
class Card:
    """A player's rounds, and the figures of `Player` that rest on ratings."""

    rounds: tuple[Outing, ...]
    performance: int | None
    k: int | None
    rated_games: int
    expected: float | None
    rating_change: float | None
    new_rating: int | None
    other_rating_changes: dict[TimeControl, float]


class _Game(NamedTuple):
    """A game against a rated opponent, from one player's side."""

    pairing: Pairing
    rating: int | None
    opponent: int
    points: float
    #: The one whose ratings and rules apply, as in 2026.10. Empty without a date.
    month: str
    edition: Edition


class _Change(NamedTuple):
    k: int
    expected: Decimal
    change: Decimal


def card_of(person: Person, section: Section) -> Card:
    pairings, own = section.entered_of[person], section.pace.time_control
    games = list(_games(person, section, own))
    rated = [each for each in games if _is_rated(each, section, own)]
    changes = _changes(person, rated, own, person.k)
    others = {
        each: _changes(
            person, [g for g in _games(person, section, each) if _is_rated(g, section, each)], each
        )
        for each in TimeControl
        if each != own and each in person.ratings
    }
    return Card(
        rounds=tuple(outing_of(person, each, changes.get(each)) for each in pairings),
        performance=fide.performance(*_met(games)),
        k=next((each.k for each in changes.values()), None),
        rated_games=len(rated),
        expected=float(sum(each.expected for each in changes.values())) if changes else None,
        rating_change=_total(changes) if changes else None,
        new_rating=_new_rating(rated, changes),
        other_rating_changes={each: _total(found) for each, found in others.items() if found},
    )


def _games(person: Person, section: Section, time_control: TimeControl) -> Iterator[_Game]:
    day, is_long = section.first_date, section.is_long
    rating, edition = person.rating_on(day, time_control), edition_on(day)
    for pairing in section.entered_of[person]:
        opponent = pairing.opponent_of(person)
        if opponent and pairing.kind == "played" and pairing.time_control == time_control:
            if is_long:
                day = section.rating_day(pairing)
                rating, edition = person.rating_on(day, time_control), edition_on(day)
            if theirs := opponent.rating_on(day, time_control):
                month, points = day[:7] if day else "", pairing.points_of(person)
                yield _Game(pairing, rating, theirs, points, month, edition)


def _is_rated(game: _Game, section: Section, time_control: TimeControl) -> bool:
    pairing, entry = game.pairing, game.pairing.entry
    # Chess960 is on none of the lists.
    is_chess960 = entry.chess960 if entry and entry.plies else section.is_chess960
    if is_chess960 or not pairing.is_rated or _is_too_fast(game, time_control):
        return False
    if time_control != TimeControl.STANDARD and pairing.has_unequal_times:
        return False
    return not game.rating or game.edition.is_rated(game.rating, game.opponent, time_control)


def _is_too_fast(game: _Game, time_control: TimeControl) -> bool:
    minutes, highest = game.pairing.minutes, max(game.rating or 0, game.opponent)
    return minutes is not None and not game.edition.is_long_enough(minutes, highest, time_control)


def _changes(
    person: Person, games: Sequence[_Game], time_control: TimeControl, given_k: int | None = None
) -> dict[Pairing, _Change]:
    rated = [(game, game.rating) for game in games if game.rating]
    in_month = Counter(game.month for game, _ in rated)
    widest = max(rated, key=lambda each: each[1] - each[0].opponent, default=None)
    changes, highest = {}, 0
    factors: dict[str, int] = {}
    for game, rating in rated:
        highest = max(highest, rating)
        if (month := game.month) not in factors:
            k = given_k or _k(person, game, highest, time_control)
            factors[month] = fide.capped_k(k, in_month[month])
        gap = game.edition.counted_gap(rating, game.opponent, time_control)
        is_spent = game.edition.caps_once and widest and widest[0] is not game
        if is_spent and gap > 0 and time_control == TimeControl.STANDARD:
            gap = rating - game.opponent
        k, expected = factors[month], fide.score_for_gap(gap)
        changes[game.pairing] = _Change(k, expected, k * (Decimal(game.points) - expected))
    return changes


def _k(person: Person, game: _Game, highest: int, time_control: TimeControl) -> int:
    if listed := person.listed_k.get((time_control, game.month)):
        return listed
    if time_control != TimeControl.STANDARD and game.edition.fast_k:
        return game.edition.fast_k
    born = person.birth_year
    is_junior = bool(born and game.month and game.edition.is_junior(int(game.month[:4]) - born))
    return fide.k_factor(highest, junior=is_junior)


def _new_rating(rated: Sequence[_Game], changes: dict[Pairing, _Change]) -> int | None:
    if not rated:
        return None
    last = max(rated, key=lambda game: game.month)
    if not last.rating:
        return fide.first_rating(*_met(rated)) if last.edition.has_todays_first_rating else None
    # The rating of a later month has taken in the games before it.
    pending = (each for each in rated if each.rating == last.rating)
    return last.rating + round_half_away(
        sum((changes[g.pairing].change for g in pending), Decimal(0))
    )


def _met(games: Sequence[_Game]) -> tuple[list[int], float]:
    return [game.opponent for game in games], sum(game.points for game in games)


def _total(changes: dict[Pairing, _Change]) -> float:
    return float(sum(each.change for each in changes.values()))


def outing_of(person: Person, pairing: Pairing, change: _Change | None = None) -> Outing:
    opponent = pairing.opponent_of(person)
    return Outing(
        round=pairing.round,
        game=pairing.index,
        kind=pairing.kind,
        color=COLORS[pairing.black is person] if opponent and pairing.has_colors else None,
        opponent_id=opponent.id if opponent else None,
        points=pairing.points_of(person),
        bye=pairing.bye,
        is_rated=pairing.is_rated,
        counts=pairing.counts,
        overridden=pairing.overridden,
        expected=float(change.expected) if change else None,
        rating_change=float(change.change) if change else None,
    )


def too_fast_games(section: Section) -> Iterator[Fault]:
    own = section.pace.time_control
    timed = {each.white for each in section.entered if each.minutes is not None}
    fast = {
        game.pairing: None
        for person in section.entered_of
        if person in timed
        for game in _games(person, section, own)
        if _is_too_fast(game, own)
    }
    if fast:
        first = min(fast, key=lambda each: each.index)
        message = (
            f"{counted(len(fast), 'game')}, from this one on, {'are' if len(fast) > 1 else 'is'} "
            f"rated for neither side: {first.minutes:g} minutes for 60 moves are too few at "
            "these ratings. If FIDE has approved the rate, give the time control."
        )
        yield first.fault("too_fast_to_rate", "warning", message)
