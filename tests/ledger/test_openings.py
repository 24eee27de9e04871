import chess
import pytest
from sqlalchemy import func, select

from plymill.cluster.ledger import batches, cluster, openings, positions, results, retention
from plymill.cluster.ledger.schema import games, opening_contents
from plymill.cluster.ledger.shares import Quota
from plymill.cluster.messages import Failure
from plymill.model.errors import ConflictError, InputError, NotFoundError, QuotaError
from plymill.planning.unit import MAX_TRIES, EngineId
from tests.planning.opening_files import entry, set_file
from tests.support import game_of

EPDS = [chess.Board().epd(), "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"]


def start(ledger, preset="depth-9", name="main"):
    return openings.start_build(ledger.database, "ann", name, EPDS, preset, ledger.roomy)


def finish(ledger):
    ledger.work_off()
    openings.finish_build(ledger.database)
    return openings.get(ledger.database, "ann", "main")


def built(ledger, preset="depth-9"):
    start(ledger, preset)
    return finish(ledger).contents.digest


def rows_after_sweeping(ledger, table, keep_seconds=None):
    while retention.sweep(ledger.database, keep_seconds, 1000):
        pass
    with ledger.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def fail(ledger, task):
    for _ in range(MAX_TRIES):
        ledger.report(Failure(task.task_id, "it died", is_try=True))
        task = next(iter(ledger.take()), None)


def test_a_batch_keeps_its_set_though_it_is_rebuilt_and_removed(ledger):
    digest = built(ledger)
    start(ledger, "depth-10")
    batch_id = ledger.submit("1. e4 e5 *", openings="main")
    ledger.plan()
    held = [task for task in ledger.take() if 'depth":10' not in task.unit_json]
    openings.remove(ledger.database, "ann", "main")
    assert rows_after_sweeping(ledger, opening_contents) == 1
    openings.load.cache_clear()

    ledger.report(*map(ledger.result, held))
    assert built(ledger, "depth-11") != digest

    [report] = results.of_batch(ledger.database, "ann", batch_id).reports
    assert report.record.engine.openings == ledger.batch(batch_id).openings == digest
    assert rows_after_sweeping(ledger, opening_contents) == 2
    batches.remove(ledger.database, "ann", batch_id)
    assert rows_after_sweeping(ledger, opening_contents) == 1


def test_a_set_serves_its_owner_alone_and_only_once_it_is_built(ledger):
    start(ledger)
    with pytest.raises(InputError, match="not built yet"):
        ledger.submit(openings="main")
    finish(ledger)

    assert openings.summaries(ledger.database, "bob") == []
    with pytest.raises(InputError, match="no set"):
        ledger.submit(owner="bob", openings="main")
    with pytest.raises(NotFoundError):
        openings.remove(ledger.database, "bob", "main")


def test_the_same_build_is_joined_and_another_replaces_it(ledger):
    digest = built(ledger)

    assert start(ledger, "depth-10") == start(ledger, "depth-10") != start(ledger, "depth-11")
    assert openings.get(ledger.database, "ann", "main").contents.digest == digest
    assert ledger.work_off() == len(EPDS)
    # A build that has ended waits for its sealing, however short the retention.
    assert rows_after_sweeping(ledger, games, keep_seconds=1e-9) == len(EPDS)
    assert finish(ledger).contents.preset == "depth-11"
    assert rows_after_sweeping(ledger, games) == 0


def test_a_failed_build_says_why_and_the_next_searches_only_what_is_left(ledger):
    start(ledger)
    ledger.plan()
    good, bad = ledger.take()
    ledger.report(ledger.result(good))
    fail(ledger, bad)

    failed = finish(ledger)
    assert (failed.status, failed.contents) == ("failed", None)
    assert "1 of 2 positions" in failed.error
    start(ledger)
    assert ledger.work_off() == 1
    assert finish(ledger).status == "ready"


def test_a_set_never_mixes_two_engines(ledger):
    start(ledger)
    ledger.plan()
    ledger.report(ledger.result(ledger.take()[0]))
    ledger.plan()
    ledger.engine = EngineId("Stockfish 19", None)
    cluster.move_unfinished(ledger.database, ledger.engine)

    assert "engine changed" in finish(ledger).error


def test_an_owner_has_only_so_many_sets(ledger, monkeypatch):
    monkeypatch.setattr(openings, "MAX_SETS", 1)
    start(ledger)
    start(ledger, "depth-10")

    with pytest.raises(ConflictError, match="Remove one"):
        start(ledger, name="another")


def test_builds_and_positions_use_up_the_quota_but_are_no_batches_or_games(ledger):
    database, quota = ledger.database, Quota(3, 1)
    ids = [start(ledger), positions.submit(database, "ann", game_of("d4"), "depth-9", quota)]
    with pytest.raises(QuotaError):
        positions.submit(database, "ann", game_of("c4"), "depth-9", quota)
    ledger.work_off()

    assert batches.page(database, "ann", None, 10)[0] == []
    assert not any(cluster.figures(database).games.values())
    for each in ids:
        with pytest.raises(NotFoundError):
            ledger.batch(each)
        with pytest.raises(NotFoundError):
            results.of_game(database, "ann", f"{each}-0")


def test_a_position_goes_out_live_and_keeps_the_cause_of_its_failure(ledger):
    position_id = positions.submit(ledger.database, "ann", game_of("Nf3"), "depth-9", ledger.roomy)
    ledger.plan()
    [task] = ledger.take()
    assert ledger.coordinator.lanes[ledger.engine, "live"].out == 1
    fail(ledger, task)

    assert "it died" in positions.get(ledger.database, "ann", position_id).result.message


def test_an_upload_replaces_a_set_and_its_build_but_not_under_a_batch(ledger):
    database, first = ledger.database, built(ledger)
    older = openings.export(database, "ann", "main")
    second = built(ledger, "depth-10")
    batch_id = ledger.submit("1. e4 e5 *", openings="main")
    start(ledger, "depth-11")

    openings.store(database, "ann", "main", older)

    now = finish(ledger)
    assert (now.status, now.contents.digest, now.build) == ("ready", first, None)
    [report] = results.of_batch(database, "ann", batch_id).reports
    assert report.record.engine.openings == second


def test_uploads_count_as_sets_and_leave_no_old_contents_behind(ledger, monkeypatch):
    monkeypatch.setattr(openings, "MAX_SETS", 1)
    for nodes in range(3):
        openings.store(ledger.database, "ann", "main", set_file(entry(nodes=nodes)))

    with ledger.database.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(opening_contents)) == 1
    with pytest.raises(ConflictError, match="Remove one"):
        openings.store(ledger.database, "ann", "another", set_file(entry()))


def test_a_set_is_exported_to_its_owner_alone_and_only_once_it_is_built(ledger):
    openings.store(ledger.database, "bob", "main", set_file(entry()))
    start(ledger)

    with pytest.raises(ConflictError, match="not built yet"):
        openings.export(ledger.database, "ann", "main")
    with pytest.raises(NotFoundError):
        openings.export(ledger.database, "cy", "main")
    assert openings.export(ledger.database, "bob", "main") == set_file(entry())
