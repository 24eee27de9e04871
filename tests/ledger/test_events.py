import io
import time
from dataclasses import replace

import pytest
from sqlalchemy import update

from plymill.cluster.ledger import batches, outdated, retention
from plymill.cluster.ledger.batches import retry
from plymill.cluster.ledger.events import edits, stored, updates
from plymill.cluster.ledger.events.content import Content, Searching
from plymill.cluster.ledger.events.edits import UploadedGame
from plymill.cluster.ledger.events.schema import events
from plymill.cluster.ledger.intake import Idempotency
from plymill.cluster.ledger.schema import pack
from plymill.cluster.ledger.shares import Quota
from plymill.events.choices import Replace
from plymill.events.overrides import Override
from plymill.events.rules import Rules
from plymill.model.errors import ConflictError, LimitError, NotFoundError, PlymillError
from plymill.model.record import RatingEstimate
from plymill.reading.limits import Limits
from plymill.reading.read import read_games
from plymill_api.reports import report_of
from plymill_workers.event_updater import update_event
from tests.events.building import by_name, faults, played_games

GAMES = played_games("1 Ann Bob 1-0\n1 Cat Dan 1-0\n2 Bob Cat 0-1\n2 Dan Ann 0-1", plies=40)
ROUND_1, ROUND_2 = "".join(GAMES[:2]), "".join(GAMES[2:])
CONTENT = Content(Rules(), Searching("depth-4", "lichess"))


def uploaded(pgn):
    return [UploadedGame.of(game) for game in read_games(io.BytesIO(pgn.encode()), Limits())]


class Organiser:
    def __init__(self, ledger):
        self.ledger = ledger
        self.id = edits.create(ledger.database, "ann", ledger.roomy, CONTENT, uploaded(ROUND_1))
        self.event = (ledger.database, "ann", self.id)

    def add(self, pgn, quota=None):
        quota = quota or self.ledger.roomy
        return edits.add_games(*self.event, quota, uploaded(pgn), Replace.ROUNDS)

    def summary(self):
        return stored.head(*self.event).event

    def report(self):
        """Update the event if it is on the list, as an aggregator would."""
        if self.event[1:] in outdated.due(self.ledger.database):
            update_event(*self.event)
        return stored.report(*self.event)


@pytest.fixture
def organiser(ledger):
    return Organiser(ledger)


def test_standings_are_stored_at_once_and_play_follows_the_search(ledger, organiser):
    first = stored.report(*organiser.event)
    assert (by_name(first)["Ann"].rating_change, first.search.pending) == (2.4, 2)
    assert organiser.summary().status == "searching"

    ledger.work_off()

    assert organiser.summary().status == "updating"
    assert by_name(organiser.report())["Ann"].analysed_games == 1
    assert organiser.summary().status == "done"


def test_a_corrected_round_queues_only_what_changed_and_keeps_the_overrides(ledger, organiser):
    overrides = (Override("Ann", k=40),)
    edits.amend(*organiser.event, lambda old: replace(old, overrides=overrides))
    assert organiser.add(ROUND_2).queued_games == 2
    ledger.work_off()
    before = organiser.report()

    edit = organiser.add(GAMES[0].replace("1-0", "0-1") + GAMES[1])

    assert edit.queued_games == 1
    assert ("result", "1-0", "0-1") in [
        (each.what, each.before, each.after) for each in edit.changes
    ]
    assert stored.last_edit(*organiser.event) == edit
    # Its moves are the same, so the cache has them all.
    assert ledger.work_off() == 0
    after = organiser.report()
    assert after.games[1:] == before.games[1:]
    assert (by_name(after)["Ann"].k, after.search.done) == (40, 4)


def test_a_starters_untouched_row_is_no_fault_once_the_games_spell_the_name_anew(organiser):
    edits.amend(*organiser.event, lambda old: replace(old, overrides=(Override("Ann"),)))

    organiser.add(ROUND_1.replace("Ann", "Anna"))

    assert faults(organiser.report(), "unused_override") == []


def test_a_batch_whose_games_are_all_replaced_goes(ledger, organiser):
    (old,) = organiser.summary().batches

    organiser.add(ROUND_1.replace("1-0", "0-1"))

    with pytest.raises(NotFoundError):
        ledger.batch(old)


def test_an_event_outlives_its_batch_and_sending_the_round_again_restores_it(ledger, organiser):
    ledger.work_off()
    organiser.report()
    organiser.add(ROUND_2)
    for batch_id in organiser.summary().batches:
        batches.remove(ledger.database, "ann", batch_id)

    report = organiser.report()

    assert [(game.id, game.status) for game in report.games[1:3]] == [
        (None, "done"),
        (None, "cancelled"),
    ]
    assert (len(faults(report, "not_analysed")), organiser.summary().status) == (2, "done")
    assert organiser.add(ROUND_2).queued_games == 2
    ledger.work_off()
    assert organiser.report().search.done == 4


def test_a_cancelled_round_that_is_retried_gives_the_figures_of_a_calm_one(ledger, organiser):
    [batch_id] = organiser.summary().batches
    ledger.cancel(batch_id)
    assert organiser.report().search.done == 0

    retry(ledger.database, "ann", batch_id, ledger.roomy)
    assert organiser.summary().status == "searching"
    calm = Organiser(ledger)
    ledger.work_off()

    assert organiser.report().search.done == 2
    assert organiser.report().players == calm.report().players


def test_a_cancelled_round_is_searched_when_it_is_sent_again(ledger, organiser):
    ledger.cancel(*organiser.summary().batches)

    assert organiser.add(ROUND_1).queued_games == 2


def test_a_round_past_the_quota_leaves_the_event_as_it_was(organiser):
    with pytest.raises(LimitError):
        organiser.add(ROUND_2, Quota(pending_games=1, unread_uploads=1))

    assert (organiser.summary().games, len(organiser.summary().batches)) == (2, 1)


def test_of_two_edits_at_once_the_slower_is_refused(organiser):
    def overtaken(content):
        organiser.add(ROUND_2)
        return content

    with pytest.raises(ConflictError):
        edits.amend(*organiser.event, overtaken)

    assert organiser.summary().games == 4


def test_an_event_that_is_sent_twice_under_one_key_is_stored_once(ledger):
    def create(digest):
        idempotency = Idempotency("key", digest)
        return edits.create(
            ledger.database, "ann", ledger.roomy, CONTENT, uploaded(ROUND_1), idempotency
        )

    assert create("same") == create("same")
    assert len(batches.page(ledger.database, "ann", None, 10)[0]) == 1
    with pytest.raises(ConflictError):
        create("other")


def test_retention_erases_the_events_that_have_long_been_left_alone(ledger, organiser):
    with ledger.database.writing() as connection:
        connection.execute(update(events).values(changed_at=time.time() - 2000))
    newer = Organiser(ledger)

    retention.sweep(ledger.database, keep_seconds=1000, max_cached_units=1000)

    assert [event.id for event in stored.page(ledger.database, "ann", None, 10)[0]] == [newer.id]


def test_an_event_of_an_older_release_takes_in_its_games_again(ledger, organiser):
    ledger.work_off()
    fresh = organiser.report()
    _, _, gathered = stored.load(*organiser.event)
    gathered.scoring = 0
    gathered.plays = {key: replace(play, white=None) for key, play in gathered.plays.items()}
    gathered.estimates = dict.fromkeys(gathered.estimates, RatingEstimate(value=9, low=8, high=10))
    with ledger.database.writing() as connection:
        connection.execute(update(events).values(gathered=pack(gathered), report_version="older"))

    outdated.add_older(ledger.database)

    assert organiser.report() == fresh


def test_an_event_is_left_alone_once_its_report_and_screening_are_final(ledger, organiser):
    organiser.report()
    assert outdated.due(ledger.database) == [("ann", organiser.id)]

    ledger.work_off()
    organiser.report()

    assert outdated.due(ledger.database) == []
    assert stored.screening(*organiser.event)


def test_an_event_whose_batch_expires_no_longer_links_to_its_games(ledger, organiser):
    ledger.work_off()
    assert organiser.report().games[0].id
    with ledger.database.writing() as connection:
        connection.execute(update(events).values(changed_at=time.time() + 1000))

    retention.sweep(ledger.database, keep_seconds=1e-6, max_cached_units=1000)

    assert (organiser.report().games[0].id, organiser.summary().status) == (None, "done")


def test_an_event_that_is_not_updated_says_why(ledger, organiser, monkeypatch):
    ledger.work_off()
    assert "No aggregator" in organiser.summary().stalled
    with monkeypatch.context() as patch:
        patch.setattr(updates, "estimates_of", lambda *_: 1 / 0)
        organiser.report()

    assert "A fault in plymill" in organiser.summary().stalled
    with pytest.raises(PlymillError, match="A fault in plymill"):
        report_of(*organiser.event, wait=30)
    assert outdated.due(ledger.database) == [("ann", organiser.id)]
    assert (organiser.report().search.done, organiser.summary().stalled) == (2, None)
