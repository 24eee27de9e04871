"""Tie-breaks that sum over the opponents' scores: Buchholz, Sonneborn-Berger and Koya."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from plymill.events.choices import Edition
from plymill.events.tiebreaks.codes import Tiebreak
from plymill.events.tiebreaks.field import Field, Result, Term, Working

Method = Callable[[str], Working]

_BYES = {"pairing": "Bye", "full": "Full-point bye", "half": "Half-point bye", "zero": "Absent"}


class Addend(NamedTuple):
    term: Term
    #: What makes it less or more significant: the opponent's score or rating.
    weight: float
    #: A cut takes such a round first.
    is_voluntary: bool = False


def buchholz(field: Field, tiebreak: Tiebreak) -> Method:
    if tiebreak.base == "FB" or tiebreak.is_fore:
        field = field.fore

    def of(key: str) -> Working:
        addends = [
            Addend(Term(result.round, result.opponent, score, note), score, is_voluntary)
            for result, score, note, is_voluntary in _opponents(field, key, tiebreak)
        ]
        return total(with_cuts(addends, tiebreak))

    return of


def sonneborn_berger(field: Field, tiebreak: Tiebreak, taken: Field | None = None) -> Method:
    """For teams, the points that were *taken* may be of the other score than the opponents'."""

    def of(key: str) -> Working:
        addends = []
        pairs = zip(_opponents(field, key, tiebreak), (taken or field).schedules[key], strict=True)
        for (result, score, note, is_voluntary), own in pairs:
            note = f"{score:g} \N{MULTIPLICATION SIGN} {own.points:g}{'. ' * bool(note)}{note}"
            term = Term(result.round, result.opponent, score * own.points, note)
            addends.append(Addend(term, score, is_voluntary))
        return total(with_cuts(addends, tiebreak))

    return of


def mean_buchholz(field: Field, tiebreak: Tiebreak) -> Method:
    theirs = cache(buchholz(field, tiebreak))

    def of(key: str) -> Working:
        terms = [
            Term(each.round, each.opponent, theirs(each.opponent).value or 0)
            for each in field.schedules[key]
            if each.opponent and each.kind == "played"
        ]
        mean = round(fmean(each.value for each in terms), 4) if terms else 0
        return Working(mean, terms, "The mean, over the opponents played.")

    return of


def koya(field: Field, tiebreak: Tiebreak) -> Method:
    games = len(field.rounds) * field.games_a_round
    if not field.is_swiss:
        games = max(map(len, field.schedules.values()), default=0)
    limit = (field.scoring.win * games + tiebreak.limit) / 2

    def of(key: str) -> Working:
        terms = [
            Term(each.round, each.opponent, each.points, f"Has {score:g}", is_cut=score < limit)
            for each in field.schedules[key]
            if each.opponent
            for score in [field.points[each.opponent]]
        ]
        return total(terms, f"The points taken from those who have {limit:g} or more.")

    return of


def total(terms: Sequence[Term], method: str = "The sum.") -> Working:
    # Rounded, since a scoring such as 0.4 for a draw would leave equal sums unequal.
    return Working(round(sum(each.value for each in terms if not each.is_cut), 4), terms, method)


def with_cuts(addends: Sequence[Addend], tiebreak: Tiebreak) -> list[Term]:
    """Return the terms, with those marked that a cut or a median drops (C.07 14 and 16.5)."""
    terms = [each.term for each in addends]
    if not tiebreak.cut:
        return terms
    left = sorted(range(len(terms)), key=lambda at: (addends[at].weight, terms[at].value))
    for _ in range(min(tiebreak.cut, len(left))):
        voluntary = (at for at in left if addends[at].is_voluntary)
        lowest = min(voluntary, key=lambda at: terms[at].value, default=left[0])
        left.remove(lowest if terms[lowest].value >= terms[left[0]].value else left[0])
    kept = left[: -tiebreak.cut] if tiebreak.is_median else left
    return [term if at in kept else term._replace(is_cut=True) for at, term in enumerate(terms)]


def _opponents(
    field: Field, key: str, tiebreak: Tiebreak
) -> Iterator[tuple[Result, float, str, bool]]:
    """Yield each round, the score that it counts with, why, and whether it is cut first."""
    adjusted, before = field.adjusted, 0.0
    forfeits_are_games = tiebreak.forfeits_as_played or not field.is_swiss
    for result in field.schedules[key]:
        if (opponent := result.opponent) and (forfeits_are_games or not result.is_unplayed):
            score, scored = adjusted[opponent], field.points[opponent]
            note = "" if score == scored else f"Scored {scored:g}; unplayed rounds count as draws"
            yield result, score, note, False
        else:
            score, how = _dummy(field, key, result, before)
            what = _BYES[result.bye] if result.bye else "Forfeit"
            is_cut_first = result.is_voluntary and field.edition != Edition.BEFORE_2023
            yield result, score, f"{what}: {how}", is_cut_first
        before += result.points


def _dummy(field: Field, key: str, result: Result, before: float) -> tuple[float, str]:
    """Return the score of the opponent that an unplayed round is given, and what it is."""
    if field.edition == Edition.BEFORE_2023:
        later = sum(round > (result.round or round) for round in field.rounds)
        conceded = field.scoring.win * field.games_a_round - result.points
        return before + conceded + later * field.drawn_round, "a virtual opponent"
    own = field.points[key]
    if field.edition == Edition.OF_2026:
        if result.opponent and field.adjusted[result.opponent] < own:
            return field.adjusted[result.opponent], "own score, held to the opponent's"
        if not result.opponent and (cap := field.drawn_round * len(field.rounds)) < own:
            return cap, "own score, held to a draw in every round"
    return own, "own score"
