"""What an owner has used of the cluster."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from plymill.cluster.ledger import usage
from plymill.model.usage import DEFAULT_DAYS, Usage
from plymill_api.access import Owner
from plymill_api.options import Options
from plymill_api.service import TheService

router = APIRouter(prefix="/usage", tags=["usage"])


class UsageOptions(Options):
    since: date | None = Field(None, description=f"By default, the last {DEFAULT_DAYS} days.")
    until: date | None = Field(None, description="By default, today.")


@router.get("")
def get_usage(
    service: TheService, owner: Owner, options: Annotated[UsageOptions, Query()]
) -> Usage:
    """Return your games, positions and nodes by day, and what the operator allows you."""
    return usage.of_owner(service.database, owner, options.since, options.until)
