"""Tie-breaks by rating (C.07 10). They count only the games played at the board."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

from plymill.events.tiebreaks.codes import Tiebreak
from plymill.events.tiebreaks.field import Field, Term, Working
from plymill.events.tiebreaks.sums import Method, cuts
from plymill.ratings import fide

#: A gap at which FIDE's table expects no points at all, and that a score of none stands for.
HOPELESS_GAP = 800

_NO_GAME = Working(None, method="No game was played.")
# In hundredths, since the search for a perfect performance would be slow in decimals.
_EXPECTED = [int(100 * fide.score_for_gap(gap)) for gap in range(-HOPELESS_GAP, HOPELESS_GAP + 1)]


def own_rating(field: Field, tiebreak: Tiebreak) -> Method:
    method = f"The {'lowest' if tiebreak.is_reversed else 'highest'} comes first."
    return lambda key: Working(_rating(field, key, tiebreak), method=method)


def mean_rating(field: Field, tiebreak: Tiebreak) -> Method:
    def of(key: str) -> Working:
        terms = _ratings(field, key, tiebreak)
        ratings = [each.value for each in terms]
        cut = cuts(ratings, ratings, (), tiebreak)
        return _mean([each._replace(is_cut=at in cut) for at, each in enumerate(terms)])

    return of


def performance(field: Field, tiebreak: Tiebreak) -> Method:
    def of(key: str) -> Working:
        if not (terms := _ratings(field, key, tiebreak)):
            return _NO_GAME
        ratings = [int(each.value) for each in terms]
        points = sum(each.share for each in field.played(key))
        score = f"{points:g} out of {len(terms)}"
        if tiebreak.base in ("PTP", "APPO"):
            method = f"The lowest rating that expects {score} against these."
            if not points:
                method = f"With no points, the lowest of these less {HOPELESS_GAP}."
            return Working(perfect_performance(ratings, points), terms, method)
        method = f"The mean, {fide.mean_rating(ratings)}, plus FIDE's figure for {score}."
        return Working(fide.performance(ratings, points), terms, method)

    return of


def mean_performance(field: Field, tiebreak: Tiebreak) -> Method:
    theirs = cache(performance(field, tiebreak))

    def of(key: str) -> Working:
        games = [(each.round, each.opponent) for each in field.played(key) if each.opponent]
        return _mean([Term(round, other, theirs(other).value or 0) for round, other in games])

    return of


def perfect_performance(opponents: Sequence[int], points: float) -> int:
    """Return the lowest rating whose expected score, with no 400-point rule, reaches *points*.

    >>> perfect_performance([2000, 2200], 1), perfect_performance([2000, 2200], 0)
    (2099, 1200)
    """

    def expected(rating: int) -> int:
        gaps = (max(-HOPELESS_GAP, min(HOPELESS_GAP, rating - each)) for each in opponents)
        return sum(_EXPECTED[gap + HOPELESS_GAP] for gap in gaps)

    ratings = range(min(opponents) - HOPELESS_GAP, max(opponents) + HOPELESS_GAP)
    return ratings[bisect_left(ratings, 100 * points, key=expected)]


def _rating(field: Field, key: str, tiebreak: Tiebreak) -> int:
    return field.competitors[key].rating or tiebreak.unrated or 0


def _ratings(field: Field, key: str, tiebreak: Tiebreak) -> list[Term]:
    games = [(each.round, each.opponent) for each in field.played(key) if each.opponent]
    return [Term(round, other, _rating(field, other, tiebreak)) for round, other in games]


def _mean(terms: Sequence[Term]) -> Working:
    if not (values := [int(each.value) for each in terms if not each.is_cut]):
        return Working(None, terms, "No game is left to count.")
    return Working(fide.mean_rating(values), terms, "The mean, with a half rounded up.")
