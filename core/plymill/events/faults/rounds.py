"""What is missing from the rounds, is in them twice, or is still being played."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from plymill.events.pairings import Pairing, Person
from plymill.events.report import Fault
from plymill.model.text import counted, numbered, spans

# A higher number is a label, not a count of boards.
MAX_BOARD = 2000


def running_games(pairings: Sequence[Pairing]) -> Iterator[Fault]:
    running = Counter(each.round for each in pairings if each.kind == "running" and each.counts)
    for round, games in running.items():
        message = (
            f"{counted(games, 'game')} still being played, with no points yet. If one is over, "
            "give its result."
        )
        yield Fault(code="games_running", severity="note", round=round, message=message)


def round_faults(pairings: Sequence[Pairing]) -> Iterator[Fault]:
    rounds = {each.round for each in pairings if each.round}
    unnumbered = [each for each in pairings if not each.round]
    if rounds:
        message = "It has no round. It counts, but no missing round is made up for its players."
        yield from (each.fault("missing_round", "warning", message) for each in unnumbered)
    elif len(unnumbered) > 1:
        message = "No game has a round, so missing games, absences and teams cannot be found."
        yield Fault(code="missing_round", severity="warning", message=message)
    # Byes may be entered for any round to come.
    last = max((each.round or 0 for each in pairings if each.black), default=0)
    if missing := [round for round in _gaps(rounds) if round < last]:
        message = f"There are no games of {numbered('round', missing)}."
        yield Fault(code="missing_round", severity="error", round=missing[0], message=message)


def twice_in_a_round(
    games_of: dict[Person, list[Pairing]], *, are_matches: bool
) -> Iterator[Fault]:
    twice = {
        person: games
        for person, games in games_of.items()
        if len({each.round for each in games}) < len(games)
    }
    meetings = Counter(
        (game.round, person, opponent)
        for person, games in (games_of if twice else {}).items()
        for game in games
        if game.round and (opponent := game.opponent_of(person))
    )
    # As in a Swiss of double rounds.
    are_matches_usual = are_matches or 2 * sum(games > 1 for games in meetings.values()) > len(
        meetings
    )
    for person, games in twice.items():
        first: dict[int, Pairing] = {}
        for game in games:
            other = first.setdefault(game.round, game) if game.round else game
            is_rematch = other.opponent_of(person) is game.opponent_of(person)
            if other is not game and not (is_rematch and are_matches_usual):
                message = (
                    f"{person.name} also has game {other.index + 1} in this round. Both count."
                )
                yield game.fault("twice_in_round", "error", message)


def missing_boards(pairings: Sequence[Pairing]) -> Iterator[Fault]:
    """Find gaps in each round's numbers: those of its boards or, among teams, of its matches."""
    numbers: defaultdict[int, list[int]] = defaultdict(list)
    last_game: Counter[int] = Counter()
    unnumbered = Counter(each.round for each in pairings if not each.entry and each.black)
    for pairing in pairings:
        if (
            pairing.round
            and pairing.board_numbers
            and (number := pairing.board_numbers[0]) <= MAX_BOARD
        ):
            numbers[pairing.round].append(number)
            if pairing.kind != "bye":
                last_game[pairing.round] = max(last_game[pairing.round], number)
    for round, own in numbers.items():
        # After the last game, pairing programs also number those who have left.
        missing = [number for number in _gaps(own) if number < last_game[round]]
        # More gaps than games mean that the numbers are something else.
        if unnumbered[round] < len(missing) <= len(own):
            yield Fault(
                code="missing_board",
                severity="warning",
                round=round,
                board=str(missing[0]),
                message=f"The numbering skips {spans(missing)}. A game may be missing.",
            )


def _gaps(numbers: Iterable[int]) -> list[int]:
    present = set(numbers)
    return [number for number in range(1, max(present, default=0)) if number not in present]
