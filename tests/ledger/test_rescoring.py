"""Games that an older release scored are shown as this one scores them, with no search."""

import pytest
from sqlalchemy import select, update

from plymill.cluster.ledger import listing, rescoring, results
from plymill.cluster.ledger.schema import games, pack, summaries, unpack
from plymill.model.record import Opening, Record

GERMAN = "1. e4 c6 2. d4 d5 3. exd5 cxd5 4. Sf3 *\n\n"
GAMES = rescoring.GAMES_PER_STEP + 2


def shown(ledger, batch, **choice):
    reports = results.of_batch(ledger.database, "ann", batch).reports
    table = listing.of_batch(ledger.database, "ann", batch, listing.Choice(**choice), 1, 50)
    return [report.record for report in reports], table.games


def rescore_all(ledger):
    steps, before = 0, None
    while (before := rescoring.rescore_some(ledger.database, before)) is not None:
        steps += 1
    return steps


@pytest.fixture
def aged(ledger):
    """A batch as an older release left it, and what this release shows of it."""
    batch = ledger.submit(GERMAN * GAMES)
    ledger.work_off()
    fresh = shown(ledger, batch)
    older = {"model_version": 1, "opening": Opening(eco="A00", name="Other")}
    with ledger.database.writing() as connection:
        for key, packed in connection.execute(select(games.c.id, games.c.record)).all():
            record = pack(unpack(Record, packed).model_copy(update=older))
            connection.execute(update(games).where(games.c.id == key).values(record=record))
        connection.execute(
            update(summaries).values(opening="Other", opening_key="other", warnings=0, scoring=0)
        )
    return batch, fresh


def test_they_are_corrected_as_they_are_read(ledger, aged):
    batch, fresh = aged

    assert shown(ledger, batch) == fresh
    assert all("Caro-Kann" in game.figures.opening and game.warnings for game in fresh[1])


def test_they_are_corrected_in_the_ledger_once_and_can_then_be_found(ledger, aged):
    batch, fresh = aged

    assert (rescore_all(ledger), rescore_all(ledger)) == (2, 0)
    assert shown(ledger, batch, words="caro", status="warned") == fresh


def test_a_damaged_record_holds_up_no_other(ledger, aged):
    with ledger.database.writing() as connection:
        connection.execute(update(games).where(games.c.number == 3).values(record=b"?"))

    rescore_all(ledger)

    found = listing.of_batch(ledger.database, "ann", aged[0], listing.Choice("caro"), 1, 50)
    assert found.count == GAMES - 1
