"""From players' and teams' rounds, as a report has them, to what tie-breaks are made from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from plymill.events.pairings import OPEN
from plymill.events.report import Bye, Outing, Ranking, TeamRound
from plymill.events.tiebreaks.field import Competitor, Field, Result
from plymill.events.tiebreaks.order import Scores
from plymill.reading.trf.types import Code, OddPoints

BYE_CODES: dict[Bye, Code] = {"pairing": "U", "full": "F", "half": "H", "zero": "Z"}


class Entrant(NamedTuple):
    rounds: Sequence[Outing]
    start_number: int | None
    rating: int | None


def player_scores(players: Mapping[str, Entrant], ranking: Ranking) -> Scores:
    scoring = ranking.scoring
    # In a team event, a TRF's odd points are the teams'.
    odd = () if ranking.boards else ranking.odd_points

    def result(outing: Outing, number: int | None) -> Result:
        points = (
            0
            if outing.kind in OPEN
            else scoring.of(outing.points, is_played=outing.kind == "played")
        )
        if outing.bye == "pairing" and scoring.pairing_bye is not None and not ranking.boards:
            points = scoring.pairing_bye
        if odd and (stated := _odd_points(odd, outing, number)):
            points = stated.points
        opponent = outing.opponent_id if outing.opponent_id in players else None
        is_black = outing.color == "black"
        return Result(
            outing.round, opponent, outing.kind, points, outing.points, is_black, outing.bye
        )

    competitors = {
        key: Competitor(
            [result(each, number) for each in rounds if each.counts and each.kind != "void"],
            number,
            rating,
            sum(each.points for each in _bonuses(odd, number)),
        )
        for key, (rounds, number, rating) in players.items()
    }
    field = _field(competitors, ranking)
    if ranking.boards:
        field = replace(field, is_swiss=False, is_round_robin=False)
    return Scores(field, field, field)


def with_odd_points(rounds: Iterable[TeamRound], number: int, ranking: Ranking) -> list[TeamRound]:
    def restated(match: TeamRound) -> TeamRound:
        if not (stated := _odd_points(ranking.odd_points, match, number)):
            return match
        points = match.match_points if stated.match_points is None else stated.match_points
        return match.model_copy(update={"match_points": points, "game_points": stated.points})

    return list(map(restated, rounds))


def team_scores(
    teams: Mapping[str, tuple[Sequence[TeamRound], int | None]], ranking: Ranking
) -> Scores:
    """*teams* has each one's rounds and start number."""

    def competitors(score: str, bonus: str) -> dict[str, Competitor]:
        return {
            name: Competitor(
                [_match(each, getattr(each, score)) for each in rounds],
                number,
                bonus=sum(
                    getattr(each, bonus) or 0 for each in _bonuses(ranking.odd_points, number)
                ),
            )
            for name, (rounds, number) in teams.items()
        }

    game = ranking.scoring
    on_all_boards = {name: ranking.boards * getattr(game, name) for name in ("win", "draw", "loss")}
    matches = _field(competitors("match_points", "match_points"), ranking)
    matches = replace(matches, scoring=ranking.match_scoring)
    games = _field(competitors("game_points", "points"), ranking)
    games = replace(games, scoring=replace(game, **on_all_boards))
    return Scores(games if ranking.is_by_game_points else matches, matches, games)


def _match(own: TeamRound, points: float) -> Result:
    is_black = own.color == "black"
    return Result(
        own.round, own.opponent, own.kind, points, own.points, is_black, own.bye, own.boards
    )


def _field(competitors: Mapping[str, Competitor], ranking: Ranking) -> Field:
    return Field(
        competitors,
        ranking.scoring,
        ranking.edition,
        ranking.rounds,
        ranking.final_round,
        is_swiss=not ranking.is_round_robin,
        is_round_robin=ranking.is_round_robin,
    )


def _bonuses(odd: Sequence[OddPoints], number: int | None) -> list[OddPoints]:
    return [each for each in odd if each.result is None and number in each.numbers]


def _odd_points(
    odd: Sequence[OddPoints], own: Outing | TeamRound, number: int | None
) -> OddPoints | None:
    """Return the line of a TRF that gives this result other points, the most particular one."""
    signs = {"played": "LDW", "forfeit": "-=+"}.get(own.kind, "***")
    code = BYE_CODES[own.bye] if own.bye else signs[int(2 * own.points)]
    fitting = (
        each
        for each in odd
        if each.result == code
        and each.round in (None, own.round)
        and (not each.numbers or number in each.numbers)
    )
    return max(fitting, key=lambda each: (bool(each.numbers), bool(each.round)), default=None)
