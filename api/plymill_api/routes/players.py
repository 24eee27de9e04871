"""A batch's players, each with a rating estimate pooled over their games."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from plymill.cluster.ledger import results
from plymill.model.game import Notice
from plymill.players.totals import PlayerEstimate, Players
from plymill_api.access import Owner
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
def get_players(batch_id: str, service: TheService, owner: Owner) -> BatchPlayers:
    """Estimate each player's rating from their moves in the games that are done so far.

    It reads the first 2,000 games or 200,000 plies. The results in `format=table` end with
    estimates from all the games of a batch of any size.
    """
    players, games, plies, is_truncated = Players(), 0, 0, False
    for report in results.of_batch(service.database, owner, batch_id).reports:
        if games >= MAX_GAMES or plies >= MAX_PLIES:
            is_truncated = True
            break
        players.add(report.record)
        games += 1
        plies += len(report.record.moves)
    return BatchPlayers(
        players=players.estimates(), games=games, truncated=is_truncated, notice=players.notice
    )
