"""The tie-breaks that only teams have (C.07 12 and 13), and the Olympiad's own."""

from collections.abc import Iterable
from itertools import accumulate, zip_longest

from plymill.events.tiebreaks.codes import Tiebreak
from plymill.events.tiebreaks.field import Field, Result, Term, Working
from plymill.events.tiebreaks.sums import DECIMALS, Method, buchholz, total


def score(field: Field) -> Method:
    def of(key: str) -> Working:
        results = field.competitors[key].results
        terms = (Term(each.round, each.opponent, each.points) for each in results)
        return Working(field.points[key], terms)

    return of


def schedule_strength(primary: Field, secondary: Field, tiebreak: Tiebreak) -> Method:
    most = primary.scoring.win * (primary.final_round or len(primary.rounds))
    divisor = tiebreak.divisor or max(1, int(most / secondary.scoring.win))
    strength = buchholz(primary, tiebreak)

    def of(key: str) -> Working:
        working, own = strength(key), secondary.points[key]
        method = f"The sum divided by {divisor}, plus the second score, {own:g}."
        return Working(round(own + (working.value or 0) / divisor, DECIMALS), working.terms, method)

    return of


def olympiad(matches: Field, games: Field, tiebreak: Tiebreak) -> Method:
    """A round without an opponent is dropped, or else the opponent with the fewest match points."""

    def of(key: str) -> Working:
        met = [
            (matches.points[each.opponent], each.points, each)
            for each in games.competitors[key].results
            if each.opponent
        ]
        is_complete = len(met) >= len(games.rounds)
        weakest = min(met, key=lambda each: each[:2])[2] if met and is_complete else None
        terms = []
        for theirs, taken, each in met:
            product = theirs * taken, f"{theirs:g} \N{MULTIPLICATION SIGN} {taken:g}"
            value, note = product if tiebreak.base == "OSB" else (theirs, "")
            terms.append(Term(each.round, each.opponent, value, note, each is weakest))
        return total(terms, "The sum, less the weakest opponent or a round without one.")

    return of


def board_points(results: Iterable[Result]) -> list[float]:
    return [sum(board) for board in zip_longest(*(each.boards for each in results), fillvalue=0)]


def by_boards(base: str, boards: list[float]) -> tuple[float, ...]:
    """Return what BC, TBR or BBE compares, so that more is better.

    >>> [by_boards(base, [1, 0.5, 0, 1]) for base in ("BC", "TBR", "BBE")]
    [(-6.0,), (1, 0.5, 0, 1), (1.5, 1.5, 1)]
    """
    if base == "BC":
        return (-sum(number * points for number, points in enumerate(boards, 1)),)
    return tuple(boards) if base == "TBR" else tuple(accumulate(boards[:-1]))[::-1]


def board_results(games: Field, tiebreak: Tiebreak) -> Method:
    method = {
        "BC": "The sum of each board's number times its points. Lower wins, on level game points.",
        "TBR": "The points on board 1. If they are level, those on board 2, and so on.",
        "BBE": "The points without the last board. If they are level, without two, and so on.",
    }[tiebreak.base]

    def of(key: str) -> Working:
        boards = board_points(games.competitors[key].results)
        terms = [Term(None, None, each, f"Board {at}") for at, each in enumerate(boards, 1)]
        return Working(abs(next(iter(by_boards(tiebreak.base, boards)), 0)), terms, method)

    return of
