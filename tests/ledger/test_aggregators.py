"""Games in the hands of aggregators: claims, leases, shares, engines and the cache."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import func, select, update

from plymill.cluster.ledger import (
    aggregators,
    batches,
    cluster,
    results,
    schema,
    states,
    unit_cache,
)
from plymill.cluster.messages import Failure
from plymill.model.batch import Queue
from plymill.planning.planner import Plan
from plymill.planning.unit import EngineId
from tests.ledger.by_hand import Ledger

OTHER_ENGINE = EngineId("Stockfish 19", "nn-b.nnue")
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def claim(ledger, limit=1):
    aggregators.renew(ledger.database, ledger.name, aggregators.Status())
    return aggregators.claim(ledger.database, ledger.name, str(ledger.engine), Queue.BULK, limit)


def lose_lease(ledger):
    with ledger.database.writing() as connection:
        own = update(schema.aggregators).filter_by(name=ledger.name)
        connection.execute(own.values(lease_until=0))


def records(ledger, batch_id):
    return [each.record for each in results.of_batch(ledger.database, "ann", batch_id).reports]


def totals(ledger):
    return cluster.figures(ledger.database).totals


def assert_counters_match_the_games(database):
    games, rows = schema.games, schema.batches
    with database.reading() as connection:
        by_state = select(games.c.batch_id, games.c.state, func.count()).group_by(
            games.c.batch_id, games.c.state
        )
        found = Counter({(batch, state): n for batch, state, n in connection.execute(by_state)})
        pending = Counter()
        for batch in connection.execute(select(rows)):
            for state in ("waiting", *schema.FINAL_STATUSES):
                assert getattr(batch, state) == found[batch.id, state]
            assert batch.pending == batch.waiting + found[batch.id, "searching"]
            assert (batch.first_waiting is None) == (batch.waiting == 0)
            pending[batch.owner] += batch.pending
        shares = select(schema.shares.c.owner, schema.shares.c.pending)
        assert dict(connection.execute(shares).all()) == +pending


def test_two_aggregators_claim_different_games_and_the_oldest_first(ledger):
    first, second = ledger.submit(3), ledger.submit(3, seed=1)
    other = Ledger(ledger.database)

    claims = [claim(each, 2) for each in (ledger, other, ledger)]

    assert [[(game.batch.id, game.index) for game in own] for own in claims] == [
        [(first, 0), (first, 1)],
        [(first, 2)],
        [(second, 0), (second, 1)],
    ]
    assert_counters_match_the_games(ledger.database)


def test_a_finished_batch_leaves_nothing_pending(ledger):
    batch_id = ledger.submit(3)

    ledger.work_off()

    batch = ledger.batch(batch_id)
    assert (batch.status, batch.games.done, batch.positions.pending) == ("done", 3, 0)
    assert totals(ledger)["engine_positions"] == batch.positions.total
    assert (totals(ledger)["bulk_positions"], ledger.coordinator.held) == (0, 0)
    assert_counters_match_the_games(ledger.database)


def test_a_dead_aggregators_games_pass_on_and_its_late_write_changes_nothing(ledger):
    batch_id = ledger.submit(2)
    late = [states.Outcome(game.key, "failed") for game in claim(ledger, 2)]
    heir = Ledger(ledger.database)
    assert aggregators.take_over(ledger.database) == 0

    lose_lease(ledger)
    assert aggregators.take_over(ledger.database) == 2
    heir.plan()

    assert not aggregators.end(ledger.database, ledger.name, late)
    assert not aggregators.claim(ledger.database, ledger.name, str(ledger.engine), Queue.BULK, 1)
    heir.work_off()
    assert [record.status for record in records(ledger, batch_id)] == ["done", "done"]
    assert_counters_match_the_games(ledger.database)


def test_an_heir_searches_only_what_the_dead_one_had_not(ledger):
    ledger.submit()
    ledger.plan()
    first, *others = ledger.take()
    ledger.report(ledger.result(first))
    aggregators.resign(ledger.database, ledger.name)

    assert Ledger(ledger.database).work_off() == len(others)


def test_a_claim_whose_answer_was_lost_is_given_back(ledger):
    batch_id = ledger.submit()
    claim(ledger)

    ledger.work_off()

    assert ledger.batch(batch_id).games.done == 1


def test_equal_games_are_searched_once_whether_sent_together_or_later(ledger):
    ledger.submit(1, seed=1)
    alone = ledger.work_off()
    together = [ledger.submit(1, seed=2), ledger.submit(1, "bob", seed=2)]

    assert ledger.work_off() == alone
    again = ledger.submit(1, seed=2)
    assert ledger.work_off() == 0
    assert ledger.batch(together[0]).status == ledger.batch(again).status == "done"
    assert ledger.batch(together[1], "bob").status == "done"


@on_sqlite
def test_cancelling_a_game_stops_its_units_but_does_not_strand_its_twin(ledger):
    first, second, alone = ledger.submit(), ledger.submit(), ledger.submit(seed=1)
    ledger.plan()
    unsent = ledger.coordinator.lanes[ledger.engine, Queue.BULK].unsent

    ledger.cancel(first)
    ledger.cancel(alone)

    assert ledger.work_off() == unsent / 2
    assert (ledger.batch(first).status, ledger.batch(second).status) == ("cancelled", "done")


def test_owners_get_equal_cost_and_a_latecomer_has_saved_up_none(ledger):
    ledger.submit(40, "early", preset="nodes-100000")
    claim(ledger, 10)
    ledger.submit(20, "dear", preset="nodes-400000")

    served = [claim(ledger)[0].batch.owner for _ in range(15)]

    assert served[0] == "dear"
    assert Counter(served) == {"early": 12, "dear": 3}


@on_sqlite
def test_each_free_place_goes_to_the_owner_with_the_fewest_units_out(ledger):
    ledger.submit(8, "big")
    ledger.plan()
    lane = ledger.coordinator.lanes[ledger.engine, Queue.BULK]
    list(lane.take(4))
    ledger.submit(2, "small", seed=1)
    ledger.plan()

    assert Counter(unit.owner for unit in lane.take(8)) == {"small": 6, "big": 2}


@on_sqlite
def test_outages_never_fail_a_game(ledger):
    batch_id = ledger.submit()
    ledger.plan()
    for _ in range(5):
        declined, *_ = ledger.take()
        ledger.report(Failure(declined.task_id, "no engine", is_try=False))
        ledger.coordinator.lanes[ledger.engine, Queue.BULK].review_leases(None, now=100)

    ledger.work_off()

    assert ledger.batch(batch_id).games.done == 1


@on_sqlite
def test_a_failure_counts_once_even_if_its_lease_ran_out(ledger):
    batch_id = ledger.submit("1. e4 *")
    ledger.plan()
    failed = []
    for _ in range(3):
        (task,) = ledger.take(1)
        ledger.coordinator.lanes[ledger.engine, Queue.BULK].review_leases(None, now=100)
        ledger.report(*[Failure(task.task_id, "it hung", is_try=True)] * 3)
        failed.append(ledger.batch(batch_id).games.failed)

    assert failed == [0, 0, 1]


@on_sqlite
def test_a_retried_game_has_all_its_tries_for_a_unit_that_was_still_out(ledger):
    batch_id = ledger.submit()
    ledger.plan()
    ledger.fail(*ledger.take())
    ledger.fail(*ledger.take())
    fatal, late, *_ = ledger.take()
    ledger.fail(fatal)
    assert ledger.batch(batch_id).games.failed == 1

    batches.retry(ledger.database, "ann", batch_id, ledger.roomy)
    ledger.plan()
    ledger.fail(late)

    assert ledger.batch(batch_id).games.failed == 0


@on_sqlite
def test_a_result_counts_once_and_only_from_the_batchs_engine(ledger):
    ledger.submit()
    ledger.plan()
    (task,) = ledger.take(1)
    result = ledger.result(task)

    foreign = ledger.report(ledger.result(task, OTHER_ENGINE), replace(result, findings=()))

    assert [foreign, ledger.report(result, result), ledger.report(result)] == [0, 1, 0]
    assert totals(ledger)["nodes"] == 100 * len(result.findings)


@on_sqlite
@pytest.mark.parametrize("step", ["next_pass", "scored"])
def test_a_fault_in_one_game_fails_that_game_alone(ledger, monkeypatch, step):
    batch_id, sound = ledger.submit(3), getattr(Plan, step)

    def faulty(plan, *rest):
        if plan.game.tags["White"] == "Random 1":
            raise ZeroDivisionError
        return sound(plan, *rest)

    monkeypatch.setattr(Plan, step, faulty)
    ledger.work_off()

    assert [record.status for record in records(ledger, batch_id)] == ["done", "failed", "done"]


def test_a_batch_keeps_its_engine_when_the_pin_moves(ledger):
    old = ledger.submit(2)
    ledger.plan(games=1)
    cluster.move_pin(ledger.database, OTHER_ENGINE)
    new = ledger.submit()

    ledger.work_off()
    assert "No worker with Stockfish 19" in ledger.batch(new).stalled
    Ledger(ledger.database, OTHER_ENGINE).work_off()

    assert [record.engine.name for record in records(ledger, old)] == ["Stockfish 15.1"] * 2
    assert [record.engine.name for record in records(ledger, new)] == ["Stockfish 19"]


def test_unfinished_batches_can_be_moved_to_another_engine(ledger):
    finished = ledger.submit()
    whole_game = ledger.work_off()
    unfinished = ledger.submit(seed=1)
    ledger.plan()
    late = ledger.take()

    assert cluster.move_unfinished(ledger.database, OTHER_ENGINE) == 1
    ledger.report(*map(ledger.result, late))
    ledger.plan()

    assert cluster.figures(ledger.database).engines == {str(OTHER_ENGINE)}
    assert Ledger(ledger.database, OTHER_ENGINE).work_off() == whole_game
    assert records(ledger, finished)[0].engine.name == "Stockfish 15.1"
    assert records(ledger, unfinished)[0].engine.name == "Stockfish 19"
    assert_counters_match_the_games(ledger.database)


def test_a_batch_sent_before_any_worker_gets_the_first_engine(database):
    ledger = Ledger(database)
    batch_id = ledger.submit()
    assert ledger.batch(batch_id).engine is None

    ledger.work_off()

    assert ledger.batch(batch_id).engine == str(ledger.engine)
    assert ledger.batch(batch_id).games.done == 1


def test_cancelling_retrying_and_erasing_go_in_steps(ledger, monkeypatch):
    for module in (states, batches):
        monkeypatch.setattr(module, "STEP_ROWS", 2)
    batch_id = ledger.submit(7)
    claim(ledger, 2)

    ledger.cancel(batch_id)
    assert ledger.batch(batch_id).games.cancelled == 7
    assert_counters_match_the_games(ledger.database)
    batches.retry(ledger.database, "ann", batch_id, ledger.roomy)
    assert ledger.batch(batch_id).games.pending == 7
    assert_counters_match_the_games(ledger.database)
    batches.remove(ledger.database, "ann", batch_id)
    assert totals(ledger)["bulk_positions"] == 0
    assert_counters_match_the_games(ledger.database)


def test_an_aggregator_finishes_a_cancelling_whose_api_died(ledger, monkeypatch):
    batch_id = ledger.submit(2)
    monkeypatch.setattr(batches, "in_steps", lambda _: None)
    ledger.cancel(batch_id)
    assert (claim(ledger), ledger.batch(batch_id).status) == ([], "running")

    while batches.finish_cancelling(ledger.database):
        pass

    assert ledger.batch(batch_id).status == "cancelled"


def test_a_flood_of_units_that_are_used_once_spares_those_that_are_used_again(database):
    unit_cache.store(database, {"opening": b"1", "rare": b"2"}, [], {})
    unit_cache.store(database, {}, ["opening"], {})
    for flood in range(3):
        unit_cache.store(database, {f"{flood}.{n}": b"3" for n in range(4)}, [], {})
        unit_cache.evict(database, max_units=5, unused_since=0)

    kept = unit_cache.look_up(database, ["opening", "rare", "1.3", "2.0", "2.3"])

    assert kept.keys() == {"opening", "2.0", "2.3"}
    assert cluster.figures(database).totals["cached_units"] == 5


def test_units_that_were_used_again_leave_half_of_the_cache_to_new_ones(database):
    old, new = ({f"{age}{n}": b"1" for n in range(4)} for age in ("old", "new"))
    unit_cache.store(database, old, list(old), {})
    unit_cache.store(database, new, [], {})

    unit_cache.evict(database, max_units=4, unused_since=0)

    assert [len(unit_cache.look_up(database, keys)) for keys in (old, new)] == [2, 2]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_writers_at_once_lose_no_game_and_keep_the_counters_right(ledger):
    database = ledger.database
    batch_ids = [ledger.submit("1. e4 *\n\n" * 60) for _ in range(3)]

    def aggregate(_):
        own, ended = Ledger(database), 0
        while claimed := claim(own, 4) + claim(own, 3):
            outcomes = [states.Outcome(game.key, "done") for game in claimed]
            ended += len(aggregators.end(database, own.name, outcomes))
        return ended

    def meddle():
        for batch_id in random.Random(1).choices(batch_ids, k=6):
            ledger.cancel(batch_id)
            batches.retry(database, "ann", batch_id, ledger.roomy)

    with ThreadPoolExecutor(5) as pool:
        meddling = pool.submit(meddle)
        ended = sum(pool.map(aggregate, range(4)))
        meddling.result()

    assert ended + aggregate(None) == 180
    assert [ledger.batch(each).status for each in batch_ids] == ["done"] * 3
    assert_counters_match_the_games(database)
    with database.reading() as connection:
        orders = select(schema.games.c.batch_id, schema.games.c.finish_order).distinct()
        assert len(connection.execute(orders).all()) == 180
