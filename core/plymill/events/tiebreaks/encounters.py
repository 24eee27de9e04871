"""Direct encounter (C.07 6 and 13.3): the tied are ranked by their games with each other."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from statistics import fmean

from plymill.events.tiebreaks.codes import Tiebreak
from plymill.events.tiebreaks.field import Field, Result, Term, Working
from plymill.events.tiebreaks.sums import DECIMALS
from plymill.events.tiebreaks.teams import board_points, by_boards

Group = list[str]

#: What two teams go on to, in their own match.
_BOARD_RULES = {"EDEBT": ("BC", "TBR"), "EDEBB": ("BC", "BBE"), "EDET": ("TBR",), "EDEB": ("BBE",)}


def split(group: Group, score: Callable[[str], float | tuple[float, ...]]) -> Iterator[Group]:
    """Yield those of equal *score* together, the highest first."""
    return (list(level) for _, level in groupby(sorted(group, key=score, reverse=True), score))


class Encounters:
    """Parts groups of the tied, and keeps each member's working."""

    def __init__(self, fields: Mapping[str, Field], games: Field, tiebreak: Tiebreak) -> None:
        """*fields* are tried in turn, each under its name. *games* has the boards."""
        self._fields = fields
        self._games = games
        self._tiebreak = tiebreak
        self._values: dict[str, float] = {}
        self._terms: defaultdict[str, list[Term]] = defaultdict(list)

    def working(self, key: str) -> Working:
        if key not in self._values:
            why = "The games among the tied decide nothing." if key in self._terms else "No tie."
            return Working(0, self._terms.get(key, ()), why)
        method = (
            "The score among the tied. Any who stay level are compared again, among themselves."
        )
        return Working(self._values[key], self._terms[key], method)

    def part(self, group: Group) -> list[Group]:
        if len(group) == 1:
            return [group]
        for name, field in self._fields.items():
            if len(parts := self._by_score(group, name, field)) > 1:
                return [each for part in parts for each in self.part(part)]
        for rule in _BOARD_RULES.get(self._tiebreak.base, ()) if len(group) == 2 else ():
            if len(parts := self._by_boards(group, rule)) > 1:
                return parts
        return [group]

    def _meetings(self, group: Group, field: Field) -> dict[str, dict[str, list[Result]]]:
        has_forfeits = self._tiebreak.forfeits_as_played or field.is_round_robin
        kinds = ("played", "forfeit") if has_forfeits else ("played",)
        met: dict[str, dict[str, list[Result]]] = {key: {} for key in group}
        for key in group:
            for result in field.competitors[key].results:
                if result.opponent and result.opponent in met and result.kind in kinds:
                    met[key].setdefault(result.opponent, []).append(result)
        return met

    def _by_score(self, group: Group, name: str, field: Field) -> list[Group]:
        scores, missing = {}, {}
        for key, met in self._meetings(group, field).items():
            among = f"{name} among {len(group)}"
            terms = [_mean(results, among) for results in met.values()]
            self._terms[key] += terms or [Term(None, None, 0, f"{among}: met none")]
            scores[key] = round(sum(each.value for each in terms), DECIMALS)
            missing[key] = len(group) - 1 - len(met)
        if any(missing.values()):
            least = {key: scores[key] + missing[key] * field.scoring.loss for key in group}
            most = {key: scores[key] + missing[key] * field.scoring.win for key in group}
            parts = list(_beyond_reach(group, least, most))
        else:
            parts = list(split(group, scores.__getitem__))
        if len(parts) > 1:
            for key in group:
                self._values.setdefault(key, scores[key])
        return parts

    def _by_boards(self, pair: Group, rule: str) -> list[Group]:
        figures = {}
        for key, met in self._meetings(pair, self._games).items():
            boards = board_points(each for results in met.values() for each in results)
            figures[key] = by_boards(rule, boards)
            self._terms[key] += [
                Term(None, next(iter(met)), points, f"{rule}: board {board}")
                for board, points in enumerate(boards, 1)
            ]
        parts = list(split(pair, figures.__getitem__))
        if len(parts) > 1:
            for (key,), value in zip(parts, (1, 0), strict=True):
                self._values.setdefault(key, value)
        return parts


def _mean(results: Sequence[Result], among: str) -> Term:
    first = results[0]
    if len(results) == 1:
        return Term(first.round, first.opponent, first.points, among)
    note = f"{among}: the mean of {', '.join(f'{each.points:g}' for each in results)}"
    return Term(None, first.opponent, fmean(each.points for each in results), note)


def _beyond_reach(
    group: Group, least: Mapping[str, float], most: Mapping[str, float]
) -> Iterator[Group]:
    """Yield each who leads the rest whatever the missing games bring, and then that rest."""
    rest = list(group)
    while len(rest) > 1:
        leader = max(rest, key=least.__getitem__)
        if any(most[key] >= least[leader] for key in rest if key != leader):
            break
        rest.remove(leader)
        yield [leader]
    yield rest
