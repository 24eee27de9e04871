import pytest
from sqlalchemy import delete, func, select, update

from plymill.cluster.ledger import profiles, rescoring, results
from plymill.cluster.ledger.schema import game_facts, games, summaries
from plymill.model.errors import NotFoundError
from plymill.players.profile import games_of, profile_of

PAIRS = (("Réti, R", "Bob"), ("Cy", "R. Reti"), ("Bob", "Cy"), ("Réti, R", "Cy"))
GAMES = "".join(f'[White "{w}"]\n[Black "{b}"]\n\n1. e4 e5 2. Nf3 1-0\n\n' for w, b in PAIRS)


def stored_facts(ledger):
    with ledger.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(game_facts))


def test_stored_facts_give_the_records_profile_and_older_games_get_theirs(ledger):
    batch = ledger.submit(GAMES)

    def profile(owner="ann"):
        return profiles.of_batch(ledger.database, owner, batch, "reti")

    def change(*statements):
        with ledger.database.writing() as connection:
            list(map(connection.execute, statements))

    assert (profile().games, profile().notices[0].code) == (0, "left_out")
    ledger.work_off()
    records = [each.record for each in results.of_batch(ledger.database, "ann", batch).reports]
    expected = profile_of("Réti, R", games_of("Réti, R", records))
    assert (expected.overall.wins, expected.overall.losses) == (2, 1)
    assert profile() == expected

    change(update(summaries).values(scoring=0), delete(game_facts).where(game_facts.c.game_id < 3))
    assert profile() == expected
    rescoring.rescore_some(ledger.database, None)
    change(update(games).values(record=b"never read"))
    assert (stored_facts(ledger), profile()) == (4, expected)

    with pytest.raises(NotFoundError):
        profile("bob")
    change(delete(games))
    assert stored_facts(ledger) == 0
