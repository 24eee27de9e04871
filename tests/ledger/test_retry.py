"""Cancelling a batch, also while its upload is read, and going on with it."""

import gzip
import io
import json
import zipfile
from collections import Counter
from dataclasses import replace

import pytest
from sqlalchemy import func, select, update

from ops.harness.games import random_games
from plymill.cluster.ledger import batches, cluster, deliveries, intake, results, retention, uploads
from plymill.cluster.ledger.batches import retry
from plymill.cluster.ledger.schema import upload_chunks
from plymill.model.batch import Unread, unread_reports
from plymill.model.errors import QuotaError
from plymill.reading.limits import Limits
from plymill_workers.reader import Reading

GAMES = 12
PGN = "".join(f'[Event "Open"]\n[Round "{n}"]\n\n1. e4 e5 2. Nf3 *\n\n' for n in range(GAMES))


@pytest.fixture(autouse=True)
def small_commits(monkeypatch):
    monkeypatch.setattr(intake, "CHUNK_GAMES", 3)


def upload(ledger, content=None, **details):
    files = [("big", lambda: io.BytesIO(content or PGN.encode()))]
    order = ledger.submission(**details)
    return intake.submit(ledger.database, order, ledger.roomy, ledger.chunk(PGN), files)


def cancel(ledger, batch_id):
    ledger.cancel(batch_id)
    return ledger.batch(batch_id)


def go_on(ledger, batch_id, **quota):
    retry(ledger.database, "ann", batch_id, replace(ledger.roomy, **quota))


def finish(ledger, **limits):
    while claimed := uploads.claim(ledger.database, []):
        reading = Reading(ledger.database, Limits(**limits), *claimed)
        while reading.read_on():
            pass
    ledger.work_off()


def records(ledger, batch_id):
    found = results.of_batch(ledger.database, "ann", batch_id).reports
    return [report.record.model_dump(exclude={"id"}) for report in found]


def chunks(ledger):
    with ledger.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(upload_chunks))


def zipped(text):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as members:
        members.writestr("games.pgn", text)
    return archive.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        PGN.encode(),
        PGN.replace("\n", "\r\n").encode("utf-16"),
        gzip.compress(PGN.encode()),
        zipped(PGN),
        b"1. e4 e5 2. Nf3 *\n\n" * GAMES,
        json.dumps([{"moves": "e4 e5 Nf3"}] * GAMES).encode(),
    ],
    ids=["pgn", "utf-16", "gzip", "zip", "no tags", "json"],
)
def test_a_batch_cancelled_while_it_is_read_counts_the_games_left(ledger, content):
    batch = cancel(ledger, upload(ledger, content))

    assert (batch.status, batch.games.total) == ("cancelled", 3)
    assert batch.unread == Unread(games=9, is_kept=True)
    assert "9 more games" in unread_reports(batch)[0].record.error.message
    assert cluster.figures(ledger.database).unread_uploads == 0


def test_a_batch_that_was_read_whole_has_nothing_unread_and_goes_on(ledger):
    batch_id = ledger.submit(2)
    ledger.plan()
    late = ledger.take()
    assert cancel(ledger, batch_id).unread is None

    go_on(ledger, batch_id)
    ledger.report(*map(ledger.result, late))
    ledger.work_off()

    batch = ledger.batch(batch_id)
    assert (batch.status, batch.games.done, batch.games.cancelled) == ("done", 2, 0)
    assert (batch.positions.pending, unread_reports(batch)) == (0, [])


def test_a_retry_reads_on_to_the_records_of_a_calm_run(ledger):
    batch_id = upload(ledger)
    ledger.work_off()
    for _ in range(2):
        Reading(ledger.database, Limits(), *uploads.claim(ledger.database, [])).read_on()
        ledger.plan()
        cancel(ledger, batch_id)
        go_on(ledger, batch_id)
        go_on(ledger, batch_id)
    assert ledger.batch(batch_id).status == "reading"
    calm = upload(ledger)

    finish(ledger)

    batch, expected = ledger.batch(batch_id), ledger.batch(calm)
    assert (batch.status, batch.unread, chunks(ledger)) == ("done", None, 0)
    assert (batch.games, batch.positions) == (expected.games, expected.positions)
    assert records(ledger, batch_id) == records(ledger, calm)
    followed = results.of_batch(ledger.database, "ann", batch_id, after=0).reports
    assert sorted(report.record.index for report in followed) == list(range(GAMES))


def test_a_reader_stops_at_a_cancelled_batch(ledger):
    batch_id = upload(ledger)
    reading = Reading(ledger.database, Limits(), *uploads.claim(ledger.database, []))
    before = cancel(ledger, batch_id)

    assert not reading.read_on()
    assert ledger.batch(batch_id) == before


def test_a_batch_that_passed_a_limit_goes_on_once_the_limit_is_raised(ledger):
    batch_id = upload(ledger)
    finish(ledger, max_upload_games=7)
    failed = ledger.batch(batch_id)
    assert (failed.status, failed.games.total + failed.unread.games) == ("failed", GAMES)

    go_on(ledger, batch_id)
    finish(ledger)

    batch = ledger.batch(batch_id)
    assert (batch.status, batch.error, batch.games.done) == ("done", None, GAMES)


def test_a_webhook_tells_of_the_unread_part_and_never_of_it_after_the_batch_is_done(ledger):
    def due():
        claimed = deliveries.claim(ledger.database, 10, Counter(), -1)
        return [json.loads(each.body) for each in claimed]

    batch_id = upload(ledger, webhook_url="https://hooks.test", webhook_secret="secret")
    cancel(ledger, batch_id)
    [told] = due()
    assert (told["type"], told["data"]["unread"]["games"]) == ("batch.cancelled", 9)

    go_on(ledger, batch_id)
    finish(ledger)

    assert [(told["type"], told["data"]["unread"]) for told in due()] == [("batch.done", None)]


def test_a_retry_keeps_to_the_quota_and_fits_once_nothing_else_is_pending(ledger):
    batch_id = upload(ledger)
    before = cancel(ledger, batch_id)
    upload(ledger)

    for quota in ({"pending_games": 5}, {"unread_uploads": 1}):
        with pytest.raises(QuotaError):
            go_on(ledger, batch_id, **quota)
    assert ledger.batch(batch_id) == before

    finish(ledger)
    go_on(ledger, batch_id, pending_games=2, unread_uploads=1)
    assert ledger.batch(batch_id).games.pending == 3


@pytest.mark.parametrize("outcome", ["deleted", "expired"])
def test_an_unread_upload_is_kept_as_long_as_its_batch_and_no_longer(ledger, outcome):
    batch_id = upload(ledger)
    cancel(ledger, batch_id)
    with ledger.database.writing() as connection:
        connection.execute(update(upload_chunks).values(created_at=0))
    retention.sweep(ledger.database, None, 1000)
    assert chunks(ledger) == 1

    if outcome == "deleted":
        batches.remove(ledger.database, "ann", batch_id)
    else:
        retention.sweep(ledger.database, 1e-6, 1000)

    assert chunks(ledger) == 0


def test_a_retry_of_a_batch_that_is_done_changes_nothing(ledger):
    batch_id = ledger.submit(random_games(1))
    ledger.work_off()
    before = ledger.batch(batch_id)

    go_on(ledger, batch_id)

    assert ledger.batch(batch_id) == before
