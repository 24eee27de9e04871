"""Team standings, where teams met in matches. In an open, a Team tag only names a federation."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from plymill.events.choices import Tiebreak
from plymill.events.pairings import Pairing
from plymill.events.report import Team
from plymill.events.tiebreaks import ranks, split

# Of the games, so that a few wrong tags do not undo a team event.
LEAST_SHARE_IN_MATCHES = 0.8
LEAST_BOARDS = 2
MATCH_WIN, MATCH_DRAW = 2, 1


@dataclass(frozen=True, slots=True)
class Match:
    round: int
    teams: tuple[str, str]
    boards: list[Pairing]

    def points_of(self, team: str) -> float:
        seats = (seat for each in self.boards for seat in zip(each.teams, each.points, strict=True))
        return sum(points for whose, points in seats if whose == team)


@dataclass(frozen=True, slots=True)
class _Round:
    #: None for a bye.
    opponent: str | None
    scored: float
    conceded: float

    @property
    def match_points(self) -> int:
        if self.scored > self.conceded:
            return MATCH_WIN
        return MATCH_DRAW if self.scored == self.conceded != 0 else 0


def matches_of(pairings: Sequence[Pairing]) -> list[Match]:
    """Return the matches of a team event, and none for any other."""
    games = [each for each in pairings if each.white and each.black and each.kind != "void"]
    matches: dict[tuple[int, frozenset[str]], Match] = {}
    for game in games:
        white, black = game.teams
        if game.round and white and black and white != black:
            key = (game.round, frozenset((white, black)))
            matches.setdefault(key, Match(game.round, (white, black), [])).boards.append(game)
    opponents = Counter((match.round, team) for match in matches.values() for team in match.teams)
    in_matches = sum(
        len(match.boards)
        for match in matches.values()
        # Two players' games in one round, as in a knock-out, are all on one board.
        if len({frozenset(each.players) for each in match.boards}) >= LEAST_BOARDS
        and all(opponents[match.round, team] == 1 for team in match.teams)
    )
    if in_matches < LEAST_SHARE_IN_MATCHES * len(games):
        return []
    # A board that the other team left empty is entered as a bye.
    of_team = {(team, match.round): match for match in matches.values() for team in match.teams}
    for place, byes in _byes_by_team(pairings).items():
        if match := of_team.get(place):
            match.boards.extend(byes)
    return list(matches.values())


def entered_byes(
    pairings: Sequence[Pairing], matches: Sequence[Match]
) -> dict[tuple[str, int], float]:
    """Return the share of a match's points for each team whose players all had a bye."""
    in_matches = {(team, match.round) for match in matches for team in match.teams}
    teams = {team for team, _ in in_matches}
    return {
        (team, round): fmean(bye.points_of(bye.players[0]) for bye in byes)
        for (team, round), byes in _byes_by_team(pairings).items()
        if team in teams and (team, round) not in in_matches
    }


def _byes_by_team(pairings: Sequence[Pairing]) -> dict[tuple[str, int], list[Pairing]]:
    byes = defaultdict(list)
    for bye in (each for each in pairings if each.kind == "bye"):
        if bye.round and (team := bye.teams[0 if bye.white else 1]):
            byes[team, bye.round].append(bye)
    return byes


def usual_boards(matches: Sequence[Match]) -> int:
    return Counter(len(match.boards) for match in matches).most_common(1)[0][0]


def team_standings(
    matches: Sequence[Match], byes: Mapping[tuple[str, int], float], order: Sequence[Tiebreak]
) -> list[Team]:
    if not matches:
        return []
    played: defaultdict[str, list[_Round]] = defaultdict(list)
    for match in matches:
        for team, other in (match.teams, match.teams[::-1]):
            played[team].append(_Round(other, match.points_of(team), match.points_of(other)))
    boards, rounds = usual_boards(matches), len({match.round for match in matches})
    for (team, _), share in byes.items():
        played[team].append(_Round(None, share * boards, (1 - share) * boards))
    points = {team: sum(each.match_points for each in own) for team, own in played.items()}
    values = {
        team: {
            Tiebreak.GAME_POINTS: sum(each.scored for each in own),
            Tiebreak.OLYMPIAD: _olympiad(own, points, rounds),
        }
        for team, own in played.items()
    }
    groups = split(sorted(played), lambda team: (points[team], *(values[team][by] for by in order)))
    standings = []
    for team, rank in ranks(list(groups)):
        outcomes = Counter(each.match_points for each in played[team] if each.opponent)
        standings.append(
            Team(
                name=team,
                rank=rank,
                matches=outcomes.total(),
                won=outcomes[MATCH_WIN],
                drawn=outcomes[MATCH_DRAW],
                lost=outcomes[0],
                match_points=points[team],
                game_points=values[team][Tiebreak.GAME_POINTS],
                tiebreaks={tiebreak: values[team][tiebreak] for tiebreak in order},
            )
        )
    return standings


def _olympiad(own: list[_Round], points: Mapping[str, int], rounds: int) -> float:
    """Return the Olympiad's Sonneborn-Berger, less the weakest opponent or an unplayed round."""
    terms = sorted((points[each.opponent], each.scored) for each in own if each.opponent)
    if len(terms) >= rounds:
        del terms[0]
    return sum(theirs * scored for theirs, scored in terms)
