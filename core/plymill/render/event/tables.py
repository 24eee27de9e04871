"""Which tables a report has, and what stands above and below them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from plymill.events.assumptions import system_in_words
from plymill.events.choices import TableName
from plymill.events.report import Change, EventReport, Player
from plymill.events.section import day_of
from plymill.model.text import counted
from plymill.render.event import awards, bracket, crosstables, figures, games, standings, terms
from plymill.render.table import Column, Field, Medium, Table

#: The tables that wait for the engine.
OF_PLAY = (TableName.PLAY, TableName.BEST_GAMES, TableName.BRILLIANT_MOVES)
SHALLOW_SEARCH = "The search is very shallow: its figures are rough, and no rating is estimated."

_Maker = Callable[[EventReport], Table]
_OF_A_SECTION: dict[TableName, _Maker] = {
    TableName.BRACKET: bracket.bracket,
    TableName.TEAMS: standings.teams,
    TableName.TEAM_CROSSTABLE: crosstables.team_crosstable,
    TableName.BOARD_PRIZES: standings.board_prizes,
    TableName.STANDINGS: standings.standings,
    TableName.CROSSTABLE: crosstables.crosstable,
    TableName.TIEBREAK_TERMS: terms.terms_in_lines,
    TableName.RATINGS: figures.ratings,
    TableName.NORMS: awards.norms,
    TableName.PRIZES: awards.prizes,
    TableName.PLAY: figures.play,
    TableName.RATED_GAMES: games.rated_games,
}
_OF_THE_EVENT: dict[TableName, _Maker] = {
    TableName.FAULTS: games.faults,
    TableName.BEST_GAMES: games.best_games,
    TableName.BRILLIANT_MOVES: games.brilliant_moves,
    TableName.GAMES: games.games,
    TableName.ASSUMPTIONS: games.assumptions,
}


def tables_of(report: EventReport, name: TableName, medium: Medium = "page") -> list[Table]:
    """Return the table or, in an event of sections, one for each section that it applies to."""
    if name in _OF_THE_EVENT or not report.sections:
        return [_table(report, name, medium).for_medium(medium)]
    tables = [
        replace(table, title=f"{section}: {table.title}", number=number).for_medium(medium)
        for number, (section, table) in enumerate(_by_section(report, name, medium), 1)
    ]
    return [each for each in tables if each.rows] or tables[:1]


def table_of(report: EventReport, name: TableName, medium: Medium = "page") -> Table:
    """Return one table. The rows of several sections follow each other, each with its name."""
    if name in _OF_THE_EVENT or not report.sections:
        return _table(report, name, medium).for_medium(medium)
    parts = list(_by_section(report, name, medium))
    parts = [(section, table) for section, table in parts if table.rows] or parts[:1]
    widest_first = sorted((table.columns for _, table in parts), key=len, reverse=True)
    columns = {column.key: column for own in widest_first for column in own}
    rows = [
        [
            section,
            *map(dict(zip((each.key for each in table.columns), row, strict=True)).get, columns),
        ]
        for section, table in parts
        for row in table.rows
    ]
    return replace(
        parts[0][1],
        columns=[Column("Section", style="name", key="section"), *columns.values()],
        rows=rows,
        notes=list(dict.fromkeys(note for _, table in parts for note in table.notes)),
        drawing="".join(table.drawing for _, table in parts),
    ).for_medium(medium)


def _by_section(
    report: EventReport, name: TableName, medium: Medium
) -> Iterator[tuple[str, Table]]:
    for section in report.sections:
        yield section.name, _table(report.of_section(section.name), name, medium)


def _table(report: EventReport, name: TableName, medium: Medium) -> Table:
    is_by_term = name == TableName.TIEBREAK_TERMS and medium == "csv"
    make = terms.terms_in_rows if is_by_term else (_OF_A_SECTION | _OF_THE_EVENT)[name]
    return replace(make(report), name=name)


def player_table(report: EventReport, player: Player) -> Table:
    """Return one player's rounds, for a page."""
    rounds = games.rated_games(report.of_section(player.section), [player])
    return replace(rounds, name=TableName.RATED_GAMES).for_medium("page")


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
    parts = [report.of_section(each.name) for each in report.sections] or [report]
    by_round = medium != "terminal" and all(map(crosstables.has_round_columns, parts))
    have_rounds = [each for each in parts if not each.bracket]
    is_shown = {
        TableName.BRACKET: any(each.bracket for each in parts),
        TableName.TEAMS: bool(report.teams),
        TableName.TEAM_CROSSTABLE: medium != "terminal" and any(each.teams for each in have_rounds),
        TableName.BOARD_PRIZES: any(player.board_rank for player in report.players),
        TableName.TIEBREAK_TERMS: medium == "csv",
        TableName.NORMS: bool(report.norms),
        TableName.PRIZES: bool(report.prizes),
        TableName.CROSSTABLE: medium == "csv"
        or (bool(have_rounds) and (by_round or all(map(crosstables.has_grid, parts)))),
        **dict.fromkeys(OF_PLAY, bool(report.search and report.search.done)),
        TableName.RATED_GAMES: medium == "csv" or (medium == "page" and not by_round),
        TableName.GAMES: medium == "csv",
    }
    return [name for name in TableName if is_shown.get(name, True)]


def facts(report: EventReport) -> list[str]:
    """Return what goes under the event's name."""
    system = system_in_words(report.system, has_teams=bool(report.teams))
    rounds = counted(len(report.rounds), "round") if report.rounds and not report.bracket else None
    if rounds and len(report.rounds) < (report.planned_rounds or 0):
        rounds = f"{len(report.rounds)} of {report.planned_rounds} rounds"
    kind = (f"{system[0].upper()}{system[1:]} ({report.time_control})", rounds)
    parts = [
        report.site,
        _days(report.first_date, report.last_date),
        *([counted(len(report.sections), "section")] if report.sections else kind),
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
    running = sum(
        each.kind == "running" and each.counts and each.color == "white"
        for player in report.players
        for each in player.rounds
    )
    if running:
        said.append(f"The standings are without {counted(running, 'game')} still being played.")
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


def _days(first: str | None, last: str | None) -> str | None:
    """
    >>> _days("2025.07.14", "2025.07.24"), _days("2025.07.14", "2025.07.14")
    ('14 to 24 July 2025', '14 July 2025')
    """
    if not (first and last):
        return None
    start, end = ([str(day.day), f"{day:%B}", str(day.year)] for day in map(day_of, (first, last)))
    while start and start[-1] == end[len(start) - 1]:
        start.pop()
    return " to ".join(filter(None, (" ".join(start), " ".join(end))))
