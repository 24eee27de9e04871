"""The Elo calculator."""

from collections.abc import Iterator, Sequence
from http import HTTPStatus
from itertools import zip_longest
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
from plymill_api.pages.tables import elo_table

router = page_router()


class EloQuery(PageQuery):
    rating: int | None = None
    opponent: list[int | Literal[""]] = Field([])
    result: list[str] = Field([])
    k: int | None = None
    highest: int | None = None
    games_so_far: int | None = None
    junior: bool = False
    time_control: TimeControl = TimeControl.STANDARD


def _games(typed: Sequence[tuple[int | None, str]]) -> Iterator[tuple[int | None, Result]]:
    for number, (opponent, result) in enumerate(typed, 1):
        if not result:
            raise InputError(f"Game {number} has no result.")
        try:
            yield opponent, Result.read(result)
        except InputError as error:
            raise InputError(f"Game {number}: {error}") from None


@router.get("/elo")
def elo_page(request: Request, _owner: Owner, query: Annotated[EloQuery, Query()]) -> HTMLResponse:
    rows = zip_longest(query.opponent, map(str.strip, query.result))
    typed = [
        (None if opponent == "" else opponent, result or "")
        for opponent, result in rows
        if opponent not in ("", None) or result
    ]
    choice = KChoice(query.k, query.highest, query.games_so_far, query.junior)
    report, fault = None, None
    try:
        games = list(_games(typed))
        report = rate_elo(query.rating, games, choice, query.time_control) if games else None
    except InputError as error:
        fault = str(error)
    return page(
        request,
        "elo.html",
        HTTPStatus.UNPROCESSABLE_ENTITY if fault else HTTPStatus.OK,
        query=query,
        games=typed,
        report=report,
        table=report and elo_table(report),
        fault=fault,
        bounds=bounds,
        time_controls=list(TimeControl),
    )
