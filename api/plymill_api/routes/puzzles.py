"""Puzzles from the errors of stored games. They are searched for when first asked for."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from plymill.model.puzzle import PuzzleList
from plymill_api.access import Owner
from plymill_api.options import ONE_LINE, Cursor, Options
from plymill_api.problems import documented
from plymill_api.puzzles import PAGE_GAMES, batch_puzzles, game_puzzles, when_done
from plymill_api.responses import Wait
from plymill_api.service import TheService

router = APIRouter(tags=["puzzles"], responses=documented(404, 413, 429, 507))


class PuzzleOptions(Options):
    player: str | None = Field(
        None,
        max_length=100,
        pattern=ONE_LINE,
        description="Only the errors of those whose name has these words.",
    )
    wait: Wait = 0


class PagedPuzzleOptions(PuzzleOptions):
    cursor: Cursor | None = Field(None, description=f"An answer covers {PAGE_GAMES} games.")


@router.get("/games/{game_id}/puzzles")
async def get_game_puzzles(
    game_id: str, service: TheService, owner: Owner, options: Annotated[PuzzleOptions, Query()]
) -> PuzzleList:
    """Return a game's puzzles. The first request starts the search for them."""
    look = partial(game_puzzles, service, owner, game_id, options.player)
    return await when_done(look, options.wait)


@router.get("/batches/{batch_id}/puzzles")
async def get_batch_puzzles(
    batch_id: str,
    service: TheService,
    owner: Owner,
    options: Annotated[PagedPuzzleOptions, Query()],
) -> PuzzleList:
    """Return the puzzles of some of a batch's games. Once they are `done`, go on by the cursor."""
    look = partial(batch_puzzles, service, owner, batch_id, options.player, options.cursor)
    return await when_done(look, options.wait)
