"""The pages that need no key: what a link shows, and the API's reference."""

from functools import cache
from importlib.resources import files

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse

from plymill.cluster.ledger import links, profiles, results
from plymill.model.choices import Format
from plymill.model.errors import NotFoundError
from plymill.model.members import without_member_tags
from plymill.model.record import Report
from plymill.render.formats import render
from plymill.render.html.offline import render_profile_file
from plymill.render.html.profile import ProfileView
from plymill.wording.language import DEFAULT_LANGUAGE
from plymill_api.options import Language
from plymill_api.pages.rendering import HEADERS, page, page_router
from plymill_api.responses import stream
from plymill_api.service import TheService

# The file has a policy of its own, and a service may put it in a frame.
LINK_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}
SWAGGER_FILES = {"swagger-ui-bundle.js": "text/javascript", "swagger-ui.css": "text/css"}

router = page_router()


@router.get("/shared/{token}")
def shared_page(
    token: str, service: TheService, language: Language = DEFAULT_LANGUAGE
) -> StreamingResponse:
    link = links.find(service.database, token)
    if link.member:
        profile = profiles.of_member(service.database, link.owner, link.member)
        return stream(render_profile_file(ProfileView(profile)), Format.HTML, LINK_HEADERS)
    record = results.of_game(service.database, link.owner, link.game).record
    tags = without_member_tags(record.tags)
    report = Report(record.model_copy(update={"tags": tags, "metadata": None}))
    return stream(render([report], Format.HTML, language=language), Format.HTML, LINK_HEADERS)


@router.get("/docs")
def reference_page(request: Request) -> HTMLResponse:
    return page(request, "reference.html")


@router.get("/docs/{name}")
def reference_asset(name: str) -> Response:
    if name not in SWAGGER_FILES:
        raise NotFoundError("There is no such file.")
    kept = HEADERS | {"Cache-Control": "max-age=86400"}
    return Response(_swagger_file(name), headers=kept, media_type=SWAGGER_FILES[name])


@cache
def _swagger_file(name: str) -> bytes:
    return (files("fastapi_offline") / "static" / name).read_bytes()
