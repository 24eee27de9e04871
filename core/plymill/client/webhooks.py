"""Hearing from a server: its endpoints and feed, and checking what it has sent."""

import hmac
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from plymill.client.connection import Connection, checked_id
from plymill.cluster.webhook import signature
from plymill.model.errors import InputError, NotFoundError
from plymill.model.feed import (
    DeliveryPage,
    Endpoint,
    EndpointList,
    EndpointWithSecret,
    LoggedDelivery,
    Notification,
    Topic,
)

# An older one may be a recording that somebody plays again.
TOLERANCE_SECONDS = 300


def verify_webhook(body: bytes, headers: Mapping[str, str], secret: str) -> Notification:
    """Return a webhook's notification. Raise InputError unless it was just signed with *secret*."""
    fields = {name.lower(): value for name, value in headers.items()}
    message_id, timestamp = fields.get("webhook-id", ""), fields.get("webhook-timestamp", "")
    expected = signature(secret, f"{message_id}.{timestamp}.".encode() + body).encode()
    given = fields.get("webhook-signature", "").encode().split()
    if not any(hmac.compare_digest(each, expected) for each in given):
        raise InputError("The webhook is not signed with this secret.")
    if abs(time.time() - int(timestamp)) > TOLERANCE_SECONDS:
        raise InputError("The webhook was not signed in the last five minutes.")
    return Notification.model_validate(json.loads(body) | {"id": message_id})


class Webhooks:
    """An *endpoint* is named by its `id`."""

    def __init__(self, server: Connection) -> None:
        self._server = server

    def create(self, url: str, topic: str = Topic.ALL) -> EndpointWithSecret:
        """Have *url* told of `games`, `batches` or `all` that end from now on."""
        query = {"url": url, "topic": str(topic)}
        return self._server.fetch(EndpointWithSecret, "POST", "/v1/webhooks", params=query)

    def all(self) -> list[Endpoint]:
        return self._server.fetch(EndpointList, "GET", "/v1/webhooks").endpoints

    def change_secret(self, endpoint: str) -> EndpointWithSecret:
        """Make a new secret. The old one still fits for a day."""
        # Sent twice, it would end the day of the secret that is in use.
        with self._server.request("POST", f"{_path(endpoint)}/secret") as response:
            return EndpointWithSecret.model_validate_json(response.read())

    def deliveries(self, endpoint: str) -> Iterator[LoggedDelivery]:
        """Yield what was sent to the endpoint and how that went, the newest first."""
        for page in self._server.pages(DeliveryPage, f"{_path(endpoint)}/deliveries"):
            yield from page.deliveries

    def redeliver(self, endpoint: str, notification: str) -> LoggedDelivery:
        path = f"{_path(endpoint)}/deliveries/{checked_id(notification, 'delivery')}/retry"
        return self._server.fetch(LoggedDelivery, "POST", path)

    def delete(self, endpoint: str) -> None:
        with suppress(NotFoundError):
            self._server.send("DELETE", _path(endpoint))


def _path(endpoint: str) -> str:
    return f"/v1/webhooks/{checked_id(endpoint, 'endpoint')}"
