"""The home page: sending games, recent batches, and the cluster's health."""

from typing import Annotated

from fastapi import Query, Request
from fastapi.responses import HTMLResponse

from plymill.cluster.ledger import batches, cluster
from plymill.model.choices import DEFAULT_MODEL, DEFAULT_PRESET, ModelName, PresetName
from plymill.settings import Policy
from plymill_api.access import Owner
from plymill_api.options import Cursor
from plymill_api.pages.rendering import PageQuery, page, page_router
from plymill_api.service import TheService

RECENT = 15
PRESET_WORDS = {
    PresetName.QUICK: "A first look. It finds no great or brilliant moves.",
    PresetName.STANDARD: "Searches deeper wherever a verdict is in doubt.",
    PresetName.DEEP: "The surest verdicts, at many times the cost.",
    PresetName.LICHESS: "A million nodes a position, as Lichess spends.",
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
        batches=recent,
        older=older,
        cluster=cluster.read_state(service.database),
        flower_url=service.flower_url,
        choices=search_choices(service.policy),
    )
