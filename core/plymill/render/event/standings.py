"""The standings of players and of teams, and the best on each board."""

from collections.abc import Sequence
from functools import partial

from plymill.events.report import EventReport, Player, Team
from plymill.events.systems.knock_out import THIRD_PLACE
from plymill.events.tiebreaks.codes import Tiebreak, order_in_words
from plymill.model.points import GAME_POINTS
from plymill.render.event.columns import (
    FIDE_ID,
    NAME,
    NO_TEAMS,
    PERFORMANCE,
    POINTS,
    RANK,
    RATING,
    change_decimals,
    own_field,
)
from plymill.render.table import (
    CSV_ONLY,
    WIDE,
    Cell,
    Field,
    Table,
    decimal,
    signed,
)

BOARD_PLACES = 3


def _tiebreak(name: str) -> Field[Player | Team]:
    tiebreak = Tiebreak.of(name)
    return Field(
        name.replace("-", "_"),
        tiebreak.code,
        lambda each: decimal(
            each.tiebreaks.get(name), tiebreak.decimals, "tiebreaks" in each.overridden
        ),
    )


def _ordered_by(first: str, tiebreaks: Sequence[str]) -> str:
    return f"Ordered by {first}{f', then {order_in_words(tiebreaks)}' if tiebreaks else ''}."


def _reached(report: EventReport) -> list[Field[Player | Team]]:
    """Return the column that tells how far each has come in a knock-out."""
    last = {key: match for match in report.bracket for key in match.ids}

    def cell(entrant: Player | Team) -> str | None:
        key = entrant.id if isinstance(entrant, Player) else entrant.name
        if not (match := last.get(key)):
            return None
        has_won = match.winner is not None and match.ids[match.winner] == key
        if match.name == THIRD_PLACE:
            return match.name if has_won else "Semi-final"
        return "Winner" if has_won and match.name == "Final" else match.name

    return [Field("reached", "Reached", cell, "text")] if report.bracket else []


def standings(report: EventReport) -> Table:
    def origin(player: Player) -> str | None:
        return player.team or (None if report.teams else player.federation)

    fields: list[Field[Player]] = [
        RANK,
        own_field("title", "", style="text", media=WIDE),
        NAME,
        FIDE_ID,
        Field("team", "Team" if report.teams else "From", origin, "name", WIDE),
        RATING,
        *(() if report.teams else _reached(report)),
        own_field("games", "Games", media=WIDE),
        POINTS,
        *map(_tiebreak, report.tiebreaks),
        PERFORMANCE,
        own_field("rating_change", "Change", partial(signed, decimals=change_decimals(report))),
        own_field("start_number", "", media=CSV_ONLY),
    ]
    scoring = "" if report.ranking.scoring == GAME_POINTS else f" ({report.ranking.scoring})"
    notes = [_ordered_by(f"points{scoring}", report.tiebreaks)]
    if report.bracket and not report.teams:
        notes = ["Ordered by the stage reached. The points are those of all games."]
    if has_play_off(report):
        notes.append("A play-off goes before the tie-breaks.")
    if not all(player.is_ranked for player in report.players):
        notes.append("A player without a rank withdrew before playing half the games.")
    return Table.of("Standings", report.players, fields, notes, "No game names its players.")


def has_play_off(report: EventReport) -> bool:
    own = {each.game for player in report.players for each in player.rounds if not each.counts}
    return any(fault.code == "play_off" and fault.game in own for fault in report.faults)


def teams(report: EventReport) -> Table:
    by_games = report.ranking.is_by_game_points
    match_points = own_field("match_points", "MP", style="number" if by_games else "main")
    game_points = own_field(
        "game_points", "GP", partial(decimal, decimals=1), "main" if by_games else "number"
    )
    scores = {"match-points": match_points, "game-points": game_points}
    # Each score stands once, where it first decides.
    deciding = (scores.get(name) or _tiebreak(name) for name in report.team_tiebreaks)
    figures = dict.fromkeys(
        [game_points if by_games else match_points, *deciding, *scores.values()]
    )
    fields: list[Field[Team]] = [
        RANK,
        own_field("name", "Team", style="name"),
        *_reached(report),
        *(own_field(key, key.capitalize()) for key in ("matches", "won", "drawn", "lost")),
        *figures,
    ]
    first = "game points (GP)" if by_games else "match points (MP)"
    note = _ordered_by("the stage reached" if report.bracket else first, report.team_tiebreaks)
    return Table.of("Team standings", report.teams, fields, [note], NO_TEAMS)


def board_prizes(report: EventReport) -> Table:
    def scored(player: Player) -> Cell:
        return decimal(sum(each.points for each in player.rounds if each.kind == "played"), 1)

    fields: list[Field[Player]] = [
        own_field("board", "Board"),
        own_field("board_rank", "Place"),
        own_field("title", "", style="text", media=WIDE),
        NAME,
        own_field("team", "Team", style="name"),
        RATING,
        own_field("games", "Games"),
        Field("points", "Points", scored),
        own_field("performance", "Perf.", style="main"),
    ]
    best = [each for each in report.players if 0 < (each.board_rank or 0) <= BOARD_PLACES]
    best.sort(key=lambda each: (each.board, each.board_rank))
    note = (
        "Among those who played two thirds of the rounds, by performance or, where most have "
        "none, by the share of points. Only games at the board count."
    )
    return Table.of("Best on each board", best, fields, [note], "Nobody has the games for one.")
