"""Knock-outs: the games of each pair are one match, and the matches make a bracket."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from plymill.events.report import BracketMatch, Fault, Severity
from plymill.events.systems.meetings import Meeting, Side, id_of, name_of

# Of the sides who go on, so that a wrong or missing result does not undo a knock-out.
LEAST_SHARE_OF_WINNERS = 0.75
LEAST_STAGES_TO_TELL = 3
THIRD_PLACE = "Third place"
_STAGE_NAMES = {1: "Final", 2: "Semi-final", 4: "Quarter-final"}


@dataclass(eq=False, slots=True)
class _Match:
    sides: tuple[Side, Side]
    meetings: list[Meeting] = field(default_factory=list)
    stage: int = 0
    is_for_third: bool = False
    #: Those of its sides who are in a later match, other than for third place.
    going_on: list[Side] = field(default_factory=list)
    winner: Side | None = None

    def scores(self, count: int | None = None) -> tuple[float, float]:
        """Return the points of the first meetings. Several matches of teams count as games do."""
        meetings = self.meetings[:count]
        pairs = [[each.points_of(side) for side in self.sides] for each in meetings]
        if isinstance(self.sides[0], str) and len(self.meetings) > 1:
            pairs = [[(a > b) + (a == b) / 2, (b > a) + (a == b) / 2] for a, b in pairs]
        return sum(a for a, _ in pairs), sum(b for _, b in pairs)

    def lead(self, count: int | None = None) -> float:
        first, second = self.scores(count)
        return abs(first - second)

    @property
    def leader(self) -> Side | None:
        first, second = self.scores()
        if first != second:
            return self.sides[second > first]
        last = self.meetings[-1]
        is_armageddon = len(self.meetings) > 1 and last.is_armageddon
        return last.sides[1] if is_armageddon and last.points == (0.5, 0.5) else None


def _when(meeting: Meeting) -> tuple[int, str]:
    return meeting.round or 0, "" if meeting.round else meeting.games[0].date or ""


def _matches(meetings: Sequence[Meeting]) -> list[_Match]:
    found: dict[frozenset[Side], _Match] = {}
    for each in sorted(
        meetings, key=lambda each: (_when(each), [g.board_numbers[:1] for g in each.games])
    ):
        found.setdefault(frozenset(each.sides), _Match(each.sides)).meetings.append(each)
    matches = list(found.values())
    # A Round tag may count stages or sessions. A stage begins when someone has a new opponent.
    stage, seated = 1, set[Side]()
    for _, together in groupby(matches, lambda each: _when(each.meetings[0])):
        begun = list(together)
        for at, match in enumerate(begun):
            sides = match.sides if at else [side for each in begun for side in each.sides]
            if not seated.isdisjoint(sides):
                stage, seated = stage + 1, set()
            match.stage = stage
            seated.update(match.sides)
    latest: dict[Side, _Match] = {}
    for match in matches:
        before = {side: latest[side] for side in match.sides if side in latest}
        losers = [side for side, each in before.items() if each.leader not in (side, None)]
        match.is_for_third = match.stage == stage and len(losers) == len(match.sides)
        if not match.is_for_third:
            for side, earlier in before.items():
                earlier.going_on.append(side)
        latest |= dict.fromkeys(match.sides, match)
    return matches


def is_knock_out(meetings: Sequence[Meeting], *, is_named_one: bool) -> bool:
    field = len({side for each in meetings for side in each.sides})
    # Each match puts one side out, but for the one for third place.
    if not 1 < len({frozenset(each.sides) for each in meetings}) <= field:
        return False
    matches = _matches(meetings)
    stages = matches[-1].stage
    onward = [each for each in matches if each.going_on]
    won = sum(
        each.going_on == [each.leader]
        or (len(each.going_on) == 1 and len(each.meetings) > 1 and not each.leader)
        for each in onward
    )
    if won < LEAST_SHARE_OF_WINNERS * len(onward) or sum(m.is_for_third for m in matches) > 1:
        return False
    lengths = {len(each.meetings) for each in matches}
    if is_named_one:
        return True
    if stages == 1:
        # Only those who were level after two games have played on.
        longer = [each for each in matches if len(each.meetings) > 2]
        return bool(longer) and len(lengths) > 1 and not any(each.lead(2) for each in longer)
    is_whole = all(each.going_on for each in matches if each.stage < stages)
    # The first rounds of a small Swiss look the same, with winners and losers paired apart.
    is_swiss_too = stages == 2 and any(each.is_for_third for each in matches) and len(lengths) == 1
    if stages >= LEAST_STAGES_TO_TELL:
        return is_whole or 2 * len(onward) > len(matches)
    return is_whole and not is_swiss_too and (max(lengths) > 1 or len(matches) == field - 1 > 2)


class Bracket:
    def __init__(self, meetings: Sequence[Meeting]) -> None:
        self._matches = _matches(meetings)
        self._stages = max((each.stage for each in self._matches), default=0)
        lengths = Counter(len(each.meetings) for each in self._matches)
        self._regular = min(lengths, key=lambda each: (-lengths[each], each), default=0)
        #: Each number of games and lead after which some match went on.
        self._not_enough = {
            (count, each.lead(count))
            for each in self._matches
            for count in range(1, len(each.meetings))
        }
        for match in self._matches:
            if len(match.going_on) == 1:
                match.winner = match.going_on[0]
            elif self._is_over(match):
                match.winner = match.leader

    def _is_over(self, match: _Match) -> bool:
        count, lead = len(match.meetings), match.lead()
        if any(each.is_open for each in match.meetings):
            return False
        if match.meetings[-1].is_armageddon or match.meetings[-1].is_forfeit:
            return True
        return not any(at == count and was >= lead for at, was in self._not_enough)

    def ranks(self) -> dict[Side, int]:
        """Return each side's place. Those who went out at the same stage share one."""
        reached: dict[Side, float] = {}
        for match in self._matches:
            for side in match.sides:
                if match.is_for_third:
                    reached[side] += (side == match.winner) / 2
                else:
                    reached[side] = (
                        match.stage if match.winner not in (side, None) else self._stages + 1
                    )
        ordered = sorted(reached.values(), reverse=True)
        places = {value: place for place, value in reversed(list(enumerate(ordered, 1)))}
        return {side: places[value] for side, value in reached.items()}

    def matches(self) -> list[BracketMatch]:
        """Return them stage by stage, each where a drawn bracket has it."""
        ordered: list[_Match] = []
        places: dict[Side, int] = {}
        for stage in range(self._stages, 0, -1):
            own = [each for each in self._matches if each.stage == stage]
            own.sort(
                key=lambda m: (m.is_for_third, min(places.get(s, len(places)) for s in m.sides))
            )
            sides = (side for each in own for side in each.sides)
            places = {side: place for place, side in enumerate(sides)}
            ordered = own + ordered
        names = self._stage_names()
        return [
            BracketMatch(
                stage=each.stage,
                name=THIRD_PLACE if each.is_for_third else names[each.stage],
                sides=(name_of(each.sides[0]), name_of(each.sides[1])),
                ids=(id_of(each.sides[0]), id_of(each.sides[1])),
                scores=each.scores(),
                winner=None if each.winner is None else 0 if each.winner == each.sides[0] else 1,
                games=tuple(game.index for meeting in each.meetings for game in meeting.games),
            )
            for each in ordered
        ]

    def _stage_names(self) -> dict[int, str]:
        """Name a stage by how many go through it, if nobody still in the event sits it out."""
        sizes = Counter(each.stage for each in self._matches if not each.is_for_third)
        left, names = len({side for each in self._matches for side in each.sides}), {}
        for stage in range(1, self._stages + 1):
            named = _STAGE_NAMES.get(sizes[stage]) if left == 2 * sizes[stage] else None
            names[stage] = named or f"Round {stage}"
            left -= sizes[stage]
        return names

    def faults(self) -> Iterator[Fault]:
        for match in self._matches:
            score = "{:g}-{:g}".format(*match.scores())
            if len(match.going_on) > 1:
                yield _fault(match, "error", f"Both play on after their match, at {score}.")
            elif match.going_on and match.leader != match.winner:
                severity: Severity = "error" if match.leader else "warning"
                message = f"The match stands at {score}, but {name_of(match.going_on[0])} goes on."
                yield _fault(match, severity, f"{message} A game may be missing or wrong.")
            elif match.winner is None:
                yield _fault(match, "note", f"The match is not decided yet, at {score}.")


def _fault(match: _Match, severity: Severity, message: str) -> Fault:
    names = tuple(map(name_of, match.sides))
    round = match.meetings[-1].round
    return Fault(code="bracket", severity=severity, round=round, players=names, message=message)
