"""Round robins: Berger's tables, withdrawals (FIDE's C.05 6.6), and games that are missing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import median_low

from plymill.events.pairings import Pairing, Person
from plymill.events.report import Fault, Severity
from plymill.events.section import Section
from plymill.events.systems.meetings import Meeting, Side, meetings_of, name_of
from plymill.model.text import counted

# Any two rounds fit some table.
LEAST_ROUNDS_TO_TELL = 3
# In a small Swiss, three rounds fit a table now and then.
MOST_FIELD_IN_DOUBT = 8
# One game may be postponed, or not yet in the files.
LEAST_ROUNDS_OF_A_WITHDRAWAL = 2
LEAST_FIELD_FOR_A_WITHDRAWAL = 4


def rounds_of_a_cycle(field: int) -> int:
    return max(1, field - 1 + field % 2)


def follows_berger(meetings: Sequence[Meeting]) -> bool:
    """Say whether the first rounds are those of Berger's table, colours and all."""
    sides = list(dict.fromkeys(side for each in meetings for side in each.sides))
    cycle = rounds_of_a_cycle(len(sides))
    early = [each for each in meetings if each.round and each.round <= cycle]
    rounds = {each.round for each in early}
    if len(rounds) < LEAST_ROUNDS_TO_TELL:
        return False
    is_in_doubt = len(rounds) == LEAST_ROUNDS_TO_TELL and len(sides) <= MOST_FIELD_IN_DOUBT
    if is_in_doubt and _is_paired_by_score(early):
        return False
    opponent = {(a, each.round): b for each in early for a, b in (each.sides, each.sides[::-1])}
    # Number 1 meets the last number in round 1 or, in an odd field, rests.
    firsts = (
        [(side, None) for side in sides if (side, 1) not in opponent]
        if len(sides) % 2
        else [each.sides for each in early if each.round == 1]
    )
    for first, last in firsts:
        numbers: dict[Side, int] = {}
        side = first
        # The opponent in round 2 of one's opponent in round 1 has the next number.
        while side not in numbers:
            numbers[side] = len(numbers) + 1
            for round in (1, 2):
                met = opponent.get((side, round), side)
                side = side if met == last else met
        if len(numbers) == cycle and all(_is_in_table(each, numbers) for each in early):
            return True
    return False


def _is_in_table(meeting: Meeting, numbers: dict[Side, int]) -> bool:
    white, black = (numbers.get(side, 0) for side in meeting.sides)
    total = white + black if white and black else 2 * (white + black)
    if (total - 1 - (meeting.round or 0)) % len(numbers):
        return False
    # Where the sum of their numbers is odd, the lower has White.
    return not (white and black) or (white < black) == bool(total % 2)


def _is_paired_by_score(meetings: Sequence[Meeting]) -> bool:
    scores: defaultdict[Side, float] = defaultdict(float)
    for round in sorted({each.round or 0 for each in meetings}):
        own = [each for each in meetings if each.round == round]
        gaps = sum(abs(scores[each.sides[0]] - scores[each.sides[1]]) for each in own)
        ranked = sorted(scores[side] for each in own for side in each.sides)
        if gaps > sum(ranked[1::2]) - sum(ranked[::2]) + (round >= LEAST_ROUNDS_TO_TELL):
            return False
        for each in own:
            for side in each.sides:
                scores[side] += each.points_of(side)
    return True


class Schedule:
    """How often each pair is to meet, and how far they have come."""

    def __init__(self, section: Section) -> None:
        self._section = section
        self._meetings = meetings_of(section)
        self._met = Counter(frozenset(each.sides) for each in self._meetings)
        self._sides = list(dict.fromkeys(side for each in self._meetings for side in each.sides))
        cycle = rounds_of_a_cycle(len(self._sides))
        in_a_round = Counter((frozenset(each.sides), each.round) for each in self._meetings)
        at_once = median_low(in_a_round.values() or [1]) if section.rounds else 1
        self._times = self._usual_times()
        planned = section.planned_rounds
        if planned and planned % cycle == 0:
            self._times = max(self._times, at_once * planned // cycle)
        self.rounds = self._times * cycle // at_once
        self.is_under_way = 0 < len(section.rounds) < self.rounds

    def _usual_times(self) -> int:
        """Return the most times that over half of the field has met someone."""
        most: Counter[Side] = Counter()
        for pair, times in self._met.items():
            for side in pair:
                most[side] = max(most[side], times)
        return median_low(most.values() or [1])

    def settle_withdrawals(self, pairings: list[Pairing]) -> Iterator[Fault]:
        """Take out of the standings whoever left early. A later leaver's forfeits are added."""
        section, due = self._section, self._times * (len(self._sides) - 1)
        people = [side for side in self._sides if isinstance(side, Person)]
        for person in people if len(people) >= LEAST_FIELD_FOR_A_WITHDRAWAL else ():
            games = section.games_of[person]
            present = [each for each in games if not _is_absence(each, person)]
            last = max((each.round or 0 for each in present), default=0)
            after = sum(round > last for round in section.rounds)
            forfeits = sum(each.kind == "forfeit" and (each.round or 0) > last for each in games)
            played = sum(each.kind == "played" for each in games)
            missed = forfeits if self.is_under_way else min(after, due - len(present))
            if missed < LEAST_ROUNDS_OF_A_WITHDRAWAL or not all(each.round for each in games):
                continue
            if 2 * played < due:
                section.unranked.append(person)
                for game in games:
                    game.counts = False
                yield _withdrawal(person, "note", played, due, _LEFT_OUT)
            elif not self.is_under_way and (added := self._forfeits(person, last, pairings)):
                said = f"The other {counted(added, 'game')} count as forfeits."
                yield _withdrawal(person, "warning", played, due, said)
        section.recount()

    def _forfeits(self, person: Person, last: int, pairings: list[Pairing]) -> int:
        section, before = self._section, len(pairings)
        for opponent, games in section.games_of.items():
            pair = frozenset((person, opponent))
            if opponent is person or opponent in section.unranked:
                continue
            for _ in range(self._times - self._met[pair]):
                busy = {
                    g.round for g in (*section.entered_of[opponent], *section.entered_of[person])
                }
                free = [round for round in section.rounds if round > last and round not in busy]
                # An opponent who is away as well has won nothing.
                if free and len(section.rounds) - len(games) <= self._times * (
                    1 + len(self._sides) % 2
                ):
                    game = Pairing(len(pairings), free[0], opponent, person, "forfeit", (1, 0))
                    game.has_colors = False
                    pairings.append(game)
                    section.enter(game)
                    self._met[pair] += 1
        return len(pairings) - before

    def missing_games(self) -> Iterator[Fault]:
        sides = [side for side in self._sides if side not in self._section.unranked]
        if self.is_under_way:
            yield from self._gaps_so_far(sides)
        # A field that is only said to be a round robin would give a fault for nearly every pair.
        elif 4 * len(self._met) >= len(sides) * (len(sides) - 1):
            for pair in combinations(sides, 2):
                if (times := self._met[frozenset(pair)]) < self._times:
                    yield Fault(
                        code="missing_game",
                        severity="error",
                        players=tuple(map(name_of, pair)),
                        message=f"They have {counted(times, 'meeting')}, and "
                        f"are to have {self._times}.",
                    )

    def _gaps_so_far(self, sides: Sequence[Side]) -> Iterator[Fault]:
        rounds = self._section.rounds
        busy = {(side, each.round) for each in self._meetings for side in each.sides}
        resting = len(self._sides) % 2 + len(self._section.unranked)
        for round in rounds:
            if len(away := [side for side in sides if (side, round) not in busy]) > max(resting, 1):
                is_last = round == rounds[-1]
                yield Fault(
                    code="missing_game",
                    severity="warning" if is_last else "error",
                    round=round,
                    players=tuple(map(name_of, away)),
                    message=f"They have no game in this round{' yet' * is_last}.",
                )


_LEFT_OUT = (
    "That is under half, so no result of theirs counts in the standings. Played games are rated."
)


def _is_absence(game: Pairing, person: Person) -> bool:
    return game.kind == "bye" or (game.kind == "forfeit" and not game.points_of(person))


def _withdrawal(person: Person, severity: Severity, played: int, due: int, said: str) -> Fault:
    message = f"Taken to have withdrawn after {played} of {due} games. {said}"
    return Fault(code="withdrawal", severity=severity, players=(person.name,), message=message)
