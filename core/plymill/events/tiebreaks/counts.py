"""Tie-breaks from one's own record alone (C.07 7)."""

from collections.abc import Callable

from plymill.events.choices import Edition
from plymill.events.tiebreaks.codes import Tiebreak
from plymill.events.tiebreaks.field import Field, Result, Term, Working
from plymill.events.tiebreaks.sums import Method, total


def count(field: Field, tiebreak: Tiebreak) -> Method:
    def is_game(result: Result) -> bool:
        if result.kind == "forfeit" and field.is_round_robin:
            return field.edition != Edition.OF_2026 or not result.is_voluntary
        return result.kind == "played"

    def standard_points(result: Result) -> float:
        draw = field.scoring.draw
        return (
            result.share
            if result.opponent
            else (result.points > draw) + (result.points == draw) / 2
        )

    worths: dict[str, Callable[[Result], float]] = {
        "WIN": lambda each: each.points >= field.scoring.win,
        "WON": lambda each: is_game(each) and each.share == 1,
        "BPG": lambda each: is_game(each) and each.is_black,
        "BWG": lambda each: is_game(each) and each.is_black and each.share == 1,
        "REP": lambda each: is_game(each) or not each.is_voluntary,
        "STD": standard_points,
    }
    worth = worths[tiebreak.base]

    def of(key: str) -> Working:
        results = field.competitors[key].results
        return total([Term(each.round, each.opponent, float(worth(each))) for each in results])

    return of


def progressive_score(field: Field, tiebreak: Tiebreak) -> Method:
    def of(key: str) -> Working:
        gains = dict.fromkeys(field.rounds, 0.0)
        for each in field.competitors[key].results:
            if each.round and each.round in gains:
                gains[each.round] += each.points
        terms, score = [], 0.0
        for place, (round, gain) in enumerate(gains.items()):
            score += gain
            terms.append(Term(round, None, score, is_cut=place < tiebreak.cut))
        return total(terms, "The sum of the scores after each round.")

    return of


def start_number(field: Field, tiebreak: Tiebreak) -> Method:
    method = f"The {'highest' if tiebreak.is_reversed else 'lowest'} comes first."
    return lambda key: Working(field.competitors[key].number, method=method)
