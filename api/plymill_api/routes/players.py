"""A batch's players: rating estimates pooled over their games, and one player's profile."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from plymill.cluster.ledger import profiles, results
from plymill.model.game import Notice
from plymill.players.profile import Profile
from plymill.players.totals import PlayerEstimate, Players
from plymill_api.access import Owner
from plymill_api.options import MAX_NAME_CHARACTERS, ScaleOptions
from plymill_api.problems import documented
from plymill_api.service import TheService

# Each game is replayed in the request. Either of these is about ten seconds' work.
MAX_GAMES = 2_000
MAX_PLIES = 200_000

router = APIRouter(prefix="/batches", tags=["batches"])


class BatchPlayers(BaseModel):
    players: list[PlayerEstimate] = Field(description="Those with the most games come first.")
    games: int = Field(description="How many of the batch's games, from its first, were read.")
    truncated: bool = Field(description="Whether the batch has games beyond those.")
    notice: Notice | None = Field(description="Says so if the search is too shallow to count.")


@router.get("/{batch_id}/players", responses=documented(404))
def get_players(
    batch_id: str, service: TheService, owner: Owner, options: Annotated[ScaleOptions, Query()]
) -> BatchPlayers:
    """Estimate each player's rating from their moves in the games that are done so far.

    It reads the first 2,000 games or 200,000 plies. The results in `format=table` end with
    estimates from all the games of a batch of any size.
    """
    players, games, plies, is_truncated = Players(), 0, 0, False
    for report in results.of_batch(service.database, owner, batch_id).reports:
        if games >= MAX_GAMES or plies >= MAX_PLIES:
            is_truncated = True
            break
        players.add(report.record, options.rating_scale)
        games += 1
        plies += len(report.record.moves)
    return BatchPlayers(
        players=players.estimates(), games=games, truncated=is_truncated, notice=players.notice
    )


@router.get("/{batch_id}/profile", responses=documented(404))
def get_profile(
    batch_id: str,
    player: Annotated[
        str,
        Query(
            max_length=MAX_NAME_CHARACTERS,
            description="The name in any case or word order, or a part that fits one player.",
        ),
    ],
    service: TheService,
    owner: Owner,
) -> Profile:
    """Give a player's profile from their games that are done so far, up to the first 5,000."""
    return profiles.of_batch(service.database, owner, batch_id, player)
