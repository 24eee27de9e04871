"""Teams' matches, byes and scores. In an open, a Team tag only names a federation."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from statistics import fmean

from plymill.events.pairings import OPEN, Pairing
from plymill.events.report import Bye, Kind, Ranking, TeamRound
from plymill.reading.trf.types import Trf

# Of the games, so that a few wrong tags do not undo a team event.
LEAST_SHARE_IN_MATCHES = 0.8
LEAST_BOARDS = 2

#: For a team and a round.
Byes = dict[tuple[str, int], Bye]

BYES_BY_CODE: dict[str, Bye] = {"U": "pairing", "F": "full", "H": "half", "Z": "zero"}
_SHARES: dict[Bye, float] = {"full": 1, "half": 0.5, "zero": 0}


@dataclass(frozen=True, slots=True)
class Match:
    round: int
    teams: tuple[str, str]
    boards: list[Pairing]
    #: Whether each team won, where a TRF says that the whole match was forfeited.
    forfeit: tuple[bool, bool] | None = None


def matches_of(pairings: Sequence[Pairing], trf: Trf | None = None) -> list[Match]:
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
    if not matches or in_matches < LEAST_SHARE_IN_MATCHES * len(games):
        return []
    for match in _forfeited(trf) if trf else ():
        key = (match.round, frozenset(match.teams))
        match.boards.extend(matches[key].boards if key in matches else ())
        if all(each.kind == "forfeit" and not each.overridden for each in match.boards):
            matches[key] = match
    # A board that the other team left empty is entered as a bye.
    of_team = {(team, match.round): match for match in matches.values() for team in match.teams}
    for place, byes in _byes_by_team(pairings).items():
        if found := of_team.get(place):
            found.boards.extend(each for each in byes if each.bye != "zero")
    return list(matches.values())


def _forfeited(trf: Trf) -> Iterator[Match]:
    names = {team.number: team.name for team in trf.teams}
    for each in trf.forfeited_matches:
        first, second = map(names.get, each.teams)
        if first and second and first != second and 0 < each.round <= trf.paired_rounds:
            yield Match(each.round, (first, second), [], each.won)


def team_byes(
    pairings: Sequence[Pairing],
    matches: Sequence[Match],
    trf: Trf | None,
    ruled: Mapping[tuple[str, int], float],
    *,
    is_swiss: bool,
) -> Byes:
    """Return the teams' byes. Those *ruled* by overrides, as shares of a win, come first."""
    if not matches:
        return {}
    busy = {(team, match.round) for match in matches for team in match.teams}
    teams = {team for team, _ in busy} | {team.name for team in (trf.teams if trf else ())}
    byes = {
        place: _as_bye(fmean(bye.points_of(bye.players[0]) for bye in own))
        for place, own in _byes_by_team(pairings).items()
        if any(bye.bye != "zero" for bye in own)
    }
    byes |= _stated_byes(trf) if trf else {}
    byes |= {place: _as_bye(share) for place, share in ruled.items()}
    byes = {place: bye for place, bye in byes.items() if place[0] in teams and place not in busy}
    # TRF26, which alone gives the teams' scores, names every bye.
    is_trf26 = trf and any(team.match_points is not None for team in trf.teams)
    if is_swiss and not is_trf26 and "pairing" not in byes.values():
        byes |= dict.fromkeys(_left_over(busy, byes), "pairing")
    return byes


def _as_bye(share: float) -> Bye:
    return "full" if share > 0.5 else "half" if share == 0.5 else "zero"


def _stated_byes(trf: Trf) -> Byes:
    names = {team.number: team.name for team in trf.teams}
    team_of = {player.number: player.team or "" for player in trf.players}
    left_over = (each for each in trf.pairings if each.white_result == "U" and not each.black)
    byes: Byes = {(team_of[each.white], each.round): "pairing" for each in left_over}
    stated = (each for each in trf.team_byes if each.round <= trf.paired_rounds)
    return byes | {
        (names.get(each.team, ""), each.round): BYES_BY_CODE[each.result] for each in stated
    }


def _left_over(busy: set[tuple[str, int]], byes: Byes) -> Iterator[tuple[str, int]]:
    """Yield the one team that a round lacks. Neither PGN nor TRF16 has a team's bye."""
    rounds = sorted({round for _, round in busy})
    candidates = defaultdict(list)
    for team in {team for team, _ in busy}:
        missed = [each for each in rounds if (team, each) not in busy and (team, each) not in byes]
        # A team has this bye only once, and misses rounds in a row by coming late or leaving.
        single = [each for each in missed if not {each - 1, each + 1} & set(missed)]
        if single:
            candidates[single[0]].append(team)
    return ((teams[0], round) for round, teams in candidates.items() if len(teams) == 1)


def _byes_by_team(pairings: Sequence[Pairing]) -> dict[tuple[str, int], list[Pairing]]:
    byes = defaultdict(list)
    for bye in (each for each in pairings if each.kind == "bye"):
        if bye.round and (team := bye.teams[0 if bye.white else 1]):
            byes[team, bye.round].append(bye)
    return byes


def usual_boards(matches: Sequence[Match]) -> int:
    sizes = Counter(len(match.boards) for match in matches if not match.forfeit)
    return sizes.most_common(1)[0][0] if sizes else LEAST_BOARDS


def board_numbers(written: Sequence[str | None], most: int) -> list[int]:
    """Return the boards of a match's games, though a PGN may number them through the hall.

    >>> board_numbers(["3.4", None, "3.1"], 4), board_numbers(["12", "9"], 4)
    ([4, 2, 1], [2, 1])
    """
    texts = [(each or "").rpartition(".")[2] for each in written]
    numbers = {at: int(text) for at, text in enumerate(texts) if text.isdecimal()}
    distinct = set(numbers.values())
    if distinct == set(range(1, len(written) + 1)):
        return list(numbers.values())
    if len(distinct) < len(numbers) or not all(0 < each <= most for each in distinct):
        numbers = {
            at: board for board, at in enumerate(sorted(numbers, key=numbers.__getitem__), 1)
        }
    free = (board for board in count(1) if board not in numbers.values())
    return [numbers.get(at) or next(free) for at in range(len(written))]


def numbered_boards(match: Match, most: int) -> dict[Pairing, int]:
    numbers = board_numbers([each.board for each in match.boards], most)
    return dict(zip(match.boards, numbers, strict=True))


def team_rounds(
    matches: Sequence[Match], byes: Byes, ranking: Ranking
) -> dict[str, list[TeamRound]]:
    rounds = defaultdict(list)
    for match in matches:
        for team, own in zip(match.teams, _scored(match, ranking), strict=True):
            rounds[team].append(own)
    for (team, round), bye in byes.items():
        rounds[team].append(_bye(round, bye, ranking))
    return {team: sorted(own, key=lambda each: each.round) for team, own in rounds.items()}


def _scored(match: Match, ranking: Ranking) -> Iterator[TeamRound]:
    """Yield the match for each of its teams."""
    scoring, numbers = ranking.scoring, numbered_boards(match, ranking.boards)
    boards = {team: [0.0] * max(ranking.boards, len(numbers)) for team in match.teams}
    for game, number in numbers.items():
        for person, team, share in zip(
            (game.white, game.black), game.teams, game.points, strict=True
        ):
            if person and team and game.kind not in OPEN:
                boards[team][number - 1] = scoring.of(share, is_played=game.kind == "played")
    if match.forfeit and not match.boards:
        for team, won in zip(match.teams, match.forfeit, strict=True):
            boards[team] = [scoring.of(won, is_played=False)] * ranking.boards
    kinds = [each.kind for each in match.boards]
    kind: Kind = "played" if {"played", *OPEN} & set(kinds) else "forfeit"
    ours, theirs = (sum(boards[team]) for team in match.teams)
    if (still_open := [each for each in kinds if each in OPEN]) and (
        abs(ours - theirs) <= len(still_open) * scoring.win
    ):
        kind = still_open[0]
    first = min(numbers, key=numbers.__getitem__, default=None)
    sides = zip(match.teams, match.teams[::-1], (ours - theirs, theirs - ours), strict=True)
    for side, (team, other, lead) in enumerate(sides):
        share = 1 if lead > 0 else 0.5 if lead == 0 and ours else 0
        share = match.forfeit[side] if match.forfeit else share
        is_white = first.teams[0] == team if first and first.black and first.white else side == 0
        points = ranking.match_scoring.of(share, is_played=kind == "played")
        yield TeamRound(
            round=match.round,
            opponent=other,
            kind=kind,
            color="white" if is_white else "black",
            points=0 if kind in OPEN else share,
            match_points=0 if kind in OPEN else points,
            game_points=sum(boards[team]),
            boards=tuple(boards[team]),
        )


def _bye(round: int, bye: Bye, ranking: Ranking) -> TeamRound:
    share = _SHARES.get(bye, 0.5)
    on_a_board = ranking.scoring.of(share, is_played=False)
    match_points = ranking.match_scoring.of(share, is_played=False)
    game_points = on_a_board * ranking.boards
    if bye == "pairing":
        stated = (ranking.match_scoring.pairing_bye, ranking.bye_game_points)
        match_points = match_points if stated[0] is None else stated[0]
        game_points = game_points if stated[1] is None else stated[1]
        # For the tie-breaks by boards (C.07 12), whatever game points it gives.
        on_a_board = ranking.scoring.win
    return TeamRound(
        round=round,
        opponent=None,
        kind="bye",
        bye=bye,
        points=share,
        match_points=match_points,
        game_points=game_points,
        boards=(on_a_board,) * ranking.boards,
    )
