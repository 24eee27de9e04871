from typing import get_args

import pytest
from sqlalchemy import select, update

from plymill.cluster.ledger import batches, listing, results
from plymill.cluster.ledger.listing import Choice
from plymill.cluster.ledger.schema import summaries
from plymill.model.errors import NotFoundError

GAMES = """
[White "Réti, Richard"] [Black "zukertort"] [Result "1-0"] 1. Nf3 d5 2. c4 1-0

[White "Careless"] [Black "Typist"] 1. e4 e4 *

[White "anand"] [Black "RETI"] [Result "0-1"] 1. e4 c5 0-1

[White "100%"] [Black "Absent"] [Result "1-0"] 1-0
""".replace("] ", "]\n")


def listed(ledger, batch, page=1, size=50, owner="ann", **choice):
    return listing.of_batch(ledger.database, owner, batch, Choice(**choice), page, size)


def indexes(*arguments, **choice):
    return [game.index for game in listed(*arguments, **choice).games]


def rows(database):
    with database.reading() as connection:
        return connection.execute(select(summaries).order_by(summaries.c.game_id)).all()


def test_a_game_is_listed_once_stored_and_has_its_records_figures_once_done(ledger):
    batch = ledger.submit(GAMES)
    before = listed(ledger, batch).games
    ledger.work_off()
    first = listed(ledger, batch).games[0]

    assert [game.status for game in before] == ["pending", "rejected", "pending", "no_moves"]
    assert "illegal" in before[1].error.message
    assert before[0].figures.white_accuracy is None
    record = results.of_game(ledger.database, "ann", first.id).record
    assert (first.status, first.figures.white) == ("done", "Réti, Richard")
    assert first.figures.black_accuracy == record.black.accuracy


def test_filters_ignore_case_and_accents_and_take_no_wildcards(ledger):
    ledger.submit(GAMES)
    batch = ledger.submit(GAMES)

    assert indexes(ledger, batch, words="reti") == [0, 2]
    assert indexes(ledger, batch, words=" Anand,réti ") == [2]
    assert indexes(ledger, batch, words="%") == [3]
    assert indexes(ledger, batch, words="_") == indexes(ledger, batch, words="\0") == []
    assert indexes(ledger, batch, result="1-0") == [0, 3]
    assert indexes(ledger, batch, result="1-0", status="pending") == [0]
    assert indexes(ledger, batch, status="done") == []
    ledger.cancel(batch)
    assert indexes(ledger, batch, status="pending") == []
    assert indexes(ledger, batch, status="cancelled") == [0, 2]


def test_sorting_ignores_case_and_puts_games_without_the_figure_last(ledger):
    batch = ledger.submit(GAMES)
    ledger.work_off()

    assert indexes(ledger, batch, status="done") == [0, 2]
    assert indexes(ledger, batch, sort="white") == [3, 2, 1, 0]
    assert indexes(ledger, batch, sort="plies", is_descending=True) == [0, 2, 1, 3]
    for is_descending in (False, True):
        assert indexes(ledger, batch, sort="blunders", is_descending=is_descending)[2:] == [1, 3]


def test_a_players_games_are_sorted_by_the_accuracy_of_their_own_side(ledger):
    pairs = [("Tal, M", "Talbot"), ("Talbot", "Tal, M"), ("Tal, M", "Tal, A"), ("Bob", "Tal, M")]
    batch = ledger.submit("".join(f'[White "{w}"]\n[Black "{b}"]\n1. e4 c5 *\n' for w, b in pairs))
    ledger.work_off()
    with ledger.database.writing() as connection:
        for row, own in zip(rows(ledger.database), (70, 90, 50, 60), strict=True):
            white, black = (own, 1) if row.white == "Tal, M" else (1, own)
            figures = update(summaries).values(white_accuracy=white, black_accuracy=black)
            connection.execute(figures.filter_by(game_id=row.game_id))

    for words in ("tal", "sicilian TAL"):
        games = listed(ledger, batch, words=words, sort="own_accuracy").games
        assert [(game.index, game.own and game.own.accuracy) for game in games] == [
            *((3, 60), (0, 70), (1, 90), (2, None))
        ]
    assert indexes(ledger, batch, words="tal", sort="own_accuracy", is_descending=True)[0] == 1
    assert {game.own_side for game in listed(ledger, batch, words="sicilian").games} == {None}


def test_pages_hold_each_game_once_in_any_order_and_end_at_the_last(ledger):
    batch = ledger.submit(7)

    for sort in get_args(listing.Sort):
        pages = [indexes(ledger, batch, page, 3, sort=sort) for page in (1, 2, 3)]
        assert sorted(index for page in pages for index in page) == list(range(7))
    far = listed(ledger, batch, 10**30, 3)
    assert (far.page, far.pages, far.count, len(far.games)) == (3, 3, 7, 1)


def test_summaries_are_their_owners_alone_and_go_with_their_batch(ledger):
    batch = ledger.submit(GAMES)

    with pytest.raises(NotFoundError):
        listed(ledger, batch, owner="bob")
    batches.remove(ledger.database, "ann", batch)
    assert rows(ledger.database) == []
