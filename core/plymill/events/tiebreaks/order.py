"""Applying a list of tie-breaks: each to those whom the earlier ones leave level."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from plymill.events.choices import Edition
from plymill.events.tiebreaks import counts, ratings, sums, teams
from plymill.events.tiebreaks.codes import BY_BUCHHOLZ, BY_ENCOUNTER, BY_RATING, Tiebreak
from plymill.events.tiebreaks.encounters import Encounters, Group, split
from plymill.events.tiebreaks.field import Field, Working
from plymill.events.tiebreaks.sums import Method

_ON_ONE_SCORE: dict[str, Callable[[Field, Tiebreak], Method]] = {
    **dict.fromkeys(("BH", "FB"), sums.buchholz),
    "AOB": sums.mean_buchholz,
    "SB": sums.sonneborn_berger,
    "KS": sums.koya,
    **dict.fromkeys(("WIN", "WON", "BPG", "BWG", "REP", "STD"), counts.count),
    "PS": counts.progressive_score,
    "TPN": counts.start_number,
    "RTNG": ratings.own_rating,
    "ARO": ratings.mean_rating,
    **dict.fromkeys(("TPR", "PTP"), ratings.performance),
    **dict.fromkeys(("APRO", "APPO"), ratings.mean_performance),
}
_BY_BOARDS = ("BC", "TBR", "BBE")


@dataclass(frozen=True, slots=True)
class Place:
    rank: int
    points: float
    #: By name. None where the rules give no value.
    tiebreaks: dict[str, float | None]


class Scores(NamedTuple):
    """Teams have two scores, of which one decides. For players all three are the same."""

    primary: Field
    matches: Field
    games: Field

    @property
    def secondary(self) -> Field:
        return self.games if self.primary is self.matches else self.matches

    def counted_by(self, tiebreak: Tiebreak) -> Field:
        if tiebreak.score:
            return self.games if tiebreak.score == "GP" else self.matches
        return self.matches if _ON_ONE_SCORE.get(tiebreak.base) is counts.count else self.primary


class Order:
    """The standings. Those who are level throughout keep the order that the field has them in."""

    def __init__(self, scores: Scores, names: Sequence[str]) -> None:
        self._scores = scores
        self._methods: dict[str, Method] = {}
        self._values: dict[str, dict[str, float | None]] = {}
        self._groups = list(split(list(scores.primary.points), scores.primary.points.__getitem__))
        for name in names:
            self._apply(name, Tiebreak.of(name))

    def places(self) -> dict[str, Place]:
        points = self._scores.primary.points
        return {
            key: Place(rank, points[key], {name: of[key] for name, of in self._values.items()})
            for key, rank in _ranks(self._groups)
        }

    def workings(self, key: str) -> dict[str, Working]:
        workings = ((name, method(key)) for name, method in self._methods.items())
        return {name: each._replace(terms=list(each.terms)) for name, each in workings}

    def _apply(self, name: str, tiebreak: Tiebreak) -> None:
        if reason := why_dropped(self._scores.primary, tiebreak):
            self._keep(name, lambda _: Working(None, method=reason))
        elif tiebreak.base in BY_ENCOUNTER:
            encounters = _encounters(self._scores, tiebreak)
            self._groups = [part for group in self._groups for part in encounters.part(group)]
            self._keep(name, encounters.working)
        else:
            self._keep(name, _method(self._scores, tiebreak))
            self._groups = [part for each in self._groups for part in self._part(each, name)]

    def _keep(self, name: str, method: Method) -> None:
        self._methods[name] = method
        self._values[name] = {key: method(key).value for key in self._scores.primary.competitors}

    def _part(self, group: Group, name: str) -> Iterator[Group]:
        tiebreak, values, games = Tiebreak.of(name), self._values[name], self._scores.games
        if tiebreak.base == "BC" and len({games.points[key] for key in group}) > 1:
            return iter([group])
        if tiebreak.base in _BY_BOARDS:
            boards = {key: teams.board_points(games.competitors[key].results) for key in group}
            return split(group, lambda key: teams.by_boards(tiebreak.base, boards[key]))
        sign = -1 if (tiebreak.base == "TPN") != tiebreak.is_reversed else 1
        return split(group, lambda key: -inf if (value := values[key]) is None else sign * value)


def why_dropped(field: Field, tiebreak: Tiebreak) -> str | None:
    """Return why the rules leave a tie-break out of this event's list, if they do."""
    if tiebreak.base in BY_BUCHHOLZ and field.is_round_robin and field.edition == Edition.OF_2026:
        return f"{tiebreak.code} is dropped: from March 2026 a round robin may not use Buchholz."
    needs_ratings = tiebreak.base in BY_RATING and tiebreak.unrated is None
    if needs_ratings and not all(each.rating for each in field.competitors.values()):
        return (
            f"{tiebreak.code} is dropped, as not all are rated. If the regulations give the "
            f"unrated a rating, write it as in {tiebreak.code}/U1400."
        )
    return None


def _encounters(scores: Scores, tiebreak: Tiebreak) -> Encounters:
    def name(field: Field) -> str:
        if scores.matches is scores.games:
            return "Points"
        return "Match points" if field is scores.matches else "Game points"

    tried = [scores.counted_by(tiebreak), *[scores.secondary] * (tiebreak.base != "DE")]
    return Encounters({name(field): field for field in tried}, scores.games, tiebreak)


def _method(scores: Scores, tiebreak: Tiebreak) -> Method:
    by_letter = {"M": scores.matches, "G": scores.games}
    match tiebreak.base:
        case "MP" | "GP" | "GPTS":
            return teams.score(by_letter[tiebreak.base[0]])
        case "MPvGP":
            return teams.score(scores.secondary)
        case "EMMSB" | "EMGSB" | "EGMSB" | "EGGSB":
            theirs, taken = (by_letter[letter] for letter in tiebreak.base[1:3])
            return sums.sonneborn_berger(theirs, tiebreak, taken)
        case "SSSC":
            return teams.schedule_strength(scores.primary, scores.secondary, tiebreak)
        case "OSB" | "OMP":
            return teams.olympiad(scores.matches, scores.games, tiebreak)
        case "BC" | "TBR" | "BBE":
            return teams.board_results(scores.games, tiebreak)
    return _ON_ONE_SCORE[tiebreak.base](scores.counted_by(tiebreak), tiebreak)


def _ranks(groups: Sequence[Group]) -> Iterator[tuple[str, int]]:
    ahead = 0
    for group in groups:
        yield from ((member, ahead + 1) for member in group)
        ahead += len(group)
