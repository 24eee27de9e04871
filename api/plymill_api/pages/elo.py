"""The Elo calculator."""

from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import Query, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from plymill.model.errors import InputError
from plymill.ratings import bounds
from plymill.ratings.bounds import Result
from plymill.ratings.elo import KChoice, rate_elo
from plymill.ratings.fide import TimeControl
from plymill_api.access import Owner
from plymill_api.pages.rendering import PageQuery, page, page_router

router = page_router()


class EloQuery(PageQuery):
    rating: int | None = None
    opponent: list[int | Literal[""]] = Field([])
    result: list[Result] = Field([])
    k: int | None = None
    highest: int | None = None
    games_so_far: int | None = None
    junior: bool = False
    time_control: TimeControl = TimeControl.STANDARD


@router.get("/elo")
def elo_page(request: Request, _owner: Owner, query: Annotated[EloQuery, Query()]) -> HTMLResponse:
    rows = zip(query.opponent, query.result, strict=False)
    games = [(opponent, result) for opponent, result in rows if opponent != ""]
    choice = KChoice(query.k, query.highest, query.games_so_far, query.junior)
    report, fault = None, None
    try:
        report = rate_elo(query.rating, games, choice, query.time_control) if games else None
    except InputError as error:
        fault = str(error)
    return page(
        request,
        "elo.html",
        HTTPStatus.UNPROCESSABLE_ENTITY if fault else HTTPStatus.OK,
        query=query,
        games=games,
        report=report,
        fault=fault,
        bounds=bounds,
        results=list(Result),
        time_controls=list(TimeControl),
    )
