"""Handing what was sent without a key to one."""

from dataclasses import replace

import chess
import pytest
from sqlalchemy import func, select

from plymill.cluster.ledger import keyless, keys, listing, openings, positions
from plymill.cluster.ledger.events import edits, stored
from plymill.cluster.ledger.intake import Idempotency
from plymill.cluster.ledger.keyless import Holdings
from plymill.cluster.ledger.keys import KEYLESS
from plymill.cluster.ledger.schema import metadata
from plymill.model.batch import Queue
from tests.ledger.test_events import ROUND_1, SETUP, uploaded
from tests.support import game_of


@pytest.fixture
def key(ledger):
    return keys.create(ledger.database, "Chess club")[0]


def build_set(ledger, owner, name, moves=""):
    board = chess.Board()
    for san in moves.split():
        board.push_san(san)
    openings.start_build(ledger.database, owner, name, [board.epd()], "depth-4", ledger.roomy)


def finish(ledger, sets):
    ledger.work_off()
    for _ in range(sets):
        openings.finish_build(ledger.database)


def new_event(ledger, owner, content=SETUP, **details):
    return edits.create(ledger.database, owner, ledger.roomy, content, uploaded(ROUND_1), **details)


def test_everything_goes_to_the_key_and_running_work_ends_there(ledger, key):
    database = ledger.database
    batch = ledger.submit(2, KEYLESS)
    ledger.submit(1, KEYLESS, queue=Queue.LIVE)
    position = positions.submit(database, KEYLESS, game_of("e4"), "depth-4", ledger.roomy)
    event = new_event(ledger, KEYLESS)
    build_set(ledger, KEYLESS, "club")
    others = ledger.submit(1, "bob", seed=7)
    ledger.plan()
    out = ledger.take(3)

    assert keyless.adopt(database, key).holdings == Holdings(2, 1, 1, 1, 1)

    with database.reading() as connection:
        for table in (each for each in metadata.sorted_tables if "owner" in each.c):
            assert not connection.scalar(select(func.count()).where(table.c.owner == KEYLESS))
    assert listing.of_batch(database, key, batch, listing.Choice(status="pending"), 1, 9).count == 2
    ledger.report(*map(ledger.result, out))
    finish(ledger, sets=1)
    assert ledger.batch(batch, key).games.done == 2
    assert positions.get(database, key, position).result
    assert stored.head(database, key, event).event.batches
    assert openings.get(database, key, "club").status == "ready"
    assert ledger.batch(others, "bob").status == "done"
    assert keyless.adopt(database, key).holdings.describe() == ""


def test_a_key_that_succeeds_another_adopts_for_both(ledger, key):
    batch = ledger.submit(1, KEYLESS)

    keyless.adopt(ledger.database, keys.create(ledger.database, "Chess club", succeeds=key)[0])

    assert ledger.batch(batch, key)


def test_an_idempotency_key_that_both_used_stays_the_keys_own_and_nothing_is_lost(ledger, key):
    both, alone = Idempotency("both", "a"), Idempotency("alone", "a")
    adopted, own = (ledger.submit(1, owner, idempotency=both) for owner in (KEYLESS, key))
    single = ledger.submit(1, KEYLESS, idempotency=alone)
    adopted_event, own_event = (
        new_event(ledger, owner, idempotency=both) for owner in (KEYLESS, key)
    )

    keyless.adopt(ledger.database, key)

    assert [ledger.submit(1, key, idempotency=idempotency) for idempotency in (both, alone)] == [
        own,
        single,
    ]
    assert new_event(ledger, key, idempotency=both) == own_event
    assert ledger.batch(adopted, key)
    assert stored.head(ledger.database, key, adopted_event)


def test_a_set_whose_name_is_taken_is_renamed_and_its_events_keep_to_it(ledger, key):
    build_set(ledger, KEYLESS, "club", "e4")
    build_set(ledger, KEYLESS, "club-2", "c4")
    build_set(ledger, key, "club", "d4")
    finish(ledger, sets=3)
    adopted, own = (openings.get(ledger.database, owner, "club") for owner in (KEYLESS, key))
    searching = edits.searching(ledger.database, KEYLESS, "depth-4", "lichess", "club")
    event = new_event(ledger, KEYLESS, replace(SETUP, searching=searching))

    assert keyless.adopt(ledger.database, key).renamed == {"club": "club-3"}

    assert openings.get(ledger.database, key, "club") == own
    assert openings.get(ledger.database, key, "club-3").contents == adopted.contents
    assert (
        stored.load(ledger.database, key, event)[1].setup.searching.openings
        == adopted.contents.digest
    )
