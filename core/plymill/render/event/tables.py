"""Which tables a report has, and what stands above and below them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from plymill.events.assumptions import system_in_words
from plymill.events.choices import TableName
from plymill.events.report import Change, EventReport, Player
from plymill.model.text import counted
from plymill.render.event import awards, games, standings
from plymill.render.table import Field, Medium, Table

#: The tables that wait for the engine.
OF_PLAY = (TableName.PLAY, TableName.BEST_GAMES, TableName.BRILLIANT_MOVES)
SHALLOW_SEARCH = "The search is very shallow: its figures are rough, and no rating is estimated."

_TABLES: dict[TableName, Callable[[EventReport], Table]] = {
    TableName.FAULTS: games.faults,
    TableName.TEAMS: standings.teams,
    TableName.STANDINGS: standings.standings,
    TableName.CROSSTABLE: standings.crosstable,
    TableName.RATINGS: standings.ratings,
    TableName.NORMS: awards.norms,
    TableName.PRIZES: awards.prizes,
    TableName.PLAY: standings.play,
    TableName.BEST_GAMES: games.best_games,
    TableName.BRILLIANT_MOVES: games.brilliant_moves,
    TableName.RATED_GAMES: games.rated_games,
    TableName.GAMES: games.games,
    TableName.ASSUMPTIONS: games.assumptions,
}


def table_of(report: EventReport, name: TableName, medium: Medium = "page") -> Table:
    return replace(_TABLES[name](report), name=name).for_medium(medium)


def player_table(report: EventReport, player: Player) -> Table:
    """Return one player's rounds, for a page."""
    return replace(games.rated_games(report, [player]), name=TableName.RATED_GAMES).for_medium(
        "page"
    )


def changes_table(changes: Sequence[Change]) -> Table:
    fields: list[Field[Change]] = [
        Field("name", "Of", lambda change: change.name, "name"),
        Field("what", "What", lambda change: change.what.replace("_", " "), "text"),
        Field("before", "Before", lambda change: change.before, "name"),
        Field("after", "After", lambda change: change.after, "name"),
    ]
    table = Table.of("What has changed", changes, fields, if_empty="Nothing.")
    return replace(table, name="changes").for_medium("page")


def usual_tables(report: EventReport, medium: Medium) -> list[TableName]:
    """Return the tables that apply to this event, less the long lists unless it is for CSV."""
    by_round = medium != "terminal" and standings.has_round_columns(report)
    is_shown = {
        TableName.TEAMS: bool(report.teams),
        TableName.NORMS: bool(report.norms),
        TableName.PRIZES: bool(report.prizes),
        TableName.CROSSTABLE: standings.has_grid(report) or by_round or medium == "csv",
        **dict.fromkeys(OF_PLAY, bool(report.search and report.search.done)),
        TableName.RATED_GAMES: medium == "csv" or (medium == "page" and not by_round),
        TableName.GAMES: medium == "csv",
    }
    return [name for name in TableName if is_shown.get(name, True)]


def facts(report: EventReport) -> list[str]:
    """Return what goes under the event's name."""
    days = dict.fromkeys(map(_day, filter(None, (report.first_date, report.last_date))))
    system = system_in_words(report.system, has_teams=bool(report.teams))
    parts = [
        report.site,
        " to ".join(days),
        f"{system[0].upper()}{system[1:]} ({report.time_control})",
        counted(len(report.rounds), "round") if report.rounds else None,
        counted(len(report.teams), "team") if report.teams else None,
        counted(len(report.players), "player"),
        f"{counted(sum(game.kind == 'played' for game in report.games), 'game')} played",
    ]
    return list(filter(None, parts))


def cautions(report: EventReport) -> list[str]:
    """Return what a reader must know before trusting the tables."""
    said = []
    if errors := sum(fault.severity == "error" for fault in report.faults):
        said.append(f"The standings are provisional: the data has {counted(errors, 'error')}.")
    if report.search and report.search.pending:
        said.append(
            f"The engine has done {report.search.done:,} of {counted(report.search.games, 'game')}."
            " Standings and ratings do not wait for it."
        )
    if report.search and report.search.is_shallow:
        said.append(SHALLOW_SEARCH)
    return said


def override_notice(report: EventReport, game_id: str) -> str | None:
    """Say how overrides have changed a game, whose own record stays as it was filed."""
    game = next((each for each in report.games if each.id == game_id), None)
    if game is None:
        return None
    said = []
    for player in report.players:
        if player.id in (game.white_id, game.black_id):
            side = "White" if player.id == game.white_id else "Black"
            if "name" in player.overridden:
                said.append(f"{side} is {player.name}")
            if "rating" in player.overridden:
                said.append(f"{side}'s rating is {player.rating or 'none'}")
    if game.overridden:
        result = (
            f"the result is {games.result_of(game).text}{' by forfeit' * (game.kind == 'forfeit')}"
        )
        said.append("the game is void" if game.kind == "void" else result)
    return f"By override, {'; '.join(said)}. This page shows the game as filed." if said else None


def provenance(report: EventReport) -> str:
    search = report.search
    engine = ""
    if search and search.engine:
        engine = f" Searched by {search.engine}, preset {search.preset}, model {search.model}."
    return f"Made by plymill from games with the checksum {report.checksum}.{engine}"


def _day(text: str) -> str:
    try:
        day = date(*map(int, text.split(".")))
    except ValueError:
        return text
    return f"{day.day} {day:%B %Y}"
