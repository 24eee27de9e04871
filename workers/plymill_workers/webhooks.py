"""Delivers webhooks, in a thread of its own, so that a slow receiver delays no game."""

import asyncio
import logging
import socket
import ssl
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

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
LEASE_SECONDS = 2 * TIMEOUT_SECONDS
DRAIN_SECONDS = 3.0
# Each takes a socket, and a process may by default have 1,024.
AT_ONCE = 400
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
        # A name server may hang too, so look-ups share no threads with each other or the ledger.
        self._look_ups = ThreadPoolExecutor(AT_ONCE)
        #: The owner of each delivery.
        self._under_way: dict[asyncio.Task[None], str] = {}

    def run(self, stop: threading.Event) -> None:
        """Deliver until *stop*. What is then under way is due again when its lease ends."""
        asyncio.run(self._run(stop))

    async def start_due(self) -> list[asyncio.Task[None]]:
        """Start the deliveries that are due. Each goes on by itself, and waits for no other."""
        room, owners = AT_ONCE - len(self._under_way), Counter(self._under_way.values())
        due = await asyncio.to_thread(deliveries.claim, self._database, room, owners, LEASE_SECONDS)
        started = {asyncio.create_task(self._deliver(each)): each.owner for each in due}
        self._under_way |= started
        for task in started:
            task.add_done_callback(self._under_way.pop)
        return list(started)

    async def _run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            with suppress(UnavailableError):
                await self.start_due()
            # The end of a delivery makes room for its owner's next.
            pause = asyncio.create_task(asyncio.sleep(POLL_SECONDS))
            tasks = [pause, *self._under_way]
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
        if self._under_way:
            await asyncio.wait(self._under_way, timeout=DRAIN_SECONDS)

    async def _deliver(self, delivery: Delivery) -> None:
        fault = await self._try(delivery)
        again_in = None
        if fault and delivery.attempts <= len(RETRY_SECONDS):
            again_in = RETRY_SECONDS[delivery.attempts - 1]
        with suppress(UnavailableError):
            await asyncio.to_thread(deliveries.settle, self._database, delivery.id, fault, again_in)
        if fault:
            event = "A webhook will be tried again" if again_in else "Gave up on a webhook"
            log.warning(event, extra=delivery.ids | {"cause": fault})
        else:
            log.info("Delivered a webhook", extra=delivery.ids)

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
        addresses = await asyncio.wrap_future(
            self._look_ups.submit(self._resolver, url.raw_host.decode())
        )
        for address in addresses:
            check_address(address, self._allowed)
        for address in addresses[:-1]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await _post_to(address, url, delivery)
        return await _post_to(addresses[-1], url, delivery)


async def _post_to(address: str, url: httpx.URL, delivery: Delivery) -> int:
    """Connect to the very *address* that was judged: asked again, DNS might give another."""
    signed = signed_headers(delivery.secrets, delivery.message_id, int(time.time()), delivery.body)
    headers = signed | {
        "Host": url.netloc.decode(),
        "Content-Type": "application/json",
        "User-Agent": "plymill",
    }
    timeout = httpx.Timeout(TIMEOUT_SECONDS, connect=CONNECT_SECONDS)
    async with (
        httpx.AsyncClient(
            verify=_tls(), trust_env=False, follow_redirects=False, timeout=timeout
        ) as client,
        client.stream(
            "POST",
            url.copy_with(host=address),
            content=delivery.body,
            headers=headers,
            extensions={"sni_hostname": url.raw_host.decode()},
        ) as response,
    ):
        return response.status_code


@cache
def _tls() -> ssl.SSLContext:
    """Made once, as reading the certificates takes longer than a delivery."""
    return httpx.create_ssl_context(trust_env=False)
