import io
import time

import pytest
from sqlalchemy import func, select, update

from plymill.cluster.ledger import batches, cluster, results, retention, schema, uploads
from plymill.cluster.ledger.intake import Idempotency
from plymill.model.errors import NotFoundError
from plymill.planning.presets import position_cost, preset_named

DAY = 86_400


def rows_in(ledger, table):
    with ledger.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def finished_since(ledger, batch_id, cursor, limit=None):
    found = results.of_batch(ledger.database, "ann", batch_id, after=cursor, limit=limit)
    return [(report.record.index, report.record.status) for report in found.reports], found.cursor


def finish_one_game(ledger):
    ledger.plan(games=1)
    ledger.report(*map(ledger.result, ledger.take()))
    ledger.plan(games=1)


def sweep(ledger, keep_seconds=None, max_cached_units=1000):
    while retention.sweep(ledger.database, keep_seconds, max_cached_units):
        pass


def test_a_cursor_gives_each_game_once_in_the_order_of_finishing(ledger):
    batch_id = ledger.submit("1. e4 *\n\n1. d4 *\n\n1. e5 *\n\n1. c4 *\n\n1. f4 *\n")

    at_once, cursor = finished_since(ledger, batch_id, 0)
    finish_one_game(ledger)
    ledger.cancel(batch_id)
    next_two, cursor = finished_since(ledger, batch_id, cursor, limit=2)
    rest, cursor = finished_since(ledger, batch_id, cursor, limit=10)

    assert at_once == [(2, "rejected")]
    assert next_two == [(0, "done"), (1, "cancelled")]
    assert rest == [(3, "cancelled"), (4, "cancelled")]
    assert finished_since(ledger, batch_id, cursor) == ([], cursor)


def test_cancelling_keeps_what_is_done_and_empties_the_queue(ledger):
    batch_id = ledger.submit(3)
    finish_one_game(ledger)
    ledger.plan()

    ledger.cancel(batch_id)

    batch = ledger.batch(batch_id)
    assert (batch.status, batch.games.done, batch.games.cancelled) == ("cancelled", 1, 2)
    assert sum(cluster.figures(ledger.database).pending_positions.values()) == 0
    ledger.renew()
    assert ledger.take() == []


def test_cancelling_a_finished_batch_changes_nothing(ledger):
    batch_id = ledger.submit()
    ledger.work_off()
    before = ledger.batch(batch_id)

    ledger.cancel(batch_id)

    assert ledger.batch(batch_id) == before


def test_deleting_erases_the_batch_and_frees_its_idempotency_key(ledger, monkeypatch):
    monkeypatch.setattr(batches, "STEP_ROWS", 2)
    batch_id = ledger.submit(5, idempotency=Idempotency("k"))
    ledger.plan()
    late = ledger.take()

    batches.remove(ledger.database, "ann", batch_id)
    ledger.report(*map(ledger.result, late))

    with pytest.raises(NotFoundError):
        ledger.batch(batch_id)
    assert [rows_in(ledger, t) for t in (schema.batches, schema.games, schema.shares)] == [0, 0, 0]
    assert ledger.submit(idempotency=Idempotency("k")) != batch_id


def test_the_estimate_counts_own_earlier_batches_and_a_fair_share_of_others(ledger):
    first, second = ledger.submit(1), ledger.submit(1)
    ledger.submit(10, "bob")
    ledger.renew(cost_per_second={str(ledger.engine): 31 * position_cost(preset_named("depth-4"))})

    assert [ledger.batch(first).eta_seconds, ledger.batch(second).eta_seconds] == [2, 4]
    listed, _ = batches.page(ledger.database, "ann", None, 10)
    assert [batch.eta_seconds for batch in listed] == [4, 2]


def test_the_estimate_goes_by_cost_and_not_by_positions(ledger):
    cheap = ledger.submit(1, preset="nodes-100000")
    dear = ledger.submit(1, preset="nodes-1000000")
    ledger.renew(cost_per_second={str(ledger.engine): 3_100_000})

    assert ledger.batch(cheap).eta_seconds == 1
    assert ledger.batch(dear).eta_seconds == 11


def test_a_waiting_batch_says_which_role_is_missing(ledger):
    batch_id = ledger.submit()
    assert "No aggregator" in ledger.batch(batch_id).stalled

    ledger.renew(slots={})

    assert "No worker with Stockfish 15.1" in ledger.batch(batch_id).stalled


def test_retention_erases_only_batches_that_ended_long_ago(ledger):
    old, recent = ledger.submit(seed=1), ledger.submit(seed=2)
    ledger.work_off()
    unfinished = ledger.submit(seed=3)
    with ledger.database.writing() as connection:
        connection.execute(update(schema.batches).values(created_at=1))
        long_ago = update(schema.batches).values(finished_at=time.time() - 3 * DAY)
        connection.execute(long_ago.where(schema.batches.c.id == old))

    sweep(ledger)
    assert rows_in(ledger, schema.batches) == 3
    sweep(ledger, keep_seconds=2 * DAY)

    kept, _ = batches.page(ledger.database, "ann", None, 10)
    assert [batch.id for batch in kept] == [unfinished, recent]
    assert rows_in(ledger, schema.games) == 2


def test_the_cache_is_bounded_by_size_and_by_age(ledger):
    ledger.submit(3)
    ledger.work_off()

    sweep(ledger, max_cached_units=4)
    assert rows_in(ledger, schema.unit_cache) == 4
    sweep(ledger, keep_seconds=1e-6)
    assert rows_in(ledger, schema.unit_cache) == 0


def test_chunks_that_a_dead_api_left_are_swept_up(ledger):
    uploads.store(ledger.database, "nobatch", [("games.pgn", lambda: io.BytesIO(b"1. e4 *"))])
    sweep(ledger)
    assert rows_in(ledger, schema.upload_chunks) == 1
    with ledger.database.writing() as connection:
        connection.execute(update(schema.upload_chunks).values(created_at=0))

    sweep(ledger)

    assert rows_in(ledger, schema.upload_chunks) == 0


def test_many_small_batches_expire_in_one_sweep(ledger):
    for _ in range(5):
        ledger.submit("1. e5 *")

    retention.sweep(ledger.database, 1e-6, 1000)

    assert rows_in(ledger, schema.batches) == 0


def test_a_batch_outlasts_its_time_while_its_webhook_is_tried(ledger):
    ledger.submit("1. e5 *", webhook_url="https://hooks.test", webhook_secret="secret")

    sweep(ledger, keep_seconds=1e-6)

    assert rows_in(ledger, schema.deliveries) == 1


def test_results_break_off_with_an_error_if_their_batch_is_erased_meanwhile(ledger, monkeypatch):
    monkeypatch.setattr(results, "PAGE_GAMES", 2)
    reports = results.of_batch(ledger.database, "ann", ledger.submit("1. e5 *\n\n" * 5)).reports
    next(reports)

    sweep(ledger, keep_seconds=1e-6)

    with pytest.raises(NotFoundError):
        list(reports)


def test_a_damaged_game_fails_alone(ledger):
    batch_id = ledger.submit(2)
    with ledger.database.writing() as connection:
        connection.execute(update(schema.games).where(schema.games.c.number == 0).values(game=b"?"))

    ledger.work_off()

    counts = ledger.batch(batch_id).games
    assert (counts.failed, counts.done) == (1, 1)
