"""Events: the list, an event's report, its players, its corrections and, apart, its screening."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

from fastapi import Query, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from plymill.cluster.ledger import batches
from plymill.cluster.ledger.events import stored
from plymill.cluster.ledger.events.rows import MAX_REVISION
from plymill.cluster.ledger.summaries import search_words
from plymill.events.choices import NormEvent, System, TableName
from plymill.events.history import ADVICE
from plymill.events.overrides import BY_COLOR, Ruling
from plymill.events.report import Event, EventReport
from plymill.events.rule_options import as_options
from plymill.events.screening.report import ScreeningRow, Unmeasured
from plymill.model.batch import Batch, PositionCounts
from plymill.model.choices import PresetName
from plymill.model.errors import NotFoundError
from plymill.model.folding import folded
from plymill.ratings.fide import TimeControl
from plymill.render.event import tables
from plymill.render.event.games import grave_faults, soundness
from plymill.render.event.tables import table_of, usual_tables
from plymill.render.event.tiebreaks import tiebreak_tables
from plymill.render.table import Table
from plymill_api.access import MaySubmit, Owner
from plymill_api.pages.games import RECENT, RecentQuery, search_choices
from plymill_api.pages.rendering import PageQuery, page, page_router
from plymill_api.pages.tables import events_table, history_table
from plymill_api.reports import report_of, screening_of
from plymill_api.service import Service, TheService

# Each comes with all their games and moves.
PAGE_SCREENED = 50
LEADING_FAULTS = 5

router = page_router()

PAGE_ROWS = 200
Item = TypeVar("Item")
#: Each table has a tab, where it is paged and searched, but for those that stand below another.
BELOW = {TableName.PLAY: (TableName.BEST_GAMES, TableName.BRILLIANT_MOVES)}
_WITHOUT_TAB = (TableName.RATED_GAMES, *BELOW[TableName.PLAY])
_LAST = (TableName.FAULTS, TableName.ASSUMPTIONS)
TABS = [*(each for each in TableName if each not in (*_WITHOUT_TAB, *_LAST)), *_LAST]
# A list finds an option by its first letters as they are typed, so a loss stands before a draw.
RESULT_WORDS = {Ruling.WIN: "1 (win)", Ruling.LOSS: "0 (loss)", Ruling.DRAW: "0.5 (draw)"} | {
    each: each.capitalize()
    for each in Ruling
    if each not in (Ruling.WIN, Ruling.LOSS, Ruling.DRAW, *BY_COLOR)
}


class Paging(PageQuery):
    page: int = Field(1, ge=1)


class EditQuery(Paging):
    revision: int | None = Field(None, ge=0, le=MAX_REVISION)
    before: int | None = Field(None, ge=0)


class ReportQuery(Paging):
    tab: TableName | None = None
    section: str | None = Field(None, max_length=300)
    find: str = Field("", max_length=100)
    round: int | None = None


@dataclass(frozen=True, slots=True)
class TablePage:
    table: Table
    #: The rows on all pages.
    count: int
    number: int
    pages: int


def tabs_of(report: EventReport) -> list[TableName]:
    shown = {*usual_tables(report, "page"), TableName.GAMES}
    # A player's own terms are on their page, and a team has none.
    shown |= {TableName.TIEBREAK_TERMS} if report.teams else set()
    return [tab for tab in TABS if tab in shown]


def paged(items: Sequence[Item], page: int, size: int) -> tuple[Sequence[Item], int, int]:
    """Return a page's items, its number and that of the last page.

    >>> paged("abcde", 9, 2)
    ('e', 3, 3)
    """
    pages = max(1, -(-len(items) // size))
    page = min(page, pages)
    return items[(page - 1) * size : page * size], page, pages


def first_table(report: EventReport, tab: TableName, query: ReportQuery) -> TablePage:
    """Return a page of those rows of the tab's first table that the query asks for."""
    words = search_words(query.find)
    if tab == "games":
        # Laying out thousands of games takes long, so they are chosen first.
        own = {None, *(player.id for player in report.players)}
        games = [
            game
            for game in report.games
            if query.round in (None, game.round) and _match(words, (game.white, game.black))
            if {game.white_id, game.black_id} <= own or not query.section
        ]
        shown, number, pages = paged(games, query.page, PAGE_ROWS)
        table = table_of(report.model_copy(update={"games": shown}), TableName.GAMES)
        return TablePage(table, len(games), number, pages)
    table = table_of(report, tab)
    named = [at for at, column in enumerate(table.columns) if column.style == "name"]
    found = [row for row in table.cells() if _match(words, (row[at].text for at in named))]
    rows, number, pages = paged(found, query.page, PAGE_ROWS)
    notes = ["No name matches."] if table.rows and not found else table.notes
    return TablePage(replace(table, rows=rows, notes=notes), len(found), number, pages)


def _match(words: Sequence[str], names: Iterable[str | None]) -> bool:
    text = folded(" ".join(filter(None, names))) if words else ""
    return all(word in text for word in words)


@router.get("/events")
def events_page(
    request: Request, service: TheService, owner: Owner, query: Annotated[RecentQuery, Query()]
) -> HTMLResponse:
    recent, older = stored.page(service.database, owner, query.before, RECENT)
    return page(
        request,
        "events.html",
        query=query,
        events=recent,
        table=events_table(recent),
        older=older,
        # Then a screening finds half of its search done.
        choices=search_choices(service.policy, PresetName.QUICK),
        time_controls=list(TimeControl),
    )


def _common(service: Service, owner: str, event_id: str) -> dict[str, Any]:
    """Return what every page of an event shows."""
    # Read first, so that a page never calls itself final with an earlier report.
    event = stored.head(service.database, owner, event_id).event
    report = report_of(service.database, owner, event_id)
    return {
        "event": event,
        "report": report,
        "work": _work(service, owner, event),
        "facts": tables.facts(report),
        "cautions": tables.cautions(report),
        "tabs": tabs_of(report),
        "in_section": "",
        "grave_faults": grave_faults(report),
        "player_url": lambda player: f"/events/{event_id}/players/{quote(player, safe='')}",
        "game_url": lambda game: f"/games/{game}?event={event_id}",
    }


def _work(service: Service, owner: str, event: Event) -> Batch | None:
    """Return the search as one batch: the last unfinished one tells how long all will take."""
    if not event.pending_games:
        return None
    latest_first = (batches.get(service.database, owner, each) for each in event.batches[::-1])
    last = next((batch for batch in latest_first if not batch.finished_at), None)
    positions = PositionCounts(total=event.positions, pending=event.pending_positions)
    return last and last.model_copy(update={"positions": positions})


@router.get("/events/{event_id}")
def event_page(
    request: Request,
    event_id: str,
    service: TheService,
    owner: Owner,
    query: Annotated[ReportQuery, Query()],
) -> HTMLResponse:
    common = _common(service, owner, event_id)
    whole = common["report"]
    sections = [each.name for each in whole.sections]
    # A section may have gone since the address was made.
    chosen = query.section if query.section in sections else next(iter(sections), None)
    query, report = query.model_copy(update={"section": chosen}), whole.of_section(chosen)
    common["tabs"] = tabs_of(report)
    common["in_section"] = f"&section={quote(chosen, safe='')}" if chosen else ""
    tab = query.tab or common["tabs"][0]
    grave = tuple(fault for fault in report.faults if fault.severity == "error")
    leading = report.model_copy(update={"faults": grave[:LEADING_FAULTS]})
    return page(
        request,
        "event.html",
        **common,
        query=query,
        tab=tab,
        sections=sections,
        leading_faults=replace(tables.table_of(leading, TableName.FAULTS), lead=soundness(report)),
        first=first_table(report, tab, query),
        others=[tables.table_of(report, name) for name in BELOW.get(tab, ())],
        provenance=tables.provenance(report),
    )


@router.get("/events/{event_id}/players/{player_id:path}")
def player_page(
    request: Request, event_id: str, player_id: str, service: TheService, owner: Owner
) -> HTMLResponse:
    common = _common(service, owner, event_id)
    player = next((each for each in common["report"].players if each.id == player_id), None)
    if player is None:
        raise NotFoundError("This event has no such player.")
    report = common["report"].of_section(player.section)
    own = {
        name: tuple(each for each in getattr(report, name) if each.player_id == player.id)
        for name in (TableName.NORMS, TableName.PRIZES)
    }
    return page(
        request,
        "event_player.html",
        **common,
        player=player,
        ranked=sum(each.is_ranked for each in report.players),
        rounds=tables.player_table(common["report"], player),
        awards=[
            table_of(report.model_copy(update={str(name): own[name]}), name)
            for name in own
            if own[name]
        ],
        tiebreaks=list(tiebreak_tables(report, report.ranking, player)),
    )


@router.get("/events/{event_id}/corrections")
def corrections_page(
    request: Request,
    event_id: str,
    service: TheService,
    owner: Owner,
    query: Annotated[EditQuery, Query()],
) -> HTMLResponse:
    edit = stored.edit(service.database, owner, event_id, query.revision)
    changes, number, pages = paged(edit.changes, query.page, PAGE_ROWS)
    return page(
        request,
        "event_corrections.html",
        **_common(service, owner, event_id),
        query=query,
        edit=edit,
        advice=ADVICE,
        history_table=history_table,
        history=stored.history(service.database, owner, event_id, query.before, RECENT),
        choices=search_choices(service.policy, PresetName.QUICK),
        changes=tables.changes_table(changes),
        number=number,
        pages=pages,
        results=RESULT_WORDS,
        norm_events=list(NormEvent),
        given=as_options(stored.rules(service.database, owner, event_id)),
        systems=list(System),
        time_controls=list(TimeControl),
    )


@router.get("/events/{event_id}/screening")
def screening_page(
    request: Request,
    event_id: str,
    service: TheService,
    owner: Owner,
    may_submit: MaySubmit,
    query: Annotated[Paging, Query()],
) -> HTMLResponse:
    common, whole = _common(service, owner, event_id), None
    if common["event"].batches:
        whole = screening_of(service.database, owner, event_id, may_submit=may_submit)
    players, number, pages = paged(whole.players if whole else (), query.page, PAGE_SCREENED)
    part = {
        "rows": tuple(each for each in players if isinstance(each, ScreeningRow)),
        "unmeasured": tuple(each for each in players if isinstance(each, Unmeasured)),
    }
    return page(
        request,
        "event_screening.html",
        **common,
        query=query,
        whole=whole,
        part=whole and whole.model_copy(update=part),
        number=number,
        pages=pages,
        indexed_game_url=lambda index: common["game_url"](common["report"].games[index].id),
    )
