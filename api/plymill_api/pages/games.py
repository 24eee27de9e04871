"""The pages of games: home, where they are sent; a batch; and one game, under any model."""

from typing import Annotated, Literal

from fastapi import Query, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from plymill.cluster.ledger import batches, cluster, listing, results
from plymill.model.batch import batch_id_of
from plymill.model.choices import DEFAULT_MODEL, DEFAULT_PRESET, ModelName, PresetName, RatingScale
from plymill.model.errors import NotFoundError
from plymill.render.event.tables import override_notice
from plymill.render.html.offline import MAX_VIEWS
from plymill.render.html.view import GameView
from plymill.settings import Policy
from plymill.wording.language import DEFAULT_LANGUAGE, LANGUAGES, own_name
from plymill.wording.records import translated
from plymill_api.access import Owner
from plymill_api.options import Cursor, Language
from plymill_api.pages.rendering import PageQuery, page, page_router
from plymill_api.pages.tables import batches_table, causes_table
from plymill_api.reports import report_of
from plymill_api.service import Service, TheService

PAGE_GAMES = 50
SHOWN_FAULTS = 5
RECENT = 15
# A move that the reader tries is answered within a second or so.
TRIAL_DEPTH = 16
PRESET_WORDS = {
    PresetName.QUICK: "A first look. By default it finds no great or brilliant moves.",
    PresetName.STANDARD: "Searches deeper wherever a verdict is in doubt.",
    PresetName.DEEP: "The surest verdicts, at many times the cost.",
    PresetName.LICHESS: "A million nodes a position, as Lichess spends.",
    PresetName.SCREENING: "The search of the fair-play screening, for fitting a baseline.",
}

router = page_router()


class RecentQuery(PageQuery):
    before: Cursor | None = None


def search_choices(policy: Policy, preferred: PresetName = DEFAULT_PRESET) -> dict[str, object]:
    """Return what an upload form may offer."""
    allowed = {name: PRESET_WORDS[name] for name in policy.presets}
    return {
        "presets": allowed,
        "preset": preferred if preferred in allowed else next(iter(allowed), None),
        "models": list(ModelName),
        "model": DEFAULT_MODEL,
        "scales": [(scale, scale.label) for scale in RatingScale],
        "max_depth": policy.max_depth,
    }


@router.get("/")
def home_page(
    request: Request, service: TheService, owner: Owner, query: Annotated[RecentQuery, Query()]
) -> HTMLResponse:
    recent, older = batches.page(service.database, owner, query.before, RECENT)
    return page(
        request,
        "home.html",
        query=query,
        batches=batches_table(recent),
        older=older,
        cluster=cluster.read_state(service.database),
        flower_url=service.flower_url,
        choices=search_choices(service.policy),
    )


class TableQuery(PageQuery):
    find: str = Field("", max_length=100)
    result: Literal["1-0", "0-1", "1/2-1/2"] | None = None
    status: listing.Filter | None = None
    sort: listing.Sort = "number"
    order: Literal["ascending", "descending"] = "ascending"
    page: int = Field(1, ge=1)


@router.get("/batches/{batch_id}")
def batch_page(
    request: Request,
    batch_id: str,
    service: TheService,
    owner: Owner,
    query: Annotated[TableQuery, Query()],
) -> HTMLResponse:
    whose = (service.database, owner, batch_id)
    batch = batches.get(*whose)
    if query.sort in listing.OWN_SORTS and not query.find:
        query = query.model_copy(update={"sort": "number", "order": "ascending"})
    is_descending = query.order == "descending"
    choice = listing.Choice(query.find, query.result, query.status, query.sort, is_descending)

    def first_few(status: listing.Filter) -> listing.Listing | None:
        if query.status == status:
            return None
        return listing.of_batch(*whose, listing.Choice(status=status), 1, SHOWN_FAULTS)

    return page(
        request,
        "batch.html",
        batch=batch,
        query=query,
        table=listing.of_batch(*whose, choice, query.page, PAGE_GAMES),
        rejected=first_few("rejected") if batch.games.rejected else None,
        warned=first_few("warned"),
        causes_table=causes_table,
        max_views=MAX_VIEWS,
    )


class GameQuery(PageQuery):
    model: ModelName | None = None
    language: Language = DEFAULT_LANGUAGE
    #: The event that the reader came from.
    event: str | None = Field(None, pattern="^[0-9a-f]+$", max_length=100)


@router.get("/games/{game_id}")
def game_page(
    request: Request,
    game_id: str,
    service: TheService,
    owner: Owner,
    query: Annotated[GameQuery, Query()],
) -> HTMLResponse:
    record = results.of_game(service.database, owner, game_id, query.model).record
    batch = batches.get(service.database, owner, batch_id_of(game_id))
    view = GameView(translated(record, query.language), query.language)
    return page(
        request,
        "game.html",
        view=view,
        batch=batch,
        query=query,
        models=list(ModelName),
        languages={each: own_name(each) for each in LANGUAGES},
        trial_depth=min(TRIAL_DEPTH, service.policy.max_depth),
        overridden=query.event and _as_overridden(service, owner, query.event, game_id),
    )


def _as_overridden(service: Service, owner: str, event_id: str, game_id: str) -> str | None:
    try:
        return override_notice(report_of(service.database, owner, event_id), game_id)
    except NotFoundError:
        return None
