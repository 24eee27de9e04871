"""Priorities, pauses, shares, usage and the daily quota."""

import io
from collections import Counter
from datetime import timedelta

import pytest

from ops.harness.games import random_games
from plymill.cluster.ledger import batches, intake, keyless, keys, uploads, usage
from plymill.model.batch import Priority
from plymill.model.errors import InputError, LimitError, QuotaError
from plymill.reading.limits import Limits
from plymill_workers.reader import Reading
from tests.ledger.test_aggregators import assert_counters_match_the_games, claim


def new_owner(ledger, **allowed):
    owner, _ = keys.create(ledger.database, "shop")
    usage.allow(ledger.database, owner, allowed)
    return owner


def test_priority_orders_an_owners_batches_and_takes_nothing_from_another(ledger):
    low, normal = ledger.submit(2, priority=Priority.LOW), ledger.submit(2)
    ledger.submit(9, "bob", priority=Priority.LOW)
    high, raised = ledger.submit(1, priority=Priority.HIGH), ledger.submit(1)
    batches.prioritise(ledger.database, "ann", raised, Priority.HIGH)

    served = [claim(ledger)[0].batch for _ in range(12)]

    anns = [batch.id for batch in served if batch.owner == "ann"]
    assert anns == [high, raised, normal, normal, low, low]
    assert Counter(batch.owner for batch in served[:6]) == {"ann": 3, "bob": 3}


def test_a_paused_batch_ends_its_games_in_flight_and_holds_up_no_other(ledger):
    paused, later = ledger.submit(3), ledger.submit(seed=1)
    ledger.plan(games=1)

    batches.pause(ledger.database, "ann", paused, is_paused=True)
    ledger.work_off()

    batch = ledger.batch(paused)
    assert (batch.status, batch.games.done, batch.eta_seconds) == ("paused", 1, None)
    assert ledger.batch(later).status == "done"
    batches.pause(ledger.database, "ann", paused, is_paused=False)
    ledger.work_off()
    assert ledger.batch(paused).status == "done"
    assert_counters_match_the_games(ledger.database)


def test_owners_are_served_in_proportion_to_their_shares(ledger):
    big = new_owner(ledger, share=3)
    ledger.submit(20, big)
    ledger.submit(20, "bob")

    assert Counter(claim(ledger)[0].batch.owner for _ in range(16)) == {big: 12, "bob": 4}


def test_usage_counts_what_was_searched_and_outlives_its_batch_and_owner(ledger):
    for _ in range(2):
        batch_id = ledger.submit(random_games(2) + "\n1. e5 *\n", keys.KEYLESS)
        ledger.work_off()
    batches.remove(ledger.database, keys.KEYLESS, batch_id)
    owner = new_owner(ledger)
    keyless.adopt(ledger.database, owner)

    used = usage.of_owner(ledger.database, owner)

    assert (used.games_sent, used.games, used.positions) == (4, 4, 4 * 31)
    # The second batch came from the cache, and the two games may begin alike.
    assert 31 * 100 < used.nodes <= 2 * 31 * 100
    assert [day.day for day in used.days] == [usage.today()]
    yesterday = usage.today() - timedelta(1)
    assert usage.of_owner(ledger.database, owner, until=yesterday).games == 0
    with pytest.raises(InputError):
        usage.of_owner(ledger.database, owner, usage.today(), yesterday)


def test_the_daily_quota_refuses_until_midnight(ledger):
    owner = new_owner(ledger, games_per_day=3)
    ledger.submit(2, owner)

    with pytest.raises(QuotaError, match="has 1 left") as refusal:
        ledger.submit(2, owner)
    with pytest.raises(LimitError):
        ledger.submit(4, owner)

    assert refusal.value.retry_after == pytest.approx(usage.seconds_until_tomorrow(), abs=60)
    ledger.submit(1, owner)
    assert usage.read_games_left(ledger.database, owner) == 0


@pytest.mark.parametrize("quota", [1, 3])
def test_a_big_upload_waits_at_the_quota_and_loses_no_game(ledger, monkeypatch, quota):
    def read():
        while claimed := uploads.claim(ledger.database, []):
            reading = Reading(ledger.database, Limits(), *claimed)
            while reading.read_on():
                pass
        ledger.work_off()
        return ledger.batch(batch.id, owner)

    monkeypatch.setattr(intake, "CHUNK_GAMES", 2)
    owner, content = new_owner(ledger, games_per_day=quota), random_games(5, plies=2).encode()
    files = [("big.pgn", lambda: io.BytesIO(content))]
    batch = intake.submit_upload(
        ledger.database, ledger.submission(owner), ledger.roomy, files, Limits()
    )

    held = read()
    assert (held.status, held.games.total) == ("reading", quota)
    assert "quota" in held.stalled
    usage.allow(ledger.database, owner, {"games_per_day": None})
    assert (read().status, read().games.done) == ("done", 5)
