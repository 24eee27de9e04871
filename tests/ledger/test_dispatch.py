from collections import Counter
from dataclasses import replace

import pytest
from sqlalchemy import func, select, update

from plymill.cluster.ledger import cluster, dispatch, planning, results
from plymill.cluster.ledger.schema import games, units
from plymill.cluster.messages import Failure, Heartbeat
from plymill.planning import presets
from plymill.planning.unit import EngineId
from plymill_migrations.schema import upgrade
from plymill_workers import passes

OTHER_ENGINE = EngineId("Stockfish 19", "nn-b.nnue")


def column_of(ledger, tasks, column):
    with ledger.database.reading() as connection:
        values = dict(connection.execute(select(units.c.id, column)).all())
    return [values[task.task_id.unit_id] for task in tasks]


def unit_count(ledger):
    with ledger.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(units))


def let_leases_run_out(ledger):
    with ledger.database.writing() as connection:
        connection.execute(update(units).values(lease_until=0))


def engines_in(ledger, batch_id):
    found = results.of_batch(ledger.database, "ann", batch_id).reports
    return [report.record.engine.name for report in found]


def test_only_a_few_games_have_units_and_the_oldest_go_first(ledger):
    ledger.submit(10)
    ledger.plan(games_each=3)

    served = column_of(ledger, ledger.take(), units.c.game_id)

    assert served == sorted(served)
    assert set(served) == {1, 2, 3}


def test_a_finished_game_leaves_no_unit(ledger):
    batch_id = ledger.submit(3)

    ledger.work_off()

    batch = ledger.batch(batch_id)
    assert (batch.status, batch.games.done, batch.positions.pending) == ("done", 3, 0)
    assert unit_count(ledger) == 0
    assert cluster.read_state(ledger.database).engine_positions == batch.positions.total


def test_equal_games_are_searched_once_whether_sent_together_or_later(ledger):
    ledger.submit(1, seed=1)
    alone = ledger.work_off()
    together = [ledger.submit(1, seed=2), ledger.submit(1, "bob", seed=2)]

    assert ledger.work_off() == alone
    again = ledger.submit(1, seed=2)
    assert ledger.work_off() == 0
    assert ledger.batch(together[0]).status == ledger.batch(again).status == "done"
    assert ledger.batch(together[1], "bob").status == "done"


def test_cancelling_a_game_does_not_strand_its_twin(ledger):
    first, second = ledger.submit(), ledger.submit()
    ledger.plan()
    ledger.take()

    ledger.cancel(first)
    ledger.work_off()

    assert (ledger.batch(first).status, ledger.batch(second).status) == ("cancelled", "done")


def test_a_small_sender_gets_as_many_slots_as_a_big_one(ledger):
    ledger.submit(40, "big")
    ledger.plan(games_each=8)
    out = ledger.take(4)
    ledger.submit(4, "small", seed=1)
    ledger.plan(games_each=8)

    served = Counter()
    for _ in range(16):
        ledger.report(ledger.result(out.pop(0)))
        out += ledger.take(1)
        served.update(column_of(ledger, out[-1:], units.c.owner))

    assert min(served["big"], served["small"]) >= 6


def test_a_lease_runs_out_unless_the_unit_is_queued_or_alive(ledger):
    ledger.submit()
    ledger.plan()
    queued, alive, lost = ledger.take(3)
    let_leases_run_out(ledger)

    ledger.report(Heartbeat(ledger.result(alive).key))

    assert dispatch.review_leases(ledger.database, [queued.task_id]) == 1
    assert ledger.take(1)[0].task_id == replace(lost.task_id, send=2)


def test_outages_never_fail_a_game(ledger):
    batch_id = ledger.submit()
    ledger.plan()
    for _ in range(5):
        declined, *_ = ledger.take()
        ledger.report(Failure(declined.task_id, "no engine", is_try=False))
        let_leases_run_out(ledger)
        dispatch.review_leases(ledger.database, [])

    ledger.work_off()

    assert ledger.batch(batch_id).games.done == 1


def test_a_failure_counts_once_even_if_its_lease_ran_out(ledger):
    batch_id = ledger.submit()
    ledger.plan()
    failed = []
    for _ in range(3):
        (task,) = ledger.take(1)
        let_leases_run_out(ledger)
        dispatch.review_leases(ledger.database, [])
        ledger.report(*[Failure(task.task_id, "it hung", is_try=True)] * 3)
        failed.append(ledger.batch(batch_id).games.failed)

    assert failed == [0, 0, 1]


def test_a_result_counts_once_and_only_from_the_pinned_engine(ledger):
    ledger.submit()
    ledger.plan()
    (task,) = ledger.take(1)
    result = ledger.result(task)

    foreign = ledger.report(ledger.result(task, OTHER_ENGINE), replace(result, findings=()))
    first, second = ledger.report(result, result), ledger.report(result)

    assert (foreign.results, first.results, second.results) == ([], [result], [])
    assert cluster.read_state(ledger.database).nodes == 100 * len(result.findings)


def test_moving_the_pin_starts_unfinished_games_afresh(ledger):
    finished = ledger.submit()
    whole_game = ledger.work_off()
    unfinished = ledger.submit(seed=1)
    ledger.plan()
    first, *late = ledger.take()
    ledger.report(ledger.result(first))

    cluster.move_pin(ledger.database, OTHER_ENGINE)
    ledger.plan()
    ledger.report(*map(ledger.result, late))

    assert ledger.work_off() == whole_game
    assert engines_in(ledger, finished) == ["Stockfish 15.1"]
    assert engines_in(ledger, unfinished) == ["Stockfish 19"]


def test_a_plan_made_before_a_change_is_not_stored(ledger, monkeypatch):
    batch_id = ledger.submit()
    sound = passes.plan

    def overtaken(*arguments):
        ledger.cancel(batch_id)
        return sound(*arguments)

    monkeypatch.setattr(passes, "plan", overtaken)
    ledger.plan()

    assert ledger.batch(batch_id).games.cancelled == 1
    assert unit_count(ledger) == 0


def test_a_new_plan_version_starts_a_game_afresh(ledger, monkeypatch):
    batch_id = ledger.submit()
    ledger.plan()
    ledger.report(*map(ledger.result, ledger.take()))
    deeper = replace(presets.choose_preset(depth=5), version=2)
    monkeypatch.setattr(passes, "preset_named", lambda _: deeper)

    assert ledger.work_off() > 0
    record = results.of_game(ledger.database, "ann", f"{batch_id}-0").record
    assert (record.engine.plan, record.engine.nodes) == (2, 100 * 31)


def test_a_dead_aggregators_ready_games_are_taken_over(ledger):
    ledger.submit()
    planning.admit(ledger.database, "dead", 1)
    assert planning.ready_games(ledger.database, "me", 1) == []

    with ledger.database.writing() as connection:
        connection.execute(update(games).values(ready_at=0))

    assert len(planning.ready_games(ledger.database, "me", 1)) == 1


@pytest.mark.parametrize("step", ["plan", "score"])
def test_a_fault_in_one_game_fails_that_game_alone(ledger, monkeypatch, step):
    batch_id, sound = ledger.submit(3), getattr(passes, step)

    def faulty(game, *rest):
        if game.tags["White"] == "Random 1":
            raise ZeroDivisionError
        return sound(game, *rest)

    monkeypatch.setattr(passes, step, faulty)
    ledger.work_off()

    found = results.of_batch(ledger.database, "ann", batch_id).reports
    assert [report.record.status for report in found] == ["done", "failed", "done"]


def test_one_aggregator_dispatches_at_a_time(database):
    def holds(name):
        return cluster.hold_dispatch(database, name, slots=1, positions_per_second=0)

    assert [holds("first"), holds("second"), holds("first")] == [True, False, True]
    cluster.release_dispatch(database, "second")
    assert not holds("second")
    cluster.release_dispatch(database, "first")
    assert holds("second")


def test_a_dispatcher_without_redis_gives_way_to_one_with(database):
    def holds(name, slots):
        return cluster.hold_dispatch(database, name, slots, positions_per_second=0)

    assert [holds("cut off", None), holds("spare", 2), holds("cut off", None)] == [
        True,
        True,
        False,
    ]


def test_an_upgrade_replaces_units_whose_keys_no_worker_would_give(ledger):
    ledger.submit()
    ledger.plan()
    with ledger.database.writing() as connection:
        connection.execute(update(units).values(key="0" * 64))

    upgrade(ledger.database)
    ledger.plan()

    tasks = ledger.take()
    assert [p.key for p in tasks] == [ledger.result(p, ledger.engine).key for p in tasks] != []
