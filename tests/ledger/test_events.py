import io
import random
import time
from contextlib import nullcontext
from dataclasses import replace

import pytest
from sqlalchemy import select, update

from plymill.cluster.ledger import aggregators, batches, cluster, results, retention, schema, usage
from plymill.cluster.ledger.batches import retry
from plymill.cluster.ledger.events import edits, outdated, rows, stored, updates
from plymill.cluster.ledger.events.content import Searching, Setup
from plymill.cluster.ledger.events.schema import events
from plymill.cluster.ledger.intake import Idempotency
from plymill.cluster.ledger.schema import pack
from plymill.cluster.ledger.shares import Quota
from plymill.events.choices import Replace
from plymill.events.corrections import with_overrides
from plymill.events.overrides import Override, Ruling
from plymill.events.rules import Rules
from plymill.events.screening.baseline import OtherEngine
from plymill.events.uploads import Upload
from plymill.model.errors import ConflictError, LimitError, NotFoundError, PlymillError
from plymill.model.record import RatingEstimate
from plymill.model.usage import Allowance
from plymill.planning.unit import EngineId
from plymill.reading.limits import Limits
from plymill.reading.read import read_games
from plymill_api.reports import report_of, screening_of
from plymill_workers.event_updater import update_event
from tests.events.building import by_name, faults, played_games
from tests.events.screening.made_up import made_up_baseline
from tests.events.sending import any_file, doubled
from tests.ledger.by_hand import Ledger

GAMES = played_games("1 Ann Bob 1-0\n1 Cat Dan 1-0\n2 Bob Cat 0-1\n2 Dan Ann 0-1", plies=40)
ROUND_1, ROUND_2 = "".join(GAMES[:2]), "".join(GAMES[2:])
OTHER_ENGINE = EngineId("Stockfish 99", "nn-b.nnue")
SETUP = Setup(Rules(), Searching("depth-4", "lichess"))


def uploaded(pgn):
    games = read_games(io.BytesIO(pgn.encode()), Limits())
    return Upload([[rows.uploaded(game) for game in games]])


class Organiser:
    def __init__(self, ledger, setup=SETUP, pgn=ROUND_1):
        self.ledger = ledger
        self.id = edits.create(ledger.database, "ann", ledger.roomy, setup, uploaded(pgn))
        self.event = (ledger.database, "ann", self.id)
        self.editor = edits.Editor(*self.event, ledger.roomy)

    def add(self, pgn, replaced="rounds", **details):
        return replace(self.editor, **details).add_files(uploaded(pgn), Replace(replaced))

    def override(self, *overrides):
        return self.editor.amend(
            "Override",
            lambda old: replace(old.setup, overrides=with_overrides(old.inputs, overrides)),
        )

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
    organiser.override(Override("Ann", k=40))
    assert organiser.add(ROUND_2).queued_games == 2
    ledger.work_off()
    before = organiser.report()

    edit = organiser.add(GAMES[0].replace("1-0", "0-1") + GAMES[1])

    assert edit.queued_games == 1
    assert ("result", "1-0", "0-1") in [
        (each.what, each.before, each.after) for each in edit.changes
    ]
    assert stored.edit(*organiser.event).changes == edit.changes
    # Its moves are the same, so the cache has them all.
    assert ledger.work_off() == 0
    after = organiser.report()
    assert after.games[1:] == before.games[1:]
    assert (by_name(after)["Ann"].k, after.search.done) == (40, 4)


def test_a_starters_untouched_row_is_no_fault_once_the_games_spell_the_name_anew(organiser):
    organiser.override(Override("Ann"))

    organiser.add(ROUND_1.replace("Ann", "Anna"))

    assert faults(organiser.report(), "unused_override") == []


def test_an_event_owns_its_games_until_it_is_deleted(ledger, organiser):
    ledger.work_off()
    [batch_id] = organiser.summary().batches
    with ledger.database.writing() as connection:
        connection.execute(update(events).values(changed_at=time.time() + 1000))

    with pytest.raises(ConflictError, match=organiser.id):
        batches.remove(ledger.database, "ann", batch_id)
    retention.sweep(ledger.database, keep_seconds=1e-6, max_cached_units=1000)

    assert results.of_game(ledger.database, "ann", organiser.report().games[0].id).record.moves
    organiser.add(ROUND_1.replace("1-0", "0-1"))
    stored.remove(*organiser.event)
    assert batches.page(ledger.database, "ann", None, 10)[0] == []


def test_an_event_is_searched_later_and_both_that_and_a_correction_can_be_undone(ledger):
    organiser = Organiser(ledger, Setup(Rules()))
    unsearched = organiser.report()

    assert organiser.editor.search(SETUP.searching).queued_games == 2
    ledger.work_off()
    searched = organiser.report()
    organiser.add(GAMES[0].replace("1-0", "0-1"))
    ledger.work_off()
    organiser.report()

    assert (searched.search.done, organiser.editor.undo().queued_games) == (2, 0)
    assert organiser.report() == searched
    organiser.editor.undo()
    assert organiser.report() == unsearched
    with pytest.raises(ConflictError, match="no edit to undo"):
        organiser.editor.undo()


def test_an_earlier_edit_is_undone_and_the_later_ones_stay(ledger):
    organiser = Organiser(ledger, Setup(Rules()))
    wrong = organiser.add(GAMES[0].replace("1-0", "0-1"), "auto").revision
    rated = organiser.override(Override("Ann", rating=1500)).revision
    added = organiser.add(ROUND_2).revision
    organiser.add(GAMES[2].replace("0-1", "1-0"), "auto")

    undo = organiser.editor.undo(wrong).revision
    organiser.editor.undo(rated)

    ann = by_name(organiser.report())["Ann"]
    assert (ann.points, ann.rating, ann.games) == (2, 2400, 2)
    with pytest.raises(ConflictError, match="A later edit has changed the same games"):
        organiser.editor.undo(added)
    with pytest.raises(ConflictError, match="undone already"):
        organiser.editor.undo(wrong)
    organiser.editor.undo(undo)
    assert by_name(organiser.report())["Ann"].points == 1
    history = stored.history(*organiser.event, None, 20)
    assert [each.revision for each in history.edits if each.is_undone] == [undo, rated]


@pytest.mark.parametrize("seed", range(2))
def test_whatever_is_sent_no_pairing_has_two_games_and_undo_gives_back_each_report(ledger, seed):
    dice, organiser = random.Random(seed), Organiser(ledger, Setup(Rules()))
    reports = [organiser.report()]
    for _ in range(12):
        if dice.random() < 0.2:
            edit = organiser.override(Override("Ann", round=1, result=dice.choice(list(Ruling))))
        else:
            sent, how = any_file(dice), dice.choice(["auto", "auto", *Replace])
            preview = organiser.add(sent, how, is_preview=True)
            assert organiser.report() == reports[-1]
            edit = organiser.add(sent, how)
            assert (preview.changes, preview.held_back) == (edit.changes, edit.held_back)
        reports += [organiser.report()] * bool(edit.revision)
        assert doubled(reports[-1]) == []

    for earlier in reversed(reports[:-1]):
        organiser.editor.undo()
        assert organiser.report() == earlier


def test_an_event_is_screened_only_if_somebody_asks(ledger, organiser):
    ledger.work_off()
    organiser.report()
    organiser.override(Override("Ann", rating=1500))
    organiser.report()
    assert (outdated.due(ledger.database), stored.head(*organiser.event).needs_screening) == (
        [],
        True,
    )

    assert screening_of(*organiser.event) is None
    organiser.report()

    assert screening_of(*organiser.event)


def test_one_aggregator_at_a_time_claims_an_event_and_another_takes_over(ledger, organiser):
    database = ledger.database

    assert [outdated.claim(database, organiser.id) for _ in range(2)] == [True, False]
    organiser.add(ROUND_2)
    assert outdated.due(database) == []

    outdated.hold(database, [organiser.id], -1)
    assert outdated.claim(database, organiser.id)


def test_a_cancelled_round_that_is_retried_gives_the_figures_of_a_calm_one(ledger, organiser):
    [batch_id] = organiser.summary().batches
    ledger.cancel(batch_id)
    assert organiser.report().search.done == 0

    retry(ledger.database, "ann", batch_id, ledger.roomy)
    outdated.add_event_of(ledger.database, batch_id)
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
        organiser.add(ROUND_2, quota=Quota(pending_games=1, unread_uploads=1))

    assert (organiser.summary().games, len(organiser.summary().batches)) == (2, 1)


def test_two_edits_at_once_lose_neither(organiser, monkeypatch):
    # As if they came to two processes.
    monkeypatch.setattr(edits, "_TURNS", [nullcontext()])
    overtakers = [ROUND_2]

    def overtaken(old):
        while overtakers:
            organiser.add(overtakers.pop())
        return replace(old.setup, rules=Rules(name="Renamed"))

    organiser.editor.amend("Rename", overtaken)

    assert (organiser.summary().games, organiser.summary().name) == (4, "Renamed")


def test_an_event_that_is_sent_twice_under_one_key_is_stored_once(ledger):
    def create(digest):
        idempotency = Idempotency("key", digest)
        return edits.create(
            ledger.database, "ann", ledger.roomy, SETUP, uploaded(ROUND_1), idempotency
        )

    assert create("same") == create("same")
    assert len(batches.page(ledger.database, "ann", None, 10)[0]) == 1
    with pytest.raises(ConflictError):
        create("other")


def test_retention_erases_the_events_that_have_long_been_left_alone(ledger, organiser):
    with ledger.database.writing() as connection:
        connection.execute(update(events).values(changed_at=time.time() - 2000))
    newer = Organiser(ledger)

    [batch_id] = organiser.summary().batches

    retention.sweep(ledger.database, keep_seconds=1000, max_cached_units=1000)

    with pytest.raises(NotFoundError):
        ledger.batch(batch_id)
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


def with_baseline_of_another_search(ledger):
    engine = {"engine": ledger.engine.name, "network": ledger.engine.network}
    conditions = made_up_baseline().conditions.model_copy(
        update=engine | {"preset": "depth-6", "plan": 1}
    )
    baseline = made_up_baseline().model_copy(update={"conditions": conditions})
    return Organiser(ledger, replace(SETUP, baseline=baseline)), conditions


def test_a_screenings_search_shows_on_the_event_and_can_be_cancelled_and_retried(ledger):
    organiser, _ = with_baseline_of_another_search(ledger)
    ledger.work_off()

    def screening():
        screening_of(*organiser.event)
        organiser.report()
        return screening_of(*organiser.event)

    assert screening() is None
    event = organiser.summary()
    assert (event.status, event.pending_games) == ("searching", 2)
    batches.cancel(ledger.database, "ann", event.batches[-1], Limits())
    ledger.work_off()
    assert screening().excluded_games.failed_analysis == 2
    assert f"retry the batch {event.batches[-1]}" in screening().notes[0]
    batches.retry(ledger.database, "ann", event.batches[-1], ledger.roomy)
    ledger.work_off()
    assert screening().excluded_games.failed_analysis == 0


def test_a_screening_searches_each_game_once_as_its_baseline_needs(ledger):
    organiser, conditions = with_baseline_of_another_search(ledger)

    def screened():
        ledger.work_off()
        organiser.report()
        assert screening_of(*organiser.event) is None
        organiser.report()
        ledger.work_off()
        organiser.report()
        return screening_of(*organiser.event)

    def sizes():
        with ledger.database.reading() as connection:
            own = select(schema.batches.c.total).filter_by(preset="depth-6", is_deleted=False)
            return connection.scalars(own).all()

    first = screened()
    organiser.add(ROUND_2)
    second = screened()

    assert (first.conditions, second.baseline.kind) == (conditions, "fitted")
    assert (organiser.report().search.preset, sizes()) == ("depth-4", [2, 2])
    stored.remove(*organiser.event)
    assert sizes() == []


def screened_in_the_end(organiser):
    for _ in range(4):
        organiser.ledger.work_off()
        organiser.report()
        if screening := screening_of(*organiser.event):
            return screening
    return None


def screening_searches(ledger):
    with ledger.database.reading() as connection:
        own = select(schema.batches.c.total).filter_by(preset="depth-6")
        return sorted(connection.scalars(own))


def change_engine(organiser, engine):
    cluster.move_pin(organiser.ledger.database, engine)
    organiser.ledger = Ledger(organiser.ledger.database, engine)


def test_a_screening_outlasts_a_change_of_engine_and_a_new_name(ledger):
    organiser, _ = with_baseline_of_another_search(ledger)
    before = screened_in_the_end(organiser)

    change_engine(organiser, OTHER_ENGINE)
    organiser.editor.amend("Rename", lambda old: replace(old.setup, rules=Rules(name="New")))

    assert screened_in_the_end(organiser).conditions == before.conditions
    assert (before.baseline.kind, screening_searches(ledger)) == ("fitted", [2])


def test_games_of_an_unknown_engine_are_screened_once_a_known_one_is_pinned(ledger):
    organiser, conditions = with_baseline_of_another_search(ledger)
    change_engine(organiser, OTHER_ENGINE)
    cluster.move_unfinished(ledger.database, OTHER_ENGINE)
    assert screened_in_the_end(organiser).baseline.kind == "unsuited"

    change_engine(organiser, ledger.engine)

    assert screened_in_the_end(organiser).conditions == conditions


def test_earlier_rounds_are_searched_again_so_that_one_engine_screens_all(ledger):
    organiser, _ = with_baseline_of_another_search(ledger)
    other = OtherEngine(engine=OTHER_ENGINE.name, network=OTHER_ENGINE.network, games=1, offsets={})
    organiser.editor.amend(
        "Baseline",
        lambda old: replace(
            old.setup, baseline=old.setup.baseline.model_copy(update={"other_engines": (other,)})
        ),
    )
    screened_in_the_end(organiser)

    change_engine(organiser, OTHER_ENGINE)
    organiser.add(ROUND_2)
    screening = screened_in_the_end(organiser)

    assert (screening.conditions.engine, screening_searches(ledger)) == (OTHER_ENGINE.name, [2, 4])
    assert "unlike_game" not in screening.excluded_moves


def test_a_cancelled_search_for_the_screening_is_made_after_the_next_edit(ledger):
    organiser, _ = with_baseline_of_another_search(ledger)
    ledger.work_off()
    screening_of(*organiser.event)
    organiser.report()
    ledger.cancel(organiser.summary().batches[-1])
    assert screened_in_the_end(organiser).excluded_games.failed_analysis == 2

    organiser.override(Override("Ann", k=40))

    assert screened_in_the_end(organiser).excluded_games.failed_analysis == 0


def test_a_screening_takes_what_the_quota_has_left_and_waits_for_more(ledger, monkeypatch):
    organiser, conditions = with_baseline_of_another_search(ledger)
    monkeypatch.setattr(usage, "_allowance", lambda *_: Allowance(games_per_day=3))
    with pytest.raises(ConflictError, match="has 0 left"):
        screened_in_the_end(organiser)

    monkeypatch.setattr(usage, "_allowance", lambda *_: Allowance(games_per_day=4))
    outdated.want_screening(ledger.database, organiser.id)

    assert screened_in_the_end(organiser).conditions == conditions
    assert screening_searches(ledger) == [1, 1]


def test_a_key_that_only_reads_starts_no_screening(ledger, organiser):
    ledger.work_off()
    with pytest.raises(ConflictError, match="scope `submit`"):
        screening_of(*organiser.event, may_submit=False)

    made = screened_in_the_end(organiser)

    assert screening_of(*organiser.event, may_submit=False) == made


def test_an_event_is_left_alone_once_its_report_is_final(ledger, organiser):
    organiser.report()
    assert outdated.due(ledger.database) == [("ann", organiser.id)]

    ledger.work_off()
    organiser.report()

    assert outdated.due(ledger.database) == []


def test_an_event_that_is_not_updated_says_why(ledger, organiser, monkeypatch):
    ledger.work_off()
    aggregators.resign(ledger.database, ledger.name)
    assert "No aggregator" in organiser.summary().stalled
    with monkeypatch.context() as patch:
        patch.setattr(updates, "estimates_of", lambda *_: 1 / 0)
        organiser.report()

    assert "A fault in plymill" in organiser.summary().stalled
    with pytest.raises(PlymillError, match="A fault in plymill"):
        report_of(*organiser.event, wait=30)
    assert outdated.due(ledger.database) == [("ann", organiser.id)]
    assert (organiser.report().search.done, organiser.summary().stalled) == (2, None)
