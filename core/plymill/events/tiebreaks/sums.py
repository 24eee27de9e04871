"""Tie-breaks that sum over the opponents' scores: Buchholz, Sonneborn-Berger and Koya."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from statistics import fmean

from plymill.events.choices import Edition
from plymill.events.tiebreaks.codes import Tiebreak
from plymill.events.tiebreaks.field import Field, Result, Term, Working

# Else a scoring such as 0.4 for a draw would leave equal sums unequal.
DECIMALS = 4

Method = Callable[[str], Working]

_BYES = {"pairing": "Bye", "full": "Full-point bye", "half": "Half-point bye", "zero": "Absent"}


#: A round, the score that it counts with, why that is so, and whether a cut takes it first.
_Opponent = tuple[Result, float, str, bool]


def buchholz(field: Field, tiebreak: Tiebreak) -> Method:
    if tiebreak.base == "FB" or tiebreak.is_fore:
        field = field.fore

    def of(key: str) -> Working:
        met = _opponents(field, key, tiebreak)
        return _sum(met, [each[1] for each in met], (each[2] for each in met), tiebreak)

    return of


def sonneborn_berger(field: Field, tiebreak: Tiebreak, taken: Field | None = None) -> Method:
    """For teams, the points that were *taken* may be of the other score than the opponents'."""

    def of(key: str) -> Working:
        met, own = _opponents(field, key, tiebreak), (taken or field).schedules[key]
        products = [each[1] * result.points for each, result in zip(met, own, strict=True)]
        notes = (
            f"{score:g} \N{MULTIPLICATION SIGN} {result.points:g}{'. ' * bool(note)}{note}"
            for (_, score, note, _), result in zip(met, own, strict=True)
        )
        return _sum(met, products, notes, tiebreak)

    return of


def _sum(
    met: Sequence[_Opponent], values: Sequence[float], notes: Iterable[str], tiebreak: Tiebreak
) -> Working:
    cut: list[int] = []
    if tiebreak.cut:
        voluntary = [at for at, each in enumerate(met) if each[3]]
        cut = cuts(values, [each[1] for each in met], voluntary, tiebreak)
    terms = (
        Term(result.round, result.opponent, values[at], note, at in cut)
        for at, ((result, *_), note) in enumerate(zip(met, notes, strict=True))
    )
    return Working(round(sum(values) - sum(values[at] for at in cut), DECIMALS), terms)


def mean_buchholz(field: Field, tiebreak: Tiebreak) -> Method:
    theirs = cache(buchholz(field, tiebreak))

    def of(key: str) -> Working:
        terms = [
            Term(each.round, each.opponent, theirs(each.opponent).value or 0)
            for each in field.schedules[key]
            if each.opponent and each.kind == "played"
        ]
        mean = round(fmean(each.value for each in terms), DECIMALS) if terms else None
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
    value = sum(each.value for each in terms if not each.is_cut)
    return Working(round(value, DECIMALS), terms, method)


def cuts(
    values: Sequence[float], weights: Sequence[float], voluntary: Sequence[int], tiebreak: Tiebreak
) -> list[int]:
    """Return the places of the terms that a cut or a median drops (C.07 14 and 16.5).

    *weights* are the opponents' scores or ratings, and *voluntary* the rounds missed by choice.
    """
    left = [at for _, _, at in sorted(zip(weights, values, range(len(values)), strict=True))]
    dropped = []
    for _ in range(min(tiebreak.cut, len(left))):
        chosen = (at for at in voluntary if at in left)
        lowest = min(chosen, key=values.__getitem__, default=left[0])
        dropped.append(lowest if values[lowest] >= values[left[0]] else left[0])
        left.remove(dropped[-1])
    return dropped + left[-tiebreak.cut :] if tiebreak.is_median else dropped


def _opponents(field: Field, key: str, tiebreak: Tiebreak) -> list[_Opponent]:
    adjusted, points, before = field.adjusted, field.points, 0.0
    forfeits_are_games = tiebreak.forfeits_as_played or not field.is_swiss
    met: list[_Opponent] = []
    for result in field.schedules[key]:
        if (opponent := result.opponent) and (forfeits_are_games or not result.is_unplayed):
            score, scored = adjusted[opponent], points[opponent]
            note = "" if score == scored else f"Scored {scored:g}; unplayed rounds count as draws"
            met.append((result, score, note, False))
        else:
            score, how = _dummy(field, key, result, before)
            what = _BYES[result.bye] if result.bye else "Forfeit"
            is_cut_first = result.is_voluntary and field.edition != Edition.BEFORE_2023
            met.append((result, score, f"{what}: {how}", is_cut_first))
        before += result.points
    return met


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
