"""What every route works with."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from plymill.cluster.broker import Broker
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.shares import Quota
from plymill.model.errors import SetupError, UnavailableError
from plymill.reading.limits import Limits
from plymill.settings import Policy


@dataclass(frozen=True, slots=True)
class Service:
    database: Database
    broker: Broker
    limits: Limits
    policy: Policy
    #: Whether a request from this machine needs no key, until the first one is made.
    allows_keyless: bool
    #: Where the home page links to.
    flower_url: str | None = None
    #: Folders of endgame tables.
    syzygy: str | None = None

    @property
    def quota(self) -> Quota:
        return Quota(self.policy.max_pending_games, self.policy.max_unread_uploads)

    def wake_aggregator(self) -> None:
        # The batch is safe in the ledger, where the aggregators also look every second.
        with suppress(UnavailableError, SetupError):
            self.broker.note_arrival()


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]
