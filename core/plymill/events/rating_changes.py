"""What an event does to a player's rating, game by game."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from plymill.events.pairings import Pairing, Person
from plymill.events.report import Color, Outing
from plymill.ratings import fide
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


def card_of(
    person: Person, pairings: Sequence[Pairing], time_control: TimeControl, is_chess960: bool
) -> Card:
    """*is_chess960* tells what the event is, for the games whose moves do not."""
    rating = person.rating
    opponents = {
        pairing: opponent.rating
        for pairing in pairings
        if pairing.kind == "played"
        and (opponent := pairing.opponent_of(person))
        and opponent.rating
    }
    # Chess960 is on none of the lists.
    listed = {
        pairing: theirs
        for pairing, theirs in opponents.items()
        if not (pairing.entry.chess960 if pairing.entry and pairing.entry.plies else is_chess960)
        and (rating is None or fide.is_rated(rating, theirs, time_control))
    }
    k, expected, changes = None, {}, {}
    if rating and listed:
        k = fide.capped_k(person.k or fide.k_factor(rating), len(listed))
        for pairing, theirs in listed.items():
            score = pairing.points_of(person)
            expected[pairing] = fide.expected_score(rating, theirs, time_control)
            changes[pairing] = fide.game_change(rating, theirs, score, k, time_control)
    change = sum(changes.values(), Decimal(0))
    if rating:
        new_rating = rating + round_half_away(change) if listed else None
    else:
        new_rating = fide.first_rating(list(listed.values()), _points(person, list(listed)))
    return Card(
        rounds=tuple(
            outing_of(person, each, expected.get(each), changes.get(each)) for each in pairings
        ),
        performance=fide.performance(list(opponents.values()), _points(person, list(opponents))),
        k=k,
        rated_games=len(listed),
        expected=float(sum(expected.values())) if changes else None,
        rating_change=float(change) if changes else None,
        new_rating=new_rating,
    )


def _points(person: Person, pairings: Sequence[Pairing]) -> float:
    return sum(pairing.points_of(person) for pairing in pairings)


def outing_of(
    person: Person, pairing: Pairing, expected: Decimal | None = None, change: Decimal | None = None
) -> Outing:
    opponent = pairing.opponent_of(person)
    return Outing(
        round=pairing.round,
        game=pairing.index,
        kind=pairing.kind,
        color=COLORS[pairing.black is person] if opponent else None,
        opponent_id=opponent.id if opponent else None,
        points=pairing.points_of(person),
        bye=pairing.bye,
        is_rated=pairing.is_rated,
        overridden=pairing.overridden,
        expected=None if expected is None else float(expected),
        rating_change=None if change is None else float(change),
    )
