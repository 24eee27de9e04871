"""Endpoints that are told of each game and batch that ends."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from plymill.cluster import webhook
from plymill.cluster.ledger import endpoints
from plymill.model.feed import (
    DeliveryPage,
    EndpointList,
    EndpointWithSecret,
    LoggedDelivery,
    Topic,
)
from plymill_api.access import MANAGED_TAG, Owner
from plymill_api.options import ONE_LINE, Options, PageOptions
from plymill_api.problems import documented
from plymill_api.service import TheService

router = APIRouter(prefix="/webhooks", tags=[MANAGED_TAG])


class EndpointOptions(Options):
    url: str = Field(max_length=2000, pattern=ONE_LINE, examples=["https://example.org/plymill"])
    topic: Topic = Topic.ALL


@router.post("", status_code=HTTPStatus.CREATED, responses=documented(409, 507))
def create_endpoint(
    service: TheService, owner: Owner, options: Annotated[EndpointOptions, Query()]
) -> EndpointWithSecret:
    """Have a URL told of all that ends from now on. Sent again, it gives the same endpoint."""
    webhook.check_url(options.url, service.policy.webhook_networks)
    return endpoints.create(service.database, owner, options.url, options.topic)


@router.get("")
def list_endpoints(service: TheService, owner: Owner) -> EndpointList:
    return EndpointList(endpoints=endpoints.of_owner(service.database, owner))


@router.delete("/{endpoint_id}", status_code=HTTPStatus.NO_CONTENT, responses=documented(404, 507))
def delete_endpoint(endpoint_id: str, service: TheService, owner: Owner) -> None:
    endpoints.remove(service.database, owner, endpoint_id)


@router.post("/{endpoint_id}/secret", responses=documented(404, 507))
def change_secret(endpoint_id: str, service: TheService, owner: Owner) -> EndpointWithSecret:
    """Make a new secret. For a day, webhooks are signed with the old one too."""
    return endpoints.change_secret(service.database, owner, endpoint_id)


@router.get("/{endpoint_id}/deliveries", responses=documented(404))
def list_deliveries(
    endpoint_id: str, service: TheService, owner: Owner, options: Annotated[PageOptions, Query()]
) -> DeliveryPage:
    """List what was sent to the endpoint and how that went, the newest first."""
    return endpoints.log(service.database, owner, endpoint_id, options.cursor, options.limit)


@router.post("/{endpoint_id}/deliveries/{message_id}/retry", responses=documented(404, 507))
def redeliver(
    endpoint_id: str, message_id: str, service: TheService, owner: Owner
) -> LoggedDelivery:
    """Send a notification again, under the same `webhook-id`."""
    return endpoints.redeliver(service.database, owner, endpoint_id, message_id)
