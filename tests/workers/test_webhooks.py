import asyncio
import socket
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_network

import pytest
from sqlalchemy import select, update
from standardwebhooks import Webhook

from ops.harness.waiting import wait_for
from plymill import verify_webhook
from plymill.cluster.ledger import cluster, endpoints, feed
from plymill.cluster.ledger.deliveries import AT_ONCE_PER_OWNER, claim
from plymill.cluster.ledger.schema import deliveries, notifications
from plymill.cluster.webhook import check_address, check_url, new_secret, signed_headers
from plymill.model.errors import InputError
from plymill.model.feed import Topic
from plymill_workers import webhooks
from plymill_workers.webhooks import RETRY_SECONDS, WebhookSender

SECRET = new_secret()
LOOPBACK_ALLOWED = [ip_network("127.0.0.0/8")]


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, dict(self.headers), body))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.requests, server.status = [], 200
        server.url = f"http://hooks.test:{server.server_port}/chess"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def ended_batch(ledger, receiver):
    batch_id = ledger.submit(webhook_url=receiver.url, webhook_secret=SECRET)
    assert send(ledger) == 0
    ledger.work_off()
    return batch_id


def send(ledger, allowed=LOOPBACK_ALLOWED, resolver=lambda _: ["127.0.0.1"]):
    """A new sender each time, as after a restart."""

    async def deliver():
        started = await WebhookSender(ledger.database, allowed, resolver).start_due()
        return len(await asyncio.gather(*started))

    return asyncio.run(deliver())


def let_time_pass(ledger):
    with ledger.database.writing() as connection:
        due_at = connection.scalar(select(deliveries.c.due_at))
        connection.execute(update(deliveries).values(due_at=0))
    return due_at


def test_a_batchs_end_is_told_once_and_signed(ledger, receiver, ended_batch):
    assert [send(ledger), send(ledger)] == [1, 0]

    ((path, headers, body),) = receiver.requests
    event = Webhook(SECRET).verify(body, headers)
    assert (event["type"], event["data"]["id"]) == ("batch.done", ended_batch)
    assert (path, headers["Host"]) == ("/chess", f"hooks.test:{receiver.server_port}")


def test_a_cancelled_batch_is_told_too(ledger, receiver):
    batch_id = ledger.submit(webhook_url=receiver.url, webhook_secret=SECRET)
    ledger.cancel(batch_id)

    send(ledger)

    assert b'"type": "batch.cancelled"' in receiver.requests[0][2]


@pytest.mark.usefixtures("ended_batch")
def test_a_failing_receiver_gets_the_same_message_ever_more_rarely_and_then_no_more(
    ledger, receiver
):
    receiver.status = 500
    due = []
    while send(ledger):
        assert send(ledger) == 0
        due.append(let_time_pass(ledger))

    assert len(receiver.requests) == len(RETRY_SECONDS) + 1
    assert len({headers["webhook-id"] for _, headers, _ in receiver.requests}) == 1
    assert due[-2] - due[0] > 80_000
    assert cluster.figures(ledger.database).webhooks == 0


@pytest.mark.usefixtures("ended_batch")
def test_a_redirect_is_a_failure_and_is_not_followed(ledger, receiver):
    receiver.status = 307

    send(ledger)

    assert [path for path, _, _ in receiver.requests] == ["/chess"]
    assert cluster.figures(ledger.database).webhooks == 1


@pytest.mark.usefixtures("ended_batch")
def test_a_name_that_leads_to_loopback_is_refused(ledger, receiver, caplog):
    send(ledger, allowed=[])

    assert receiver.requests == []
    assert "127.0.0.1 is not public" in caplog.records[-1].cause


@pytest.mark.usefixtures("ended_batch")
def test_the_address_that_was_judged_is_the_one_connected_to(ledger, receiver):
    answers = [["127.0.0.1"], ["127.0.0.2"]]

    send(ledger, [ip_network("127.0.0.1/32")], lambda _: answers.pop(0))

    assert (len(receiver.requests), answers) == (1, [["127.0.0.2"]])


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
        *("100.64.0.1", "224.0.0.1", "::", "::1", "fe80::1", "fd00::1", "ff02::1"),
        *("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_an_address_that_is_not_public_is_refused(address):
    with pytest.raises(InputError, match="not public"):
        check_address(address, [])


@pytest.mark.parametrize(
    "url", ["", "ftp://a.test", "http://", "http://a.test:99999", "http://[::1]/"]
)
def test_a_url_that_could_never_be_delivered_is_refused_at_once(url):
    with pytest.raises(InputError):
        check_url(url, [])


def test_one_senders_many_webhooks_do_not_keep_anothers_waiting(ledger):
    hook = {"webhook_url": "https://hooks.test", "webhook_secret": SECRET}
    *_, other = (ledger.submit("1. e5 *", owner, **hook) for owner in ("ann", "ann", "ann", "bob"))

    assert other in [each.ids["batch"] for each in claim(ledger.database, 2, Counter(), 60)]


def test_aggregators_that_claim_together_get_each_delivery_once(ledger):
    hook = {"webhook_url": "https://hooks.test", "webhook_secret": SECRET}
    ended = [ledger.submit("1. e5 *", owner, **hook) for owner in ("ann", "bob") * 6]

    def claim_all(_):
        claims = iter(lambda: claim(ledger.database, 2, Counter(), 60), [])
        return [each.ids["batch"] for claimed in claims for each in claimed]

    with ThreadPoolExecutor(4) as aggregators:
        shares = list(aggregators.map(claim_all, range(4)))

    assert sorted(batch for share in shares for batch in share) == sorted(ended)


def test_a_receiver_that_hangs_delays_no_other_senders_webhook(ledger, receiver, monkeypatch):
    for name, seconds in {"POLL_SECONDS": 0.02, "DRAIN_SECONDS": 0, "TIMEOUT_SECONDS": 600}.items():
        monkeypatch.setattr(webhooks, name, seconds)
    monkeypatch.setattr(webhooks, "AT_ONCE", AT_ONCE_PER_OWNER + 1)
    stop = threading.Event()
    sender = WebhookSender(ledger.database, LOOPBACK_ALLOWED, lambda _: ["127.0.0.1"])
    with socket.create_server(("127.0.0.1", 0)) as mute, ThreadPoolExecutor() as thread:
        mute_url = f"http://hooks.test:{mute.getsockname()[1]}"
        for _ in range(AT_ONCE_PER_OWNER + 2):
            ledger.submit("1. e5 *", "ann", webhook_url=mute_url, webhook_secret=SECRET)
        sending = thread.submit(sender.run, stop)
        try:
            with mute.accept()[0]:
                ledger.submit("1. e5 *", "bob", webhook_url=receiver.url, webhook_secret=SECRET)
                wait_for(lambda: receiver.requests, "the other sender's webhook", 20)
        finally:
            stop.set()
        sending.result()


def told(ledger, receiver):
    """Deliver all that is due, and return the requests that this made."""
    earlier = len(receiver.requests)
    feed.publish_for_endpoints(ledger.database)
    while send(ledger):
        pass
    return [(body, headers) for _, headers, body in receiver.requests[earlier:]]


def test_an_endpoint_hears_of_each_game_and_batch_as_the_feed_does(ledger, receiver):
    ledger.submit(seed=1)
    ledger.work_off()
    endpoint = endpoints.create(ledger.database, "ann", receiver.url, Topic.ALL)
    start = feed.page(ledger.database, "ann", 0, 100).cursor
    ledger.submit('[GameId "mine"] 1. e4 e5 *\n\n[White "Careless"] 1. e4 e4 *')
    ledger.submit(owner="eve")
    ledger.work_off()

    requests = told(ledger, receiver)

    heard = [verify_webhook(*request, endpoint.secret) for request in requests]
    polled = feed.page(ledger.database, "ann", start, 100)
    assert sorted(heard, key=lambda each: each.id) == polled.notifications
    types = [each.type for each in polled.notifications]
    assert types == ["game.rejected", "game.done", "batch.done"]
    assert polled.notifications[1].data.game_id == "mine"
    assert Webhook(endpoint.secret).verify(*requests[0])
    assert feed.page(ledger.database, "ann", polled.cursor, 100).notifications == []


def test_a_failed_delivery_is_logged_and_can_be_sent_again_under_a_new_secret(ledger, receiver):
    old = endpoints.create(ledger.database, "ann", receiver.url, Topic.GAMES)
    whose = ledger.database, "ann", old.id
    ledger.submit()
    ledger.work_off()
    receiver.status = 500
    assert len(told(ledger, receiver)) == 1
    [logged] = endpoints.log(*whose, None, 10).deliveries
    assert (logged.status, logged.fault, logged.attempts) == ("pending", "status 500", 1)

    receiver.status, new = 200, endpoints.change_secret(*whose)
    endpoints.redeliver(*whose, logged.id)

    [(body, headers)] = told(ledger, receiver)
    assert {verify_webhook(body, headers, each.secret).id for each in (old, new)} == {logged.id}
    assert [each.status for each in endpoints.log(*whose, None, 10).deliveries] == ["delivered"]
    assert cluster.figures(ledger.database).webhooks == 0
    for forged in ((body + b" ", headers, new.secret), (body, headers, SECRET), (body, {}, SECRET)):
        with pytest.raises(InputError, match="not signed"):
            verify_webhook(*forged)


def test_a_webhook_that_was_signed_long_ago_is_refused():
    with pytest.raises(InputError, match="five minutes"):
        verify_webhook(b"{}", signed_headers([SECRET], "msg_1", 1_700_000_000, "{}"), SECRET)


def test_an_endpoint_at_a_private_address_hears_nothing(ledger, receiver):
    endpoint = endpoints.create(ledger.database, "ann", receiver.url, Topic.BATCHES)
    ledger.submit()
    ledger.work_off()
    feed.publish_for_endpoints(ledger.database)

    assert send(ledger, allowed=[]) == 1

    [logged] = endpoints.log(ledger.database, "ann", endpoint.id, None, 10).deliveries
    assert "is not public" in logged.fault
    assert receiver.requests == []


def test_the_feed_skips_nothing_that_commits_late(ledger):
    if ledger.database.file:
        pytest.skip("SQLite's writers commit in turn")
    batch = ledger.batch(ledger.submit()).model_dump_json()
    with ledger.database.writing() as connection:
        connection.execute(
            notifications.insert().values(owner="ann", type="batch.done", created_at=1, batch=batch)
        )
        ledger.work_off()
        first = feed.page(ledger.database, "ann", 0, 100)

    second = feed.page(ledger.database, "ann", first.cursor, 100)

    assert (len(first.notifications), len(second.notifications)) == (2, 1)
