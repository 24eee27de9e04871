import errno
import io
import random
import zipfile

import pytest
from sqlalchemy import event, func, select

from ops.harness.games import random_games
from plymill.cluster.ledger import batches, intake, results, uploads
from plymill.cluster.ledger.intake import Idempotency
from plymill.cluster.ledger.schema import upload_chunks
from plymill.cluster.ledger.shares import Quota
from plymill.model.errors import ConflictError, LimitError, QuotaError, StorageFullError
from plymill.reading.limits import Limits
from plymill_workers.reader import Reading

BIG = "".join(f'[White "{number}"]\n\n1. e4 *\n\n' for number in range(700))


def submit_file(ledger, content, quota=None, first=BIG, owner="ann"):
    files = [("big.pgn", lambda: io.BytesIO(content))]
    order = ledger.submission(owner)
    return intake.submit(ledger.database, order, quota or ledger.roomy, ledger.chunk(first), files)


def read_to_the_end(ledger, batch_id, limits=None):
    reading = Reading(
        ledger.database, limits or Limits(), batch_id, ledger.batch(batch_id).games.total
    )
    while reading.read_on():
        pass


def whites(ledger, batch_id):
    found = results.of_batch(ledger.database, "ann", batch_id).reports
    return [report.record.tags["White"] for report in found]


def stored_chunks(ledger):
    with ledger.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(upload_chunks))


def test_games_that_need_no_search_end_as_they_are_stored(ledger):
    batch = ledger.batch(ledger.submit('[White "A"]\n\n1-0\n\n[White "B"]\n\n1. e5 *\n'))

    assert (batch.status, batch.games.no_moves, batch.games.rejected) == ("done", 1, 1)


def test_a_big_upload_is_read_on_from_where_the_request_stopped(ledger):
    batch_id = submit_file(ledger, BIG.encode())
    assert ledger.batch(batch_id).status == "reading"

    read_to_the_end(ledger, batch_id)

    assert whites(ledger, batch_id) == [str(number) for number in range(700)]
    assert (ledger.batch(batch_id).status, stored_chunks(ledger)) == ("running", 0)


def test_two_readers_of_one_upload_store_each_game_once(ledger):
    batch_id = submit_file(ledger, BIG.encode())
    _, stored = uploads.claim(ledger.database, [])
    slow = Reading(ledger.database, Limits(), batch_id, stored)
    Reading(ledger.database, Limits(), batch_id, stored).read_on()

    assert not slow.read_on()
    read_to_the_end(ledger, batch_id)
    assert whites(ledger, batch_id) == [str(number) for number in range(700)]


def test_an_archive_of_several_chunks_is_read_whole(ledger):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("photo.jpg", random.Random(0).randbytes(uploads.CHUNK_BYTES + 1000))
        members.writestr("games.pgn", BIG)
    batch_id = submit_file(ledger, archive.getvalue())
    assert stored_chunks(ledger) == 2

    read_to_the_end(ledger, batch_id)

    assert len(whites(ledger, batch_id)) == 700


def test_an_upload_found_to_be_past_a_limit_fails_and_names_it(ledger):
    batch_id = submit_file(ledger, BIG.encode())

    read_to_the_end(ledger, batch_id, Limits(max_upload_games=500))

    batch = ledger.batch(batch_id)
    assert (batch.status, batch.games.pending, batch.unread.games) == ("failed", 0, 400)
    assert "PLYMILL_MAX_UPLOAD_GAMES" in batch.error


def test_an_upload_that_is_now_split_into_other_games_fails_and_skips_none(ledger):
    batch_id = submit_file(ledger, BIG.encode(), first=BIG.replace("e4", "e4 e5"))

    read_to_the_end(ledger, batch_id)

    assert "Send it again" in ledger.batch(batch_id).error


def test_a_reader_takes_one_upload_of_each_owner_and_leaves_the_next_to_another(ledger):
    first, _, other = (submit_file(ledger, BIG.encode(), owner=o) for o in ("ann", "ann", "bob"))

    claims = [uploads.claim(ledger.database, own) for own in ([], [first], [first, other])]

    assert [claim and claim[0] for claim in claims] == [first, other, None]
    assert uploads.claim(ledger.database, [])[0] not in (first, other)
    assert not uploads.any_unclaimed(ledger.database)


def test_an_idempotency_key_gives_one_batch_to_each_sender(ledger):
    same = {"idempotency": Idempotency("k", "a")}

    assert ledger.submit(**same) == ledger.submit(**same) != ledger.submit(owner="bob", **same)
    with pytest.raises(ConflictError):
        ledger.submit(idempotency=Idempotency("k", "b"))


def test_the_quota_counts_a_senders_own_pending_games(ledger):
    quota = Quota(pending_games=3, unread_uploads=1)

    def submit(games, owner="ann"):
        chunk = ledger.chunk(random_games(games, plies=4))
        return intake.submit(ledger.database, ledger.submission(owner), quota, chunk)

    submit(2)
    submit(3, "bob")
    with pytest.raises(QuotaError, match="3 pending games"):
        submit(2)
    with pytest.raises(LimitError, match="3 pending games"):
        submit(4)
    ledger.work_off()
    submit(3)


def test_an_upload_that_is_refused_leaves_no_chunk(ledger):
    quota = Quota(pending_games=10_000, unread_uploads=1)
    submit_file(ledger, BIG.encode(), quota)

    with pytest.raises(QuotaError, match="still being read"):
        submit_file(ledger, BIG.encode(), quota)
    assert stored_chunks(ledger) == 1


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_full_disk_refuses_the_upload_and_harms_nothing(ledger):
    earlier = ledger.submit(2)
    with ledger.database.reading() as connection:
        event.listen(
            connection.engine,
            "checkout",
            lambda driver, *_: driver.execute("PRAGMA max_page_count = 800"),
        )

    with pytest.raises(StorageFullError):
        submit_file(ledger, bytes(3 * uploads.CHUNK_BYTES))

    ledger.work_off()
    assert stored_chunks(ledger) == 0
    listed, _ = batches.page(ledger.database, "ann", None, 10)
    assert [(batch.id, batch.games.done) for batch in listed] == [(earlier, 2)]


def test_an_upload_outlasts_a_disk_that_is_full_while_it_is_read(ledger, monkeypatch):
    def full_disk():
        raise OSError(errno.ENOSPC, "No space left on device")

    batch_id = submit_file(ledger, BIG.encode())
    with monkeypatch.context() as patch:
        patch.setattr(uploads, "stored_files", lambda *_: [("big.pgn", full_disk)])
        read_to_the_end(ledger, batch_id)
    assert ledger.batch(batch_id).status == "reading"

    read_to_the_end(ledger, batch_id)

    assert len(whites(ledger, batch_id)) == 700
