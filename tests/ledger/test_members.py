import io
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from unittest.mock import ANY

import pytest

from plymill.cluster.ledger import (
    aggregators,
    batches,
    cluster,
    erasure,
    feed,
    intake,
    links,
    lookup,
    profiles,
    reanalysis,
    rescoring,
    results,
    states,
    uploads,
    usage,
)
from plymill.cluster.ledger.keys import Caller
from plymill.cluster.ledger.schema import summaries, unit_cache
from plymill.model.batch import Queue
from plymill.model.errors import ConflictError, NotFoundError
from plymill.model.replay import game_of_record
from plymill.planning.unit import MAX_TRIES, EngineId
from plymill.reading.limits import Limits
from plymill.scoring.rating.scale import scale_of
from plymill_workers.reader import Reading
from tests.ledger.dump import dump

MOVES = "1. e4 {Zelda is bold} e5 2. Nf3 Nc6 3. Bb5 a6 1-0"


def game(own_id, white="zelda-7", black=None, moves=MOVES):
    """Every text that has to do with zelda-7 has "zelda" in it."""
    names = {"zelda-7": "Zelda Zorn", "bob-2": "Bob Brown", None: "A stranger"}
    fields = {"id": own_id, "pgn": moves, "white_member": white, "black_member": black}
    fields |= {"white": names[white], "black": names[black], "white_elo": 1500, "black_elo": 1600}
    if "zelda-7" in (white, black):
        fields |= {"event": "Zelda's arena", "metadata": {"email": "zelda@example.org"}}
    return json.dumps(fields) + "\n"


def bobs(own_id):
    return game(own_id, "bob-2", moves="1. d4 d5 2. c4 e6 *")


def found(ledger, owner="ann", **filters):
    return lookup.page(ledger.database, owner, lookup.Filters(**filters), None, 100).games


def ids(ledger, **filters):
    return [each.game_id for each in found(ledger, **filters)]


def traces(ledger):
    return [row for row in dump(ledger.database) if "zelda" in row.lower()]


def record(ledger, public_id):
    return results.of_game(ledger.database, "ann", public_id).record


def test_games_are_found_across_batches_by_each_filter(ledger):
    first = ledger.submit(game("a") + bobs("b"))
    ledger.work_off()
    ledger.submit(game("c", "bob-2", "zelda-7") + game("d", moves="1. e4 e4 *"))
    ledger.submit(game("a"), owner="eve")
    now = datetime.now(UTC)

    assert ids(ledger) == ["d", "c", "b", "a"]
    assert ids(ledger, member="zelda-7") == ["d", "c", "a"]
    assert ids(ledger, member="bob-2", status="pending") == ["c"]
    assert ids(ledger, status="rejected") == ["d"]
    assert ids(ledger, batch=first) == ["b", "a"]
    assert ids(ledger, since=now - timedelta(hours=1)) == ["d", "c", "b", "a"]
    assert ids(ledger, since=now) == ids(ledger, member="nobody") == []
    [only] = found(ledger, game_id="a")
    assert (only.id, only.metadata) == (f"{first}-0", {"email": "zelda@example.org"})
    assert record(ledger, only.id).metadata == only.metadata


def test_a_cursor_walks_through_every_game_once(ledger):
    for batch in "ab":
        ledger.submit("".join(bobs(f"{batch}{n}") for n in range(3)))
    seen, cursor = [], None

    for _ in range(3):
        page = lookup.page(ledger.database, "ann", lookup.Filters("bob-2"), cursor, 2)
        seen, cursor = seen + [each.game_id for each in page.games], page.next_cursor

    assert (seen, cursor) == (["b2", "b1", "b0", "a2", "a1", "a0"], None)


@pytest.mark.parametrize("own_id", ["a", None])
def test_a_game_sent_twice_is_searched_once_and_counts_once(ledger, own_id):
    first = ledger.submit(game(own_id))
    assert ledger.work_off() > 0
    with ledger.database.writing() as connection:
        connection.execute(unit_cache.delete())

    second = ledger.submit(game(own_id))
    assert [each.batch_id for each in found(ledger, member="zelda-7")] == [first]
    assert ledger.work_off() == 0

    assert [each.batch_id for each in found(ledger, member="zelda-7")] == [second]
    assert record(ledger, f"{second}-0").moves == record(ledger, f"{first}-0").moves
    assert profiles.of_member(ledger.database, "ann", "zelda-7").games == 1


@pytest.mark.parametrize(("moves", "preset"), [("1. c4 c5 *", "depth-4"), (MOVES, "depth-5")])
def test_a_copy_with_other_moves_or_another_preset_is_searched(ledger, moves, preset):
    ledger.submit(game("a"))
    ledger.work_off()

    ledger.submit(game("a", moves=moves), preset=preset)

    assert ledger.work_off() > 0


def test_an_older_releases_games_get_their_ids_when_they_are_scored_again(ledger):
    ledger.submit(game("a"))
    ledger.work_off()
    with ledger.database.writing() as connection:
        connection.execute(summaries.update().values(scoring=0, identity=None, white_member=None))

    rescoring.rescore_some(ledger.database, None)

    assert ids(ledger, game_id="a", member="zelda-7") == ["a"]


def test_nothing_is_left_of_an_erased_member_in_any_state_of_their_games(ledger):
    ledger.submit(game("zelda-1") + bobs("b"))
    ledger.submit(game("zelda-2"), name="Zelda's", idempotency=intake.Idempotency("zelda", "d"))
    ledger.work_off()
    ledger.cancel(ledger.submit(game("zelda-3") + bobs("c")))
    ledger.submit(
        game("zelda-4", moves="1. c4 *") + game("zelda-5", moves="1. Zelda *") + bobs("d")
    )
    ledger.plan()
    ledger.submit(game("zelda-6"), queue=Queue.LIVE)
    links.create(ledger.database, Caller("ann"), 2e9, None, "zelda-7")
    assert len(feed.page(ledger.database, "ann", 0, 100).notifications) == 8
    assert len(traces(ledger)) > 12

    assert erasure.erase_member(ledger.database, "ann", "zelda-7").status == "done"
    ledger.report(*map(ledger.result, ledger.take()))
    ledger.work_off()

    assert traces(ledger) == []
    assert ids(ledger) == ["d", "c", "b"]
    assert not any(cluster.figures(ledger.database).pending_positions.values())


def test_erasing_leaves_another_owners_member_and_later_games(ledger):
    ledger.submit(game("a"), owner="eve")
    erasure.erase_member(ledger.database, "ann", "zelda-7")
    ledger.submit(game("b"))

    erasure.advance_all(ledger.database)

    assert (ids(ledger, owner="eve"), ids(ledger)) == (["a"], ["b"])


@pytest.mark.parametrize("is_done", [True, False])
def test_a_shared_game_stays_for_the_other_member_until_they_go_too(ledger, is_done):
    batch = ledger.submit(2 * game("zelda-bob", black="bob-2"))
    ledger.work_off() if is_done else ledger.plan()
    before = record(ledger, f"{batch}-0")

    erasure.erase_member(ledger.database, "ann", "zelda-7")
    ledger.report(*map(ledger.result, ledger.take()))
    ledger.work_off()

    after = record(ledger, f"{batch}-0")
    assert traces(ledger) == []
    assert after.tags == {
        "GameId": ANY,
        "White": "Anonymous",
        "Black": "Bob Brown",
        "BlackMember": "bob-2",
        "BlackElo": "1600",
        "Result": "1-0",
    }
    assert after.status == "done"
    assert not is_done or (after.moves, after.black) == (before.moves, before.black)
    assert profiles.of_member(ledger.database, "ann", "bob-2").games == 1
    assert ids(ledger, game_id="zelda-bob") == []

    erasure.erase_member(ledger.database, "ann", "bob-2")
    assert [row for row in dump(ledger.database) if "bob" in row.lower()] == []


@pytest.mark.parametrize(
    ("site", "kept", "scale"),
    [
        ("https://lichess.org/zelda123", "lichess.org", "lichess"),
        ("Chess.com", "chess.com", "chesscom"),
        ("Zelda's club NOR", None, "fide"),
    ],
)
def test_a_shared_game_keeps_its_rating_scale(ledger, site, kept, scale):
    batch = ledger.submit(game("a", black="bob-2", moves=f'[Site "{site}"]\n\n{MOVES}'))
    ledger.work_off()

    erasure.erase_member(ledger.database, "ann", "zelda-7")

    after = game_of_record(record(ledger, f"{batch}-0"))
    assert (after.tags.get("Site"), scale_of(after), traces(ledger)) == (kept, scale, [])


def test_an_erased_game_keeps_its_index_and_is_never_searched_again(ledger):
    batch = ledger.submit(game("zelda-1") + bobs("b"))

    assert erasure.erase_game(ledger.database, "ann", f"{batch}-0").status == "done"
    batches.retry(ledger.database, "ann", batch, ledger.roomy)
    ledger.work_off()

    records = [each.record for each in results.of_batch(ledger.database, "ann", batch).reports]
    assert [(each.status, each.error and each.error.code) for each in records] == [
        ("cancelled", "erased"),
        ("done", None),
    ]
    assert traces(ledger) == []
    with pytest.raises(NotFoundError):
        record(ledger, f"{batch}-0")


def half_read(ledger, first, rest):
    chunk = replace(ledger.chunk(first), is_last=False)
    sources = [("games.ndjson", partial(io.BytesIO, (first + rest).encode()))]
    return intake.submit(ledger.database, ledger.submission(), ledger.roomy, chunk, sources)


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_an_erasure_waits_for_an_upload_to_be_read_and_loses_nobody_elses_games(
    ledger, is_cancelled
):
    batch = half_read(ledger, bobs("b") + game("zelda-1"), game("zelda-2") + bobs("c"))
    if is_cancelled:
        ledger.cancel(batch)

    for _ in range(2):
        assert erasure.erase_game(ledger.database, "ann", f"{batch}-1").status == "pending"
        assert erasure.erase_member(ledger.database, "ann", "zelda-7").status == "pending"
    links.create(ledger.database, Caller("ann"), 2e9, None, "zelda-7")
    reading = Reading(ledger.database, Limits(), *uploads.claim(ledger.database, []))
    while reading.read_on() or erasure.advance_all(ledger.database):
        pass
    batches.finish_cancelling(ledger.database)
    ledger.work_off()

    assert traces(ledger) == []
    assert ids(ledger, status="cancelled" if is_cancelled else "done") == ["c", "b"]
    assert usage.of_owner(ledger.database, "ann").games_sent == (2 if is_cancelled else 4)


def test_an_upload_that_cannot_be_read_on_is_dropped(ledger):
    batch = half_read(ledger, bobs("b"), game("zelda-1"))
    batches.refuse(ledger.database, batch, "It is too big.", Limits())

    assert erasure.erase_member(ledger.database, "ann", "zelda-7").status == "done"

    assert traces(ledger) == []


def test_a_copy_that_was_sent_for_the_other_side_alone_loses_the_name_too(ledger):
    ledger.submit(game("zelda-bob", black="bob-2").replace("black_member", "other"))
    ledger.submit(game("zelda-bob", black="bob-2").replace("white_member", "other"))

    erasure.erase_member(ledger.database, "ann", "zelda-7")

    assert traces(ledger) == []
    assert [each.black_member for each in found(ledger)] == ["bob-2"]


def test_shared_games_with_the_same_moves_stay_two(ledger):
    ledger.submit(game("a", black="bob-2") + game("b", black="bob-2"))

    erasure.erase_member(ledger.database, "ann", "zelda-7")

    assert len(found(ledger, member="bob-2")) == 2


def test_a_plan_from_before_an_erasure_is_not_stored_even_by_the_games_holder(ledger):
    ledger.submit(game("zelda-bob", black="bob-2"))
    ledger.plan()
    erasure.erase_member(ledger.database, "ann", "zelda-7")
    # A claim whose answer is lost.
    aggregators.claim(ledger.database, ledger.name, str(ledger.engine), Queue.BULK, 1)

    ledger.work_off()
    ledger.work_off()

    assert (traces(ledger), len(found(ledger, status="done"))) == ([], 1)


def test_a_reanalysis_whose_request_died_is_finished_by_an_aggregator(ledger, monkeypatch):
    batch = ledger.submit(5)
    ledger.work_off()
    monkeypatch.setattr(states, "STEP_ROWS", 2)
    monkeypatch.setattr(reanalysis, "in_steps", lambda step: step())

    again(ledger, batch, "depth-6")
    ledger.work_off()
    assert ledger.batch(batch).status == "running"
    while reanalysis.go_on(ledger.database):
        pass
    ledger.work_off()

    assert {record(ledger, f"{batch}-{n}").engine.preset for n in range(5)} == {"depth-6"}
    assert ledger.batch(batch).status == "done"


def again(ledger, batch, preset=None):
    reanalysis.start(ledger.database, "ann", batch, ledger.roomy, preset)


def test_the_old_record_serves_until_the_new_one_is_ready(ledger):
    batch = ledger.submit(game("a"))
    with pytest.raises(ConflictError, match="has not ended"):
        again(ledger, batch)
    ledger.work_off()

    again(ledger, batch, "depth-6")
    ledger.plan()
    assert ledger.batch(batch).status == "running"
    assert record(ledger, f"{batch}-0").engine.preset == "depth-4"
    assert profiles.of_member(ledger.database, "ann", "zelda-7").games == 1
    ledger.work_off()

    assert record(ledger, f"{batch}-0").engine.preset == "depth-6"
    assert ledger.batch(batch).games.done == 1


def test_a_new_engine_searches_again_and_its_failure_costs_no_record(ledger):
    batch = ledger.submit(game("a"))
    ledger.work_off()
    ledger.engine = EngineId("Stockfish 18", None)
    cluster.move_pin(ledger.database, ledger.engine)

    again(ledger, batch)
    ledger.plan()
    for _ in range(MAX_TRIES):
        ledger.fail(*ledger.take())
    assert ledger.batch(batch).games.failed == 1
    assert record(ledger, f"{batch}-0").engine.name == "Stockfish 15.1"

    batches.retry(ledger.database, "ann", batch, ledger.roomy)
    ledger.work_off()
    assert record(ledger, f"{batch}-0").engine.name == "Stockfish 18"
