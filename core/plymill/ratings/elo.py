"""The Elo calculator: what some games in one rating period do to a FIDE rating."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from plymill.model.errors import InputError
from plymill.ratings import bounds, fide
from plymill.ratings.bounds import Result
from plymill.ratings.fide import TimeControl, round_half_away

CONTINUOUS_DECIMALS = 4


@dataclass(frozen=True, slots=True)
class EloGame:
    """A game with no expected score is not rated."""

    opponent: int | None
    score: float
    expected: float | None = None
    expected_continuous: float | None = None
    change: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class EloReport:
    """Sums are over the rated games. For an unrated player, `new_rating` is the first rating."""

    rating: int | None
    k: int | None = None
    score: float
    expected: float | None = None
    expected_continuous: float | None = None
    unrounded_change: float | None = None
    change: int | None = None
    new_rating: int | None
    performance: int | None
    games: tuple[EloGame, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class KChoice:
    """K by hand, or what FIDE's rules need to know."""

    k: int | None = None
    highest: int | None = None
    games_so_far: int | None = None
    junior: bool = False

    def for_rating(self, rating: int) -> int:
        bounds.K.check(self.k)
        bounds.RATING.check(self.highest)
        bounds.GAMES_SO_FAR.check(self.games_so_far)
        if self.k and self != KChoice(self.k):
            raise InputError("Give K, or the facts that it follows from, but not both.")
        return self.k or fide.k_factor(
            rating, highest=self.highest, games_so_far=self.games_so_far, junior=self.junior
        )


def rate_elo(
    rating: int | None,
    games: Sequence[tuple[int | None, Result]],
    choice: KChoice = KChoice(),
    time_control: TimeControl = TimeControl.STANDARD,
) -> EloReport:
    """Rate *games*, each an opponent's rating and a result. None stands for unrated.

    >>> report = rate_elo(1500, [(1900, Result.WIN)])
    >>> report.expected, report.change, report.new_rating
    (0.08, 18, 1518)
    """
    bounds.GAMES.check(len(games))
    bounds.RATING.check(rating, *(opponent for opponent, _ in games))
    scored = [(opponent, result.score) for opponent, result in games]
    if rating is None:
        return _first_rating(scored)
    rated = [
        (each, score)
        for each, score in scored
        if each and fide.is_rated(rating, each, time_control)
    ]
    opponents, points = [each for each, _ in rated], sum(score for _, score in rated)
    listed_k = choice.for_rating(rating)
    k = fide.capped_k(listed_k, len(rated))
    change = sum((fide.game_change(rating, *game, k, time_control) for game in rated), Decimal())
    new_rating = rating + round_half_away(change)

    def notes() -> Iterator[str]:
        if choice == KChoice() and listed_k != fide.K_MASTER:
            yield f"K {listed_k} is assumed: an adult with 30 games who never reached 2400."
        if k != listed_k:
            yield f"K is cut from {listed_k} to {k}, since K times the games may not pass 700."
        if any(fide.counted_gap(rating, each, time_control) != rating - each for each in opponents):
            yield "A gap of more than 400 points counts as 400."
        elif any(abs(rating - each) > fide.MAX_GAP for each in opponents):
            yield "From 2650, a gap of more than 400 points counts in full."
        if any(each and not fide.is_rated(rating, each, time_control) for each, _ in scored):
            yield f"A {time_control} game is not rated across 600 points if one side is over 2600."
        if new_rating < fide.RATING_FLOOR:
            yield "FIDE withdraws a rating under 1400."

    return EloReport(
        rating=rating,
        k=k,
        score=float(points),
        expected=float(sum(fide.expected_score(rating, each, time_control) for each in opponents)),
        expected_continuous=_continuous(rating, opponents),
        unrounded_change=float(change),
        change=new_rating - rating,
        new_rating=new_rating,
        performance=fide.performance(opponents, points),
        games=tuple(_game(rating, *game, k, time_control) for game in scored),
        notes=tuple(notes()),
    )


def _game(
    rating: int, opponent: int | None, score: float, k: int, time_control: TimeControl
) -> EloGame:
    if opponent is None or not fide.is_rated(rating, opponent, time_control):
        return EloGame(opponent, score)
    return EloGame(
        opponent,
        score,
        float(fide.expected_score(rating, opponent, time_control)),
        _continuous(rating, [opponent]),
        float(fide.game_change(rating, opponent, score, k, time_control)),
    )


def _continuous(rating: int, opponents: Sequence[int]) -> float:
    total = sum((fide.expected_continuous(rating, each) for each in opponents), 0.0)
    return round(total, CONTINUOUS_DECIMALS)


def _first_rating(games: Sequence[tuple[int | None, float]]) -> EloReport:
    opponents = [opponent for opponent, _ in games if opponent]
    points = float(sum(score for opponent, score in games if opponent))
    first = fide.first_rating(opponents, points)
    if first:
        note = "A first rating counts two imaginary draws against 1800, and is at most 2200."
    elif len(opponents) < fide.FIRST_RATING_GAMES:
        note = "A first rating needs five games against rated players."
    elif not points:
        note = "A first event without a point against rated players is dropped."
    else:
        note = "The rating would be under 1400, which FIDE does not publish."
    return EloReport(
        rating=None,
        score=points,
        new_rating=first,
        performance=fide.performance(opponents, points),
        games=tuple(EloGame(*game) for game in games),
        notes=(note,),
    )
