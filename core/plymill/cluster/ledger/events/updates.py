"""Bringing an event's report and screening up to date with its batches: an aggregator's work."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from sqlalchemy import update

from plymill.cluster.ledger import results
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import outdated, stored
from plymill.cluster.ledger.events.content import (
    CollectedFigures,
    Content,
    pool_key,
    report_from,
    with_known_estimates,
)
from plymill.cluster.ledger.events.schema import events, outdated_events
from plymill.cluster.ledger.events.screening_search import ScreeningSearch
from plymill.cluster.ledger.schema import pack
from plymill.events.play import Play, counted_games, estimates_of
from plymill.events.report import EventReport
from plymill.model.errors import NotFoundError
from plymill.model.record import RatingEstimate, Record
from plymill.scoring.score import SCORING_VERSION


def update_event(database: Database, owner: str, event_id: str) -> bool:
    """Make what is out of date and wanted, and say if the event is now final."""
    event = (database, owner, event_id)
    # The event may be erased at any moment.
    with suppress(NotFoundError):
        head = stored.head(*event)
        if head.is_stale:
            _update_report(*event)
        if head.event.pending_games:
            return False
        if head.wants_screening:
            _update_screening(*event)
        with database.writing() as connection:
            stored.lock(connection, owner, event_id)
            if not stored.head_in(connection, owner, event_id).is_final:
                return False
            outdated.remove(connection, event_id)
    return True


def _update_report(database: Database, owner: str, event_id: str) -> None:
    """Take in the games that have ended since the last time, and no others."""
    head, content, gathered = stored.load(database, owner, event_id)
    _gather(database, owner, content, gathered)
    report = report_from(content, gathered, head.event.batches)
    # Each estimate rests on the whole field, so they are made when no more games are to come.
    if not head.event.pending_games:
        gathered.estimates = _estimates(report, content, gathered)
        report = with_known_estimates(report, content, gathered)
    values = stored.report_values(report) | {"gathered": pack(gathered)}
    _keep(database, owner, head, report_version=head.version, **values)


def _estimates(
    report: EventReport, content: Content, gathered: CollectedFigures
) -> dict[str, RatingEstimate | None]:
    plays = {
        index: play
        for index, each in enumerate(content.games)
        if (play := gathered.plays.get(each.game_id or ""))
    }
    made = estimates_of(report, plays, content.setup.rules.rating_scale)
    found = {}
    for player in report.players:
        key, new = pool_key(player, report, content), made.get(player.id)
        # An older release may have let a batch go, with the records that marks are made from.
        is_whole = all(game.id for game, _ in counted_games(player, report.games))
        found[key] = new if is_whole else gathered.estimates.get(key, new)
    return found


def _update_screening(database: Database, owner: str, event_id: str) -> None:
    head, content, gathered = stored.load(database, owner, event_id)
    if head.event.status != "done":
        return
    report = stored.report(database, owner, event_id)
    records = dict(_records(database, owner, content, range(len(content.games))))
    if made := ScreeningSearch(database, owner, head, content, gathered).screening(report, records):
        version = head.current_screening_version
        _keep(database, owner, head, screening_version=version, screening=pack(made))


def _gather(database: Database, owner: str, content: Content, gathered: CollectedFigures) -> None:
    states = stored.search_states(database, content.batch_ids)
    # What came from a batch that an older release let go has to stay as it is.
    is_rescored = gathered.scoring != SCORING_VERSION
    plays = {}
    for game_id in filter(None, (each.game_id for each in content.games)):
        known, state = gathered.plays.get(game_id), states.get(game_id)
        if known and (state is None or (known.status == state and not is_rescored)):
            plays[game_id] = known
        elif state not in (None, "pending"):
            plays[game_id] = Play.of(results.of_game(database, owner, game_id).record)
    is_whole = plays.keys() <= states.keys() or any(play.is_shallow for play in plays.values())
    is_another_search = plays.keys().isdisjoint(gathered.plays)
    if is_another_search or (is_rescored and is_whole):
        gathered.estimates = {}
    gathered.plays, gathered.scoring = plays, SCORING_VERSION


def _records(
    database: Database, owner: str, content: Content, indexes: Iterable[int]
) -> Iterator[tuple[int, Record]]:
    """Yield the records that there are of the games at these *indexes*, each with its own."""
    for index in indexes:
        if game_id := content.games[index].game_id:
            with suppress(NotFoundError):
                yield index, results.of_game(database, owner, game_id).record


def _keep(database: Database, owner: str, head: stored.EventState, **values: object) -> None:
    """Store *values*, unless the event has been edited since they were begun."""
    event_id = head.event.id
    with database.writing() as connection:
        if stored.lock(connection, owner, event_id) == head.revision:
            connection.execute(update(events).filter_by(id=event_id).values(values))
        # Another aggregator may have stored newer values, which these have now replaced.
        outdated.add(connection, events.c.id == event_id)
        if "screening" in values:
            this = update(outdated_events).filter_by(event_id=event_id)
            connection.execute(this.values(wants_screening=False))
