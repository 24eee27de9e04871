"""One position: the form that asks for it, and its lines."""

from itertools import groupby
from typing import Annotated

import chess
from fastapi import Query, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from plymill.cluster.ledger import results
from plymill.model.choices import MAX_LINES
from plymill.model.errors import NotFoundError
from plymill.model.notation import as_drawn
from plymill.model.position import DEFAULT_DEPTH, DEFAULT_LINES, PositionReport
from plymill.render.html.place import Place
from plymill.render.html.view import Arrow, Diagram
from plymill.render.position import outcome_text, state_text
from plymill_api.access import Owner
from plymill_api.pages.rendering import PageQuery, page, page_router
from plymill_api.pages.tables import lines_table
from plymill_api.reports import position_report
from plymill_api.service import Service, TheService

# Each step takes about five times as long as the one before.
DEEPER_BY = 4

router = page_router()


class Origin(PageQuery):
    """The game that the position is from."""

    game: str | None = Field(None, pattern="^[0-9a-f]+-[0-9]+$", max_length=100)
    ply: int = Field(0, ge=0)


def _limits(service: Service, depth: int, lines: int) -> dict[str, int]:
    deepest = service.policy.max_depth
    return {"depth": min(depth, deepest), "deepest": deepest, "lines": lines, "most": MAX_LINES}


@router.get("/position")
def new_position_page(request: Request, service: TheService, _owner: Owner) -> HTMLResponse:
    limits = _limits(service, DEFAULT_DEPTH, DEFAULT_LINES)
    return page(request, "new_position.html", limits=limits)


def _place(service: Service, owner: str, origin: Origin, report: PositionReport) -> Place | None:
    try:
        game = origin.game and results.of_game(service.database, owner, origin.game)
    except NotFoundError:
        return None
    return Place.of(game.record, origin.ply, report) if game else None


@router.get("/positions/{position_id}")
def position_page(
    request: Request,
    position_id: str,
    service: TheService,
    owner: Owner,
    origin: Annotated[Origin, Query()],
) -> HTMLResponse:
    report = position_report(service, owner, position_id)
    board = chess.Board(report.fen, chess960=report.chess960)
    arrows = [
        Arrow.of("best", as_drawn(board, uci)) for line in report.lines[:1] for uci in line.uci[:1]
    ]
    place = _place(service, owner, origin, report)
    if place and place.played and report.lines and place.rank != 1:
        arrows.append(Arrow.of("played", as_drawn(board, place.played.uci)))
    verdicts = groupby(report.tablebase.moves if report.tablebase else (), outcome_text)
    depth = report.depth + DEEPER_BY if report.depth else DEFAULT_DEPTH
    return page(
        request,
        "position.html",
        report=report,
        origin=origin,
        place=place,
        state=state_text(report, board),
        diagram=Diagram.of(board, arrows=arrows),
        lines=lines_table(report, board, place.rank if place else None),
        outcome=report.tablebase and outcome_text(report.tablebase),
        verdicts=[(outcome, list(moves)) for outcome, moves in verdicts],
        limits=_limits(service, depth, max(len(report.lines), DEFAULT_LINES)),
    )
