import re
from contextlib import closing
from types import SimpleNamespace

import pytest

from ops.harness.games import random_games
from plymill import Client
from plymill.cluster.ledger import keys
from plymill.cluster.ledger.database import Database
from plymill.model.record import Record
from plymill.players.totals import Players
from plymill_api.options import ScaleOptions
from plymill_api.routes import players
from tests.support import OPERA, parse_ndjson

PAIRS = (("Ann", "Bob"), ("Cy", "Ann"), ("Ann", "Cy"))
GAMES = "".join(
    f'[White "{white}"]\n[Black "{black}"]\n\n{OPERA} 1-0\n\n' for white, black in PAIRS
)


@pytest.fixture(scope="module")
def batch(served):
    batch_id = served.submit(GAMES + random_games(1, plies=4), preset="quick")
    served.records(batch_id)
    return batch_id


def test_a_batchs_players_get_the_estimates_that_its_records_give(served, batch):
    expected = Players()
    for record in parse_ndjson(served.http.get(f"/v1/batches/{batch}/results").text):
        expected.add(Record.model_validate(record))

    answer = served.http.get(f"/v1/batches/{batch}/players").json()

    assert [(each["name"], each["games"]) for each in answer["players"]] == [
        ("Ann", 3),
        ("Cy", 2),
        ("Bob", 1),
    ]
    assert answer == {
        "players": [each.model_dump() for each in expected.estimates()],
        "games": 4,
        "truncated": False,
        "notice": None,
    }


def test_a_batch_keeps_the_scale_that_it_was_sent_with_and_is_read_on_any(served, batch):
    def scales(path, **query):
        return set(re.findall(r'"scale":"(\w+)"', served.http.get(path, params=query).text))

    sent = served.submit(GAMES, preset="quick", rating_scale="fide")
    served.records(sent)

    assert served.batch(sent)["rating_scale"] == "fide"
    for path in (f"batches/{sent}/results", f"batches/{sent}/players", f"games/{sent}-0"):
        assert scales(f"/v1/{path}") == {"fide"}
        assert scales(f"/v1/{path}", rating_scale="chesscom") == {"chesscom"}
    assert scales(f"/v1/batches/{batch}/results") == {"lichess"}


def test_anothers_batch_has_no_players_to_show(served, batch, new_key):
    assert served.http.get(f"/v1/batches/{batch}/players", headers=new_key()).status_code == 404


@pytest.mark.parametrize(("limit", "value"), [("MAX_GAMES", 2), ("MAX_PLIES", 50)])
def test_a_big_batch_is_read_up_to_a_limit_and_the_answer_says_so(
    served, batch, monkeypatch, limit, value
):
    monkeypatch.setattr(players, limit, value)

    with closing(Database(served.database_url)) as database:
        owner = keys.caller_with(database, served.http.headers["Authorization"].split()[1]).owner
        answer = players.get_players(
            batch, SimpleNamespace(database=database), owner, ScaleOptions()
        )

    assert (answer.games, answer.truncated, answer.players[0].games) == (2, True, 2)


def test_a_players_profile_is_the_same_in_the_client_and_on_the_page(served, batch, new_key):
    key = served.http.headers["Authorization"].split()[1]
    with Client(served.url, key) as client:
        profile = client.profile(batch, "ANN")

    assert (profile.player, profile.overall.wins, profile.overall.losses) == ("Ann", 2, 1)
    link = f"/batches/{batch}/profile?player=Ann"
    assert f'href="{link}"' in served.http.get(f"/games/{batch}-0").text
    for path in (link, link.replace("?", ".html?")):
        assert "3 games: 2 won, 0 drawn and 1 lost." in served.http.get(path).text
    for path in (link, f"/v1{link}", link.replace("?", ".html?")):
        assert served.http.get(path, headers=new_key()).status_code == 404
    assert "most games" in served.http.get(f"/v1{link}x").json()["detail"]
