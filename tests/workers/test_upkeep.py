import threading

from sqlalchemy import select, update

from ops.harness.waiting import wait_for
from plymill.cluster.ledger import aggregators
from plymill.cluster.ledger.schema import summaries
from plymill.cluster.ledger.summaries import SUMMARY_VERSION
from plymill.settings import Policy, Settings
from plymill_workers.upkeep import Upkeep


def test_what_an_older_aggregator_stores_is_scored_again_once_it_has_left(ledger):
    database, older = ledger.database, SUMMARY_VERSION - 1
    upkeep = Upkeep(Settings(), Policy(), database)

    def is_current_after_a_turn():
        upkeep.jobs.turn(threading.Event())
        with database.reading() as connection:
            return connection.scalar(select(summaries.c.scoring)) == SUMMARY_VERSION

    aggregators.renew(database, "older", aggregators.Status(summary_version=older))
    upkeep.jobs.turn(threading.Event())
    ledger.submit()
    ledger.work_off()
    with database.writing() as connection:
        connection.execute(update(summaries).values(scoring=older))
    assert not is_current_after_a_turn()

    aggregators.resign(database, "older")

    wait_for(is_current_after_a_turn, "the game to be scored again", 20)
