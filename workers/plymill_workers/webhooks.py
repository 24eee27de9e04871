"""Delivers webhooks, in a thread of its own, so that a slow receiver delays no game."""

import asyncio
import logging
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import httpx

from plymill.cluster.ledger import deliveries
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.deliveries import Delivery
from plymill.cluster.webhook import Networks, check_address, signed_headers
from plymill.model.errors import InputError, UnavailableError

# The schedule that Standard Webhooks suggests, with one more early try: about three days in all.
RETRY_SECONDS = (5, 30, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)
TIMEOUT_SECONDS = 15.0
CONNECT_SECONDS = 5.0
AT_ONCE = 20
POLL_SECONDS = 1.0

Resolver = Callable[[str], list[str]]

log = logging.getLogger(__name__)


def resolve(host: str) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class WebhookSender:
    def __init__(self, database: Database, allowed: Networks, resolver: Resolver = resolve) -> None:
        self._database = database
        self._allowed = allowed
        self._resolver = resolver

    def run(self, stop: threading.Event) -> None:
        while not stop.wait(POLL_SECONDS):
            with suppress(UnavailableError):
                while self.send_due() and not stop.is_set():
                    pass

    def send_due(self) -> int:
        """Try the deliveries that are due, and return how many there were."""
        due = deliveries.claim(self._database, AT_ONCE, TIMEOUT_SECONDS + CONNECT_SECONDS)
        for delivery, fault in zip(
            due, asyncio.run(self._try_all(due)) if due else [], strict=True
        ):
            again_in = None
            if fault and delivery.attempts <= len(RETRY_SECONDS):
                again_in = RETRY_SECONDS[delivery.attempts - 1]
            deliveries.settle(self._database, delivery.id, again_in)
            if fault:
                event = "A webhook will be tried again" if again_in else "Gave up on a webhook"
                log.warning(event, extra={"batch": delivery.batch_id, "cause": fault})
            else:
                log.info("Delivered a webhook", extra={"batch": delivery.batch_id})
        return len(due)

    async def _try_all(self, due: Sequence[Delivery]) -> list[str | None]:
        return await asyncio.gather(*map(self._try, due))

    async def _try(self, delivery: Delivery) -> str | None:
        """Return what went wrong, if anything, in words that leave the URL out."""
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                status = await self._post(delivery)
        except InputError as refusal:
            return str(refusal)
        except Exception as error:
            return type(error).__name__
        return None if httpx.codes.is_success(status) else f"status {status}"

    async def _post(self, delivery: Delivery) -> int:
        url = httpx.URL(delivery.url)
        addresses = await asyncio.to_thread(self._resolver, url.raw_host.decode())
        for address in addresses:
            check_address(address, self._allowed)
        for address in addresses[:-1]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await _post_to(address, url, delivery)
        return await _post_to(addresses[-1], url, delivery)


async def _post_to(address: str, url: httpx.URL, delivery: Delivery) -> int:
    """Connect to the very *address* that was judged: asked again, DNS might give another."""
    headers = signed_headers(delivery.secret, delivery.id, int(time.time()), delivery.body) | {
        "Host": url.netloc.decode(),
        "Content-Type": "application/json",
        "User-Agent": "plymill",
    }
    timeout = httpx.Timeout(TIMEOUT_SECONDS, connect=CONNECT_SECONDS)
    async with (
        httpx.AsyncClient(trust_env=False, follow_redirects=False, timeout=timeout) as client,
        client.stream(
            "POST",
            url.copy_with(host=address),
            content=delivery.body,
            headers=headers,
            extensions={"sni_hostname": url.raw_host.decode()},
        ) as response,
    ):
        return response.status_code
