"""Bringing an event's report and screening up to date with its batches: an aggregator's work."""

from collections.abc import Iterator
from contextlib import suppress

from sqlalchemy import update

from plymill.cluster.ledger import outdated, results
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import stored
from plymill.cluster.ledger.events.content import (
    CollectedFigures,
    Content,
    pool_key,
    report_from,
    with_known_estimates,
)
from plymill.cluster.ledger.events.schema import events
from plymill.cluster.ledger.schema import pack
from plymill.events.play import Play, estimates_of
from plymill.events.screening.screen import screen_event
from plymill.model.errors import NotFoundError
from plymill.model.record import Record
from plymill.scoring.score import SCORING_VERSION


def update_event(database: Database, owner: str, event_id: str) -> bool:
    """Make what is out of date of the report and the screening, and say if both are now final."""
    event = (database, owner, event_id)
    # The event may be erased at any moment.
    with suppress(NotFoundError):
        head = stored.head(*event)
        if head.is_stale:
            _update_report(*event)
        if head.event.pending_games:
            return False
        if head.needs_screening:
            _update_screening(*event)
        with database.writing() as connection:
            if not stored.head_in(connection, owner, event_id).is_final:
                return False
            outdated.remove(connection, event_id)
    return True


def _update_report(database: Database, owner: str, event_id: str) -> None:
    """Take in the games that have ended since the last time, and no others."""
    head, content, gathered = stored.load(database, owner, event_id)
    if gathered.scoring != SCORING_VERSION:
        _start_over(head, content, gathered)
    _gather(database, owner, head, content, gathered)
    report = report_from(content, gathered, head.event.batches)
    # Estimates need whole records, so they are made once, when no more are to come.
    if not head.event.pending_games:
        keys = {player.id: pool_key(player, report, content) for player in report.players}
        lacking = [each for each in report.players if keys[each.id] not in gathered.estimates]
        made = estimates_of(report, lacking, _records(database, owner, content))
        gathered.estimates = {
            key: made[player] if player in made else gathered.estimates[key]
            for player, key in keys.items()
        }
        report = with_known_estimates(report, content, gathered)
    packed = {"report": pack(report), "gathered": pack(gathered)}
    _keep(database, head, report_version=head.version, **packed)


def _update_screening(database: Database, owner: str, event_id: str) -> None:
    head, content, _ = stored.load(database, owner, event_id)
    if head.event.status == "done":
        report = stored.report(database, owner, event_id)
        records = dict(_records(database, owner, content))
        screening = pack(screen_event(report, records, content.baseline))
        _keep(database, head, screening_version=head.version, screening=screening)


def _start_over(head: stored.EventState, content: Content, gathered: CollectedFigures) -> None:
    """Take in every game again. What came from a batch that is gone has to stay as it is."""
    gathered.scoring, gathered.cursors = SCORING_VERSION, {}
    is_whole = set(content.batch_ids) <= set(head.event.batches)
    if is_whole or any(play.is_shallow for play in gathered.plays.values()):
        gathered.estimates = {}


def _gather(
    database: Database,
    owner: str,
    head: stored.EventState,
    content: Content,
    gathered: CollectedFigures,
) -> None:
    cursors = {}
    for batch_id in head.event.batches:
        with suppress(NotFoundError):
            ended = results.of_batch(
                database, owner, batch_id, after=gathered.cursors.get(batch_id, 0)
            )
            for report in ended.reports:
                gathered.plays[report.record.id or ""] = Play.of(report.record)
            cursors[batch_id] = ended.cursor
    kept = {held.game_id for held in content.held_games}
    gathered.plays = {key: play for key, play in gathered.plays.items() if key in kept}
    gathered.cursors = cursors


def _records(database: Database, owner: str, content: Content) -> Iterator[tuple[int, Record]]:
    """Yield the records that are left of the event's games, each with its game's index."""
    indexes = {held.game_id: index for index, held in enumerate(content.held_games)}
    for batch_id in content.batch_ids:
        with suppress(NotFoundError):
            for report in results.of_batch(database, owner, batch_id).reports:
                if report.record.id in indexes:
                    yield indexes[report.record.id], report.record


def _keep(database: Database, head: stored.EventState, **values: object) -> None:
    """Store *values*, unless the event has been edited since they were begun."""
    with database.writing() as connection:
        connection.execute(
            update(events)
            .where(events.c.id == head.event.id, events.c.revision == head.revision)
            .values(values)
        )
        # Another aggregator may have stored newer values, which these have now replaced.
        outdated.add(connection, events.c.id == head.event.id)
