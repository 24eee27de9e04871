"""Team events: teams' names, short matches, and who played on which board."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from statistics import fmean

from plymill.events.choices import System
from plymill.events.pairings import Pairing, Person
from plymill.events.report import Fault, Player
from plymill.events.section import Section
from plymill.events.systems.swiss import absence
from plymill.events.teams import numbered_boards, usual_boards
from plymill.model.text import counted, quote

LEAST_LIKENESS = 0.8
# A team with no more reserves than this keeps one order of boards, as at an Olympiad.
MOST_RESERVES_IN_ORDER = 1
#: Of the rounds, for a board prize. An Olympiad asks for 8 games in 11.
LEAST_SHARE_PLAYED = 2 / 3


def mend_team_names(games: Sequence[Pairing]) -> Iterator[Fault]:
    """Put right a name that is close to a commoner one, and can only be that team."""
    seats: Counter[str] = Counter()
    opponents: defaultdict[str, dict[int | None, str]] = defaultdict(dict)
    alike: defaultdict[object, set[str]] = defaultdict(set)
    for game in games:
        white, black = game.named_teams
        if white and black and white != black and not game.is_in_trf:
            for person, team, other in ((game.white, white, black), (game.black, black, white)):
                seats[team] += 1
                opponents[team][game.round] = other
                alike[person].add(team)
                alike[other, game.round].add(team)
    right = {}
    for names in (each for each in alike.values() if len(each) > 1):
        usual, *others = sorted(names, key=lambda name: (-seats[name], name))
        for name in others:
            is_apart = any(opponents[usual].get(r, o) != o for r, o in opponents[name].items())
            if not is_apart and 2 * seats[name] <= seats[usual] and _is_slip(name, usual):
                right[name] = usual
    for game in games if right else ():
        wrong = [name for name in game.named_teams if name in right]
        game.named_teams = (
            right.get(game.named_teams[0] or "", game.named_teams[0]),
            right.get(game.named_teams[1] or "", game.named_teams[1]),
        )
        for person in game.players:
            person.team = right.get(person.team or "", person.team)
        for name in filter(None, wrong):
            message = f"The team {quote(name)} is taken to be {quote(right[name])}."
            yield game.fault("misspelt_team", "warning", message)


def _is_slip(name: str, usual: str) -> bool:
    # A club's teams differ in their last word, a number or a letter.
    ends = {each.rpartition(" ")[2].lower() for each in (name, usual)}
    if len(ends) > 1 and min(map(len, ends)) <= len("III") and " " in name + usual:
        return False
    return SequenceMatcher(None, name.lower(), usual.lower()).ratio() >= LEAST_LIKENESS


def team_faults(section: Section) -> Iterator[Fault]:
    yield from _team_changes(section)
    # A TRF has its own lines for a team's byes and forfeits.
    if section.trf:
        return
    boards = usual_boards(section.matches)
    rounds = sorted({match.round for match in section.matches})
    present: defaultdict[str, list[int]] = defaultdict(list)
    for team, round in section.team_byes:
        present[team].append(round)
    for match in section.matches:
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
    if section.system == System.SWISS:
        for team, own in present.items():
            yield from absence(team, "match", [each for each in rounds if each not in own], rounds)


def _team_changes(section: Section) -> Iterator[Fault]:
    """It is no error, as a club's reserve may play for two of its teams."""
    for person, games in section.entered_of.items():
        for game in games:
            if (team := game.named_teams[game.black is person]) and team != person.team:
                message = (
                    f"The games give the teams {quote(person.team or '')} and {quote(team)}. Each "
                    "scores for the team in its tag, unless White's and Black's are swapped."
                )
                yield game.fault("conflicting_teams", "warning", message, person)
                break


def _boards(section: Section) -> dict[str, int]:
    """Return each player's place in the team's order or, in a larger squad, the usual board."""
    sat: defaultdict[Person, list[int]] = defaultdict(list)
    size = usual_boards(section.matches)
    for match in section.matches:
        for game, number in numbered_boards(match, size).items():
            for person in game.players:
                sat[person].append(number)
    squads: defaultdict[str | None, list[Person]] = defaultdict(list)
    for person in sorted(sat, key=lambda each: fmean(sat[each])):
        squads[person.team].append(person)
    if max(map(len, squads.values()), default=0) <= size + MOST_RESERVES_IN_ORDER:
        return {each.id: at for squad in squads.values() for at, each in enumerate(squad, 1)}
    return {person.id: Counter(boards).most_common(1)[0][0] for person, boards in sat.items()}


def with_boards(section: Section, players: Sequence[Player]) -> Sequence[Player]:
    """Rank each board by performance, and then by games. Without ratings, by the share scored."""
    if not section.matches:
        return players
    boards, least = _boards(section), max(1, LEAST_SHARE_PLAYED * len(section.rounds))
    entitled = [each for each in players if each.id in boards and each.games >= least]
    by_performance = 2 * sum(each.performance is not None for each in entitled) > len(entitled)

    def merit(player: Player) -> tuple[float, int]:
        if by_performance:
            return player.performance or 0, player.games
        scored = sum(each.points for each in player.rounds if each.kind == "played")
        return scored / player.games, player.games

    ranks, ahead = {}, Counter[int]()
    first_with: dict[object, int] = {}
    for player in sorted(entitled, key=merit, reverse=True):
        ahead[board := boards[player.id]] += 1
        ranks[player.id] = first_with.setdefault((board, merit(player)), ahead[board])
    return [
        each.model_copy(update={"board": boards.get(each.id), "board_rank": ranks.get(each.id)})
        for each in players
    ]
