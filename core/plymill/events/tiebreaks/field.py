"""The results that tie-breaks are made from. Players and teams are alike here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from plymill.events.choices import Edition
from plymill.events.report import Bye, Kind
from plymill.model.points import PointSystem


class Result(NamedTuple):
    """One game, match or bye."""

    round: int | None
    opponent: str | None
    kind: Kind
    #: In the event's scoring, and as a share of a win.
    points: float
    share: float
    is_black: bool = False
    bye: Bye | None = None
    #: A team's points on each board.
    boards: tuple[float, ...] = ()

    @property
    def is_unplayed(self) -> bool:
        return self.kind in ("forfeit", "bye")

    @property
    def is_voluntary(self) -> bool:
        """Whether it is a requested bye or a forfeit loss."""
        return self.bye in ("half", "zero") or (self.kind == "forfeit" and self.share < 1)


class Competitor(NamedTuple):
    results: Sequence[Result]
    number: int | None = None
    rating: int | None = None
    #: Points given or taken outside any round.
    bonus: float = 0


class Term(NamedTuple):
    """One part of a tie-break's value."""

    round: int | None
    opponent: str | None
    value: float
    note: str = ""
    is_cut: bool = False


class Working(NamedTuple):
    """A tie-break's value, and how it was made."""

    value: float | None
    #: They may be made only as they are asked for, and only once.
    terms: Iterable[Term] = ()
    #: What is done with the terms.
    method: str = "The sum."


@dataclass(frozen=True, eq=False)
class Field:
    """All who compete in a section, under one score: points, match points or game points."""

    competitors: Mapping[str, Competitor]
    #: For one game or match.
    scoring: PointSystem
    edition: Edition
    rounds: Sequence[int]
    #: If it has begun.
    final_round: int | None
    #: Neither holds for a team's players, whose rounds on the bench count for nothing.
    is_swiss: bool
    is_round_robin: bool

    @cached_property
    def points(self) -> dict[str, float]:
        return {
            key: round(sum(each.points for each in own.results) + own.bonus, 2) + 0.0
            for key, own in self.competitors.items()
        }

    @cached_property
    def games_a_round(self) -> int:
        """Two in a double-round Swiss."""
        if all(len(own.results) <= len(self.rounds) for own in self.competitors.values()):
            return 1
        games = Counter(
            (key, each.round, each.opponent)
            for key, own in self.competitors.items()
            for each in own.results
            if each.round and each.opponent
        )
        return Counter(games.values()).most_common(1)[0][0] if games else 1

    @cached_property
    def drawn_round(self) -> float:
        return self.scoring.draw * self.games_a_round

    @cached_property
    def schedules(self) -> dict[str, list[Result]]:
        """Each one's rounds as the sums over opponents take them."""
        return {key: self._schedule(own.results) for key, own in self.competitors.items()}

    @cached_property
    def adjusted(self) -> dict[str, float]:
        """The scores that opponents count."""
        return {key: self._adjusted(key) for key in self.competitors}

    @cached_property
    def fore(self) -> "Field":
        """The same, had every paired game of the final round been drawn."""

        def drawn(result: Result) -> Result:
            if result.opponent and result.round and result.round == self.final_round:
                return result._replace(kind="played", points=self.scoring.draw, share=0.5)
            return result

        competitors = {
            key: own._replace(results=list(map(drawn, own.results)))
            for key, own in self.competitors.items()
        }
        return replace(self, competitors=competitors)

    def played(self, key: str) -> list[Result]:
        return [each for each in self.competitors[key].results if each.kind == "played"]

    def _schedule(self, results: Sequence[Result]) -> list[Result]:
        if not self.is_swiss:
            return [each for each in results if each.opponent]
        present = {each.round for each in results}
        # A game without a round may be the one that seems missed.
        missed = [] if None in present else [each for each in self.rounds if each not in present]
        if self.games_a_round > 1:
            meetings = groupby(results, lambda each: (each.round, each.opponent))
            results = [_as_one(list(games)) for _, games in meetings]
        absences = (Result(round, None, "bye", 0, 0, bye="zero") for round in missed)
        last = max(self.rounds, default=0)
        begun = (each for each in results if (each.round or 0) <= last)
        return sorted([*begun, *absences], key=lambda each: each.round or 0)

    def _adjusted(self, key: str) -> float:
        schedule = self.schedules[key]
        if not self.is_swiss:
            return self.points[key]
        if self.edition == Edition.BEFORE_2023:
            as_draws = [each for each in schedule if each.is_unplayed]
        else:
            last = max(
                (at for at, each in enumerate(schedule) if not each.is_voluntary), default=-1
            )
            as_draws = [each for each in schedule[last + 1 :] if each.kind == "bye"]
        return self.points[key] + sum(self.drawn_round - each.points for each in as_draws)


def _as_one(games: Sequence[Result]) -> Result:
    """Return a round's games as one match, which is played if any of them was (C.04.5)."""
    first = next((each for each in games if not each.is_unplayed), games[0])
    share = sum(each.share for each in games) / len(games)
    return first._replace(points=sum(each.points for each in games), share=share)
