"""The puzzles of a game, a batch or a member, to solve on the board or to save."""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import Field

from plymill.cluster.ledger import batches, lookup, results
from plymill.model.choices import Format
from plymill.model.puzzle import PuzzleList
from plymill.render.html.puzzle_view import PuzzleView
from plymill.render.html.view import Heading
from plymill.render.puzzles import render_puzzles
from plymill_api.access import Owner
from plymill_api.options import ONE_LINE, Cursor, Member
from plymill_api.pages.attachments import attachment, stem
from plymill_api.pages.rendering import PageQuery, page, page_router
from plymill_api.puzzles import PAGE_GAMES, batch_puzzles, game_puzzles, member_puzzles
from plymill_api.responses import stream
from plymill_api.service import TheService

router = page_router()


class PuzzleQuery(PageQuery):
    player: str | None = Field(None, max_length=100, pattern=ONE_LINE)
    cursor: Cursor | None = None
    #: Gives a file in place of the page.
    format: Format | None = None


@router.get("/games/{game_id}/puzzles")
def game_puzzles_page(
    request: Request,
    game_id: str,
    service: TheService,
    owner: Owner,
    query: Annotated[PuzzleQuery, Query()],
) -> Response:
    title = Heading(results.of_game(service.database, owner, game_id).record).title
    found = game_puzzles(service, owner, game_id, query.player)
    return _answer(request, found, query, title=title, back=f"/games/{game_id}", page_games=None)


@router.get("/batches/{batch_id}/puzzles")
def batch_puzzles_page(
    request: Request,
    batch_id: str,
    service: TheService,
    owner: Owner,
    query: Annotated[PuzzleQuery, Query()],
) -> Response:
    title = batches.get(service.database, owner, batch_id).name or "The batch"
    found = batch_puzzles(service, owner, batch_id, query.player, query.cursor)
    back = f"/batches/{batch_id}"
    return _answer(request, found, query, title=title, back=back, page_games=PAGE_GAMES)


@router.get("/members/{member:path}/puzzles")
def member_puzzles_page(
    request: Request,
    member: Member,
    service: TheService,
    owner: Owner,
    query: Annotated[PuzzleQuery, Query()],
) -> Response:
    title = lookup.name_of(service.database, owner, member)
    found = member_puzzles(service, owner, member, query.cursor)
    values = {"back": "profile", "page_games": PAGE_GAMES, "is_of_member": True}
    return _answer(request, found, query, title, **values)


def _answer(
    request: Request, found: PuzzleList, query: PuzzleQuery, title: str, **values: object
) -> Response:
    is_done = found.status == "done"
    if query.format and is_done:
        headers = attachment(f"{stem(title)}-puzzles", query.format)
        return stream(render_puzzles(found.puzzles, query.format), query.format, headers)
    views = list(map(PuzzleView, found.puzzles)) if is_done else []
    return page(
        request, "puzzles.html", found=found, views=views, query=query, title=title, **values
    )
