"""The rating that each player's moves suggest, over the whole event."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import chess

from plymill.events.play import as_ruled, seats
from plymill.events.report import EventReport, Player
from plymill.model.record import RatingEstimate, Record
from plymill.players.estimates import Totals, add_game

Estimates = Mapping[str, RatingEstimate | None]


def estimates_of(
    report: EventReport, players: Iterable[Player], records: Iterable[tuple[int, Record]]
) -> Estimates:
    """Return the estimates of *players* by id. *records* come with their games' indexes."""
    totals: dict[str, Totals] = {}
    wanted: defaultdict[int, dict[chess.Color, Totals]] = defaultdict(dict)
    for player in players:
        totals[player.id] = Totals()
        for game, color in seats(player, report.games):
            wanted[game.index][color] = totals[player.id]
    if not wanted:
        return dict.fromkeys(totals)
    for index, record in records:
        add_game(as_ruled(record, report.games[index]), wanted.get(index, {}))
    return {player: own.estimated_rating for player, own in totals.items()}


def with_estimates(report: EventReport, estimates: Estimates) -> EventReport:
    players = (
        player.model_copy(update={"estimated_rating": estimates.get(player.id)})
        for player in report.players
    )
    return report.model_copy(update={"players": tuple(players)})
