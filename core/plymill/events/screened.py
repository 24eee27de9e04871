"""Screening an event's players as its report knows them, with the organiser's overrides."""

from collections.abc import Mapping

from plymill.events.play import as_ruled, seats
from plymill.events.report import EventReport, Player
from plymill.events.screening.baseline import Baseline
from plymill.events.screening.entrants import Entrant, GamesLeftOut, Seat
from plymill.events.screening.report import Screening
from plymill.events.screening.screen import screen
from plymill.model.record import Record
from plymill.ratings.fide import K_ESTABLISHED

# Chance gives a performance this far above the rating about once in twenty events of nine games.
UNDERRATED_GAP = 200
LEAST_GAMES_FOR_A_GAP = 5


def screen_event(
    report: EventReport, records: Mapping[int, Record], baseline: Baseline | None
) -> Screening:
    """Return the screening. *records* are by their games' indexes."""
    entrants = [
        Entrant(
            key=player.id,
            name=player.name,
            rating=player.rating,
            games=tuple(
                Seat(
                    as_ruled(records[game.index], game).model_copy(update={"index": game.index}),
                    color,
                    round=str(game.round) if game.round else None,
                    opponent=game.black if color else game.white,
                )
                for game, color in seats(player, report.games)
                if game.index in records
            ),
            marks=("likely_underrated",) if _may_be_underrated(player) else (),
        )
        for player in report.players
    ]
    played = [game for game in report.games if game.kind == "played" and not game.is_copy]
    left_out = GamesLeftOut(
        forfeit=sum(game.kind in ("forfeit", "bye", "unfinished") for game in report.games),
        duplicate=sum(game.kind == "void" or game.is_copy for game in report.games),
        failed_analysis=sum(not (game.has_figures and game.index in records) for game in played),
    )
    return screen(
        entrants,
        left_out=left_out,
        time_control=report.time_control,
        checksum=report.checksum,
        baseline=baseline,
    )


def _may_be_underrated(player: Player) -> bool:
    """Say whether K is a junior's or a newcomer's, or the results are far above the rating."""
    if not (player.rating and player.performance):
        return False
    is_ahead = player.performance - player.rating >= UNDERRATED_GAP
    games = player.rated_games or player.games
    return (player.k or 0) > K_ESTABLISHED or (is_ahead and games >= LEAST_GAMES_FOR_A_GAP)
