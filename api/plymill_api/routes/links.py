"""Links that show one game or one member's profile without a key."""

import time
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from plymill.cluster.ledger import links, lookup, results
from plymill.cluster.ledger.usage import SECONDS_PER_DAY
from plymill.model.errors import InputError
from plymill.model.members import Link
from plymill_api.access import TheCaller
from plymill_api.options import Member, Options
from plymill_api.problems import documented
from plymill_api.service import TheService

router = APIRouter(prefix="/links", tags=["links"])


class LinkOptions(Options):
    game: str | None = Field(None, max_length=100, description="The `id` of the game to show.")
    member: Member | None = Field(None, description="The member whose profile to show.")
    seconds: int = Field(
        SECONDS_PER_DAY, ge=1, le=90 * SECONDS_PER_DAY, description="Until it expires."
    )


@router.post("", status_code=HTTPStatus.CREATED, responses=documented(404, 507))
def create_link(
    service: TheService,
    caller: TheCaller,
    options: Annotated[LinkOptions, Query()],
) -> Link:
    """Make a link to one page. It also stops working when your key does."""
    if options.game and not options.member:
        results.is_pending(service.database, caller.owner, options.game)
    elif options.member and not options.game:
        lookup.name_of(service.database, caller.owner, options.member)
    else:
        raise InputError("Give either a game or a member.")
    expires_at = time.time() + options.seconds
    token = links.create(service.database, caller, expires_at, options.game, options.member)
    return Link(path=f"/shared/{token}", expires_at=datetime.fromtimestamp(expires_at, UTC))
