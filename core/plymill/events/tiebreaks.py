"""The order of the standings, by FIDE's tie-break rules (Handbook C.07) of March 2026."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from plymill.events.choices import Tiebreak
from plymill.events.pairings import Pairing
from plymill.events.report import Outing

DRAW, WIN = 0.5, 1.0


@dataclass(frozen=True, slots=True)
class Place:
    rank: int
    points: float
    tiebreaks: dict[Tiebreak, float]


@dataclass(frozen=True, slots=True)
class _Term:
    """One round's share in a sum over opponents."""

    opponents_score: float
    points: float
    #: The player chose not to play: a requested bye or a forfeit loss.
    is_voluntary: bool = False


def places(
    outings: Mapping[str, Sequence[Outing]],
    order: Sequence[Tiebreak],
    swiss_rounds: Sequence[int] | None,
) -> dict[str, Place]:
    """Return each player's place, the best first. Those level throughout keep their given order.

    With *swiss_rounds*, unplayed rounds count as they do in a Swiss. Without, a forfeit is a game
    and a round with no opponent is nothing.
    """
    field = _Field(outings, swiss_rounds)
    values: dict[str, dict[Tiebreak, float]] = {player: {} for player in outings}
    groups = list(split(list(outings), field.points.__getitem__))
    for tiebreak in order:
        if tiebreak == Tiebreak.DIRECT_ENCOUNTER:
            parts = [field.by_encounter(group) for group in groups]
            scores = {
                player: score if len(parted) > 1 else 0.0
                for group, parted in zip(groups, parts, strict=True)
                for player, score in field.among(group).items()
            }
        else:
            scores = {player: field.value(player, tiebreak) for player in outings}
            parts = [list(split(group, scores.__getitem__)) for group in groups]
        groups = [part for parted in parts for part in parted]
        for player, score in scores.items():
            values[player][tiebreak] = score
    return {
        player: Place(rank, field.points[player], values[player]) for player, rank in ranks(groups)
    }


def split(
    group: list[str], score: Callable[[str], float | tuple[float, ...]]
) -> Iterator[list[str]]:
    """Yield those of equal *score* together, the highest first."""
    return (list(level) for _, level in groupby(sorted(group, key=score, reverse=True), score))


def ranks(groups: Sequence[list[str]]) -> Iterator[tuple[str, int]]:
    ahead = 0
    for group in groups:
        yield from ((member, ahead + 1) for member in group)
        ahead += len(group)


class _Field:
    def __init__(
        self, outings: Mapping[str, Sequence[Outing]], swiss_rounds: Sequence[int] | None
    ) -> None:
        self._outings = outings
        self._rounds = swiss_rounds
        self.points = {
            player: float(sum(each.points for each in own)) for player, own in outings.items()
        }
        self._adjusted = {player: self._adjusted_score(player) for player in outings}

    def value(self, player: str, tiebreak: Tiebreak) -> float:
        if tiebreak in (Tiebreak.WINS, Tiebreak.GAMES_WON):
            wins = [each for each in self._outings[player] if each.points == WIN]
            return sum(tiebreak == Tiebreak.WINS or each.kind == "played" for each in wins)
        terms = list(self._terms(player))
        if tiebreak == Tiebreak.SONNEBORN_BERGER:
            return sum(term.opponents_score * term.points for term in terms)
        if tiebreak == Tiebreak.BUCHHOLZ_CUT_1 and terms:
            terms.remove(min(terms, key=lambda term: (not term.is_voluntary, term.opponents_score)))
        return sum(term.opponents_score for term in terms)

    def by_encounter(self, group: list[str]) -> list[list[str]]:
        """Part tied players by the games among them, and again any who stay level."""
        scores, met = self.among(group), self._met(group)
        missing = {player: len(group) - 1 - len(met[player]) for player in group}
        parts = list(split(group, scores.__getitem__))
        if any(missing.values()):
            first = parts[0][0]
            rest = [player for player in group if player != first]
            is_beyond_reach = all(scores[each] + missing[each] < scores[first] for each in rest)
            parts = [[first], rest] if is_beyond_reach else [group]
        if len(parts) == 1:
            return parts
        return [each for part in parts for each in self.by_encounter(part)]

    def among(self, group: list[str]) -> dict[str, float]:
        met = self._met(group)
        return {player: sum(met[player].values()) for player in group}

    def _met(self, group: list[str]) -> dict[str, dict[str, float]]:
        """Return the points that each member took from each other one."""
        met: dict[str, dict[str, float]] = {player: defaultdict(float) for player in group}
        counted = ("played",) if self._rounds is not None else ("played", "forfeit")
        for player in group:
            for outing in self._outings[player]:
                if outing.opponent_id in met and outing.kind in counted:
                    met[player][outing.opponent_id] += outing.points
        return met

    def _absences(self, player: str) -> list[int]:
        return absences(self._outings[player], self._rounds or ())

    def _adjusted_score(self, player: str) -> float:
        """Return the score that opponents count: each round after a withdrawal is a draw."""
        if self._rounds is None:
            return self.points[player]
        own = self._outings[player]
        last = max((each.round or 0 for each in own if not _is_voluntary(each)), default=0)
        byes = [each for each in own if each.kind == "bye" and (each.round or 0) > last]
        absent = sum(round > last for round in self._absences(player))
        return self.points[player] + DRAW * absent + sum(DRAW - each.points for each in byes)

    def _terms(self, player: str) -> Iterator[_Term]:
        dummy = min(self.points[player], DRAW * len(self._rounds or ()))
        for outing in self._outings[player]:
            opponent = self._adjusted[outing.opponent_id] if outing.opponent_id else None
            if opponent is not None and (self._rounds is None or outing.kind != "forfeit"):
                yield _Term(opponent, outing.points)
            elif self._rounds is not None:
                score = dummy if opponent is None else min(dummy, opponent)
                yield _Term(score, outing.points, _is_voluntary(outing))
        yield from (_Term(dummy, 0, is_voluntary=True) for _ in self._absences(player))


def absences(outings: Sequence[Outing | Pairing], rounds: Sequence[int]) -> list[int]:
    """Return the rounds in which a player has no entry, unless a game of no round may be one."""
    present = {outing.round for outing in outings}
    return [] if None in present else [round for round in rounds if round not in present]


def _is_voluntary(outing: Outing) -> bool:
    # A full point's bye is the pairing's doing, and any other is asked for.
    if outing.kind == "bye":
        return outing.points < WIN
    return outing.kind == "forfeit" and not outing.points
