"""What is missing from the rounds or is in them twice, and pairs who met too seldom or often."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, groupby, pairwise
from math import inf
from typing import TypeVar

from plymill.events.choices import System
from plymill.events.pairings import Pairing, Person, absences
from plymill.events.report import Fault
from plymill.events.teams import Match, usual_boards
from plymill.model.text import counted

# A higher number is a label, not a count of boards.
MAX_BOARD = 2000
# One may be a last round that is only partly here.
LEAST_HALVINGS = 2
# Withdrawals thin a round by less than this share, or by fewer players.
MOST_SHARE_LEAVING = 0.25
LEAST_PLAYERS_MISSING = 4

Side = TypeVar("Side", Person, str)


def round_faults(pairings: Sequence[Pairing], rounds: Sequence[int]) -> Iterator[Fault]:
    unnumbered = [each for each in pairings if not each.round]
    if rounds:
        message = "It has no round. It counts, but no missing round is made up for its players."
        yield from (each.fault("missing_round", "warning", message) for each in unnumbered)
    elif len(unnumbered) > 1:
        message = "No game has a round, so missing games, absences and teams cannot be found."
        yield Fault(code="missing_round", severity="warning", message=message)
    if missing := _gaps(rounds):
        message = f"There are no games of {_numbered('round', missing)}."
        yield Fault(code="missing_round", severity="error", round=missing[0], message=message)


def twice_in_a_round(games_of: dict[Person, list[Pairing]]) -> Iterator[Fault]:
    meetings = Counter(
        (game.round, person, opponent)
        for person, games in games_of.items()
        for game in games
        if game.round and (opponent := game.opponent_of(person))
    )
    # As in a knock-out, or a Swiss of double rounds.
    are_matches_usual = 2 * sum(games > 1 for games in meetings.values()) > len(meetings)
    for person, games in games_of.items():
        first: dict[int, Pairing] = {}
        for game in games:
            other = first.setdefault(game.round, game) if game.round else game
            is_rematch = other.opponent_of(person) is game.opponent_of(person)
            if other is not game and not (is_rematch and are_matches_usual):
                message = (
                    f"{person.name} also has game {other.index + 1} in this round. Both count."
                )
                yield game.fault("twice_in_round", "error", message)


def knock_out(games_of: dict[Person, list[Pairing]]) -> Fault | None:
    """Say so if the field is halved after most of the rounds."""
    sizes = list(_players_by_round(games_of).values())
    halvings = sum(2 * later <= earlier for earlier, later in pairwise(sizes))
    if halvings < LEAST_HALVINGS or 2 * halvings < len(sizes):
        return None
    message = "This looks like a knock-out. The standings are by points, and are not its places."
    return Fault(code="knock_out", severity="warning", message=message)


def partial_round(games_of: dict[Person, list[Pairing]]) -> Fault | None:
    """Say so if the last round is only partly here. It would pass for a mass withdrawal."""
    players = _players_by_round(games_of)
    last = max(players, default=0)
    before = players.get(last - 1, 0)
    missing = before - players.get(last, 0)
    if missing < LEAST_PLAYERS_MISSING or missing <= MOST_SHARE_LEAVING * before:
        return None
    message = (
        f"It has {counted(players[last], 'player')}, and the round before has {before}. If no game "
        "is missing, give the others a zero bye in the overrides."
    )
    return Fault(code="partial_round", severity="error", round=last, message=message)


def _players_by_round(games_of: dict[Person, list[Pairing]]) -> dict[int, int]:
    players = Counter(
        round for games in games_of.values() for round in {game.round for game in games} if round
    )
    return dict(sorted(players.items()))


def missing_boards(pairings: Sequence[Pairing]) -> Iterator[Fault]:
    """Find gaps in each round's numbers: those of its boards or, among teams, of its matches."""
    numbers: defaultdict[int, list[int]] = defaultdict(list)
    last_game: Counter[int] = Counter()
    unnumbered = Counter(each.round for each in pairings if not each.entry and each.black)
    for pairing in pairings:
        number = (pairing.board or "").partition(".")[0]
        if pairing.round and number.isascii() and number.isdigit() and int(number) <= MAX_BOARD:
            numbers[pairing.round].append(int(number))
            if pairing.kind != "bye":
                last_game[pairing.round] = max(last_game[pairing.round], int(number))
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
                message=f"The numbering skips {_spans(missing)}. A game may be missing.",
            )


def team_faults(
    matches: Sequence[Match], byes: Iterable[tuple[str, int]], system: System
) -> Iterator[Fault]:
    boards = usual_boards(matches)
    rounds = sorted({match.round for match in matches})
    present: defaultdict[str, list[int]] = defaultdict(list)
    for team, round in byes:
        present[team].append(round)
    for match in matches:
        for team in match.teams:
            present[team].append(match.round)
        if len(match.boards) != boards:
            first = match.boards[0].board or ""
            yield Fault(
                code="missing_board" if len(match.boards) < boards else "extra_board",
                severity="error",
                round=match.round,
                board=first.rpartition(".")[0] or first or None,
                players=match.teams,
                message=f"The match has {counted(len(match.boards), 'game')}, and most have "
                f"{boards}. Only those that are here score.",
            )
    # In a round robin of an odd number, each team sits out a round.
    if system == System.ROUND_ROBIN:
        return
    for team, own in present.items():
        yield from _absence(team, "match", [round for round in rounds if round not in own], rounds)


def absent_players(games_of: dict[Person, list[Pairing]], rounds: Sequence[int]) -> Iterator[Fault]:
    for person, games in games_of.items():
        yield from _absence(person.name, "entry", absences(games, rounds), rounds)


def _absence(name: str, what: str, missed: list[int], rounds: Sequence[int]) -> Iterator[Fault]:
    if missed:
        has_left = missed == list(rounds[-len(missed) :])
        taken = "a withdrawal" if has_left else "no points. If a bye gave any, add it"
        yield Fault(
            code="withdrawal" if has_left else "absence",
            severity="note" if has_left else "warning",
            round=missed[0],
            players=(name,),
            message=f"No {what} in {_numbered('round', missed)}: taken as {taken}.",
        )


def _gaps(numbers: Iterable[int]) -> list[int]:
    present = set(numbers)
    return [number for number in range(1, max(present, default=0)) if number not in present]


def _numbered(noun: str, numbers: Sequence[int]) -> str:
    return f"{noun}{'s' * (len(numbers) > 1)} {_spans(numbers)}"


def _spans(numbers: Sequence[int]) -> str:
    """Return rising *numbers* in short.

    >>> _spans([1, 4, 5, 6])
    '1, 4 to 6'
    """
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)


def unmet_players(games_of: dict[Person, list[Pairing]]) -> Iterator[Fault]:
    met = Counter({pair: len(games) for pair, games in _meetings(games_of).items()})
    return _unmet(met, {person: person.name for person in games_of})


def unmet_teams(matches: Sequence[Match]) -> Iterator[Fault]:
    met = Counter(frozenset(match.teams) for match in matches)
    return _unmet(met, {team: team for match in matches for team in match.teams})


def _unmet(met: Counter[frozenset[Side]], names: Mapping[Side, str]) -> Iterator[Fault]:
    """In a round robin, find the pairs that met less often than most."""
    # A field that is only said to be a round robin would give a fault for nearly every pair.
    if 2 * len(met) < len(names) * (len(names) - 1) / 2 or not met:
        return
    usual = Counter(met.values()).most_common(1)[0][0]
    for pair in combinations(names, 2):
        if (times := met[frozenset(pair)]) < usual:
            yield Fault(
                code="missing_game",
                severity="error",
                players=tuple(names[side] for side in pair),
                message=f"They have {counted(times, 'meeting')}, and most pairs have {usual}.",
            )


def rematches(games_of: dict[Person, list[Pairing]]) -> Iterator[Fault]:
    """Find a play-off, or a pairing made twice. A new cycle has most of the field meet again."""
    at_meeting: defaultdict[int, list[Pairing]] = defaultdict(list)
    for games in _meetings(games_of).values():
        # A Swiss may pair two players again after a forfeit.
        played = [game for game in games if game.kind != "forfeit"]
        earlier = {round: count for count, round in enumerate(Counter(g.round for g in played))}
        for game in played:
            at_meeting[earlier[game.round]].append(game)
    for count, games in at_meeting.items():
        if count and 2 * len({each for game in games for each in game.players}) <= len(games_of):
            message = (
                "They meet more often than most pairs, and it counts. In the overrides, make a "
                "play-off void, or give the result to confirm it."
            )
            yield from (g.fault("rematch", "error", message) for g in games if not g.overridden)


def _meetings(games_of: dict[Person, list[Pairing]]) -> dict[frozenset[Person], list[Pairing]]:
    """Return each pair's games, the earliest first."""
    meetings = defaultdict(list)
    for person, games in games_of.items():
        for game in games:
            if game.white is person and game.black:
                meetings[frozenset(game.players)].append(game)
    return {pair: sorted(own, key=_when) for pair, own in meetings.items()}


def _when(game: Pairing) -> tuple[str, float]:
    """Dates lead, as a play-off may number its own rounds."""
    return (game.entry and game.entry.date) or "unknown", game.round or inf
