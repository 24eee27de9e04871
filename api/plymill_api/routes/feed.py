"""The ends of games and batches, for a service that would rather poll than be told."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from plymill.cluster.ledger import feed
from plymill.model.feed import FeedPage
from plymill_api.access import Owner
from plymill_api.options import Cursor, Options
from plymill_api.problems import documented
from plymill_api.service import TheService

router = APIRouter(prefix="/feed", tags=["feed"])


class FeedOptions(Options):
    after: Cursor = Field(0, description="The `cursor` of the last answer. Start from 0.")
    limit: int = Field(100, ge=1, le=500)


@router.get("", responses=documented(507))
def get_feed(
    service: TheService, owner: Owner, options: Annotated[FeedOptions, Query()]
) -> FeedPage:
    """List the ends of your games and batches in the last 30 days, the oldest first."""
    return feed.page(service.database, owner, options.after, options.limit)
