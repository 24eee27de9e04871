"""Events on a whole cluster with the real engine, through the routes and through the command."""

import json
import re
from contextlib import closing

import pytest

from ops.harness.cluster import Cluster
from ops.harness.waiting import wait_for
from plymill.events.entries import MAX_GAMES
from plymill.events.screening.baseline import shipped_baseline
from plymill.events.screening.report import Conditions
from tests.events.building import SWISS, games, played_games
from tests.support import run

GAMES = played_games(SWISS, plies=40)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("events"))) as cluster:
        cluster.start_all(1)
        yield cluster


def create(cluster, pgn, **query):
    made = cluster.http.post("/v1/events", content=pgn, params=query or {"engine": False})
    assert made.status_code == 201, made.text
    return made.headers["Location"]


def test_an_event_built_round_by_round_on_a_server_equals_a_local_run(
    cluster, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name, part in {"early": GAMES[:6], "last": GAMES[6:]}.items():
        (tmp_path / f"{name}.pgn").write_text("".join(part))
    (tmp_path / "fix.csv").write_text("player,rating\nBob,2300\n")
    early, last, fix = (tmp_path / name for name in ("early.pgn", "last.pgn", "fix.csv"))

    first = run("event", early, "--depth", 9, "--overrides", fix, server=cluster.url)
    event_id = re.search(r"--update (\w+)", first.stderr)[1]
    remote = run("event", last, "--update", event_id, "--screen", "-f", "json", server=cluster.url)
    local = run(
        *("event", early, last, "--depth", 9, "--overrides", fix, "--screen", "-f", "json"),
        data_dir=tmp_path,
    )

    assert first.stdout.index("Standings") < first.stdout.index("Quality of play")
    assert "searched: 3." in remote.stderr
    assert "Round 3: Ann - Eve" in remote.stderr
    assert json.loads(local.stdout)["players"][0]["estimated_rating"]
    assert re.sub(r'"id":"\w+-\d+"', '"id":null', remote.stdout) == local.stdout


def test_the_screening_is_apart_from_the_report_whose_games_can_be_opened(cluster):
    path = create(cluster, "".join(GAMES), depth=2)
    wait_for(lambda: cluster.http.get(path).json()["status"] == "done", "the event")

    screening = cluster.http.get(f"{path}/screening")
    report = cluster.http.get(f"{path}/report")

    assert {each["reason"] for each in screening.json()["unmeasured"]} == {"too_few_moves"}
    assert "screening" not in report.text
    record = cluster.http.get(f"/v1/games/{report.json()['games'][1]['id']}").json()
    assert record["white"]["accuracy"] == report.json()["games"][1]["white_accuracy"]
    assert cluster.http.put(f"{path}/baseline", content="{}").status_code == 422
    conditions = Conditions(**screening.json()["conditions"])
    own = shipped_baseline().model_copy(
        update={"name": "last year's open", "conditions": conditions}
    )
    cluster.http.put(f"{path}/baseline", content=own.as_text()).raise_for_status()
    assert cluster.http.get(f"{path}/screening").json()["baseline"]["name"] == own.name
    (batch,) = cluster.http.get(path).json()["batches"]
    assert cluster.http.delete(path).status_code == 204
    assert [cluster.http.get(each).status_code for each in (path, f"/v1/batches/{batch}")] == [
        404
    ] * 2


def test_overrides_go_out_as_a_starter_and_come_back_filled_in(cluster):
    path = create(cluster, games("1 Ann Bob *"))
    starter = cluster.http.get(f"{path}/overrides").text
    assert cluster.http.get(path).json()["errors"] == 1

    filled = {"file": ("fix.csv", starter.replace("Ann,,,,,1,,Bob", "Ann,,,,,1,loss,Bob"))}
    edit = cluster.http.put(f"{path}/overrides", files=filled).json()

    assert edit["changes"][0]["after"] == "0-1"
    assert cluster.http.get(path).json()["errors"] == 0
    assert cluster.http.put(f"{path}/overrides", content="player,k\nAnn,x").status_code == 422
    assert "Ann,,,,,1,loss,Bob" in cluster.http.get(f"{path}/overrides").text


def test_one_corrected_game_leaves_the_rest_of_its_round(cluster):
    path = create(cluster, games(SWISS))

    cluster.http.post(f"{path}/games", content=games("1 Ann Dan 0-1")).raise_for_status()

    found = cluster.http.get(f"{path}/report").json()["games"]
    assert (len(found), found[0]["result"]) == (9, "0-1")


def test_one_override_joins_those_in_force_unless_it_fits_nothing(cluster):
    path = create(cluster, games(SWISS))
    cluster.http.put(f"{path}/overrides", content="player,k\nBob,40").raise_for_status()
    ann = cluster.http.get(f"{path}/report").json()["players"][0]["id"]

    def add(**row):
        return cluster.http.post(f"{path}/overrides", params={"player": ann} | row).status_code

    assert [add(new_name="Anna"), add(round=1, result="loss", rating=0)] == [200, 200]
    assert [add(), add(round=2), add(result="win"), add(round=2, result="half bye")] == [422] * 4
    assert add(player="nobody", rating=2000) == 404
    rows = cluster.http.get(f"{path}/overrides").text.splitlines()
    assert rows[1:4] == ["Bob,,,,40,,,,", "Ann,,Anna,,,,,,", "Anna,,,0,,1,loss,,"]
    assert cluster.http.get(path).json()["errors"] == 0


def test_an_events_rules_can_be_changed_and_its_tables_fetched_one_by_one(cluster):
    path = create(cluster, games(SWISS))

    cluster.http.patch(path, params={"tiebreaks": "wins", "name": "Winter Open"}).raise_for_status()

    table = cluster.http.get(f"{path}/report", params={"format": "csv", "table": "standings"})
    assert ",points,wins,performance," in table.text
    assert table.headers["Content-Disposition"] == 'attachment; filename="standings.csv"'
    assert cluster.http.get("/v1/events?limit=1").json()["events"][0]["name"] == "Winter Open"
    assert cluster.http.get(f"{path}/screening").status_code == 409


def test_an_event_is_its_owners_alone(new_cluster):
    cluster = new_cluster()
    cluster.start("api")
    cluster.wait_for_api()
    path = create(cluster, games(SWISS))
    other = cluster.new_key()
    calls = ["GET ", "PATCH ", "DELETE ", "POST /games", "PUT /overrides", "PUT /baseline"]
    calls += [f"GET /{part}" for part in ("report", "overrides", "screening", "changes")]
    calls.append("POST /overrides?player=1")

    for method, part in (call.split(" ") for call in calls):
        assert cluster.http.request(method, path + part, headers=other).status_code == 404
    assert cluster.http.get("/v1/events", headers=other).json()["events"] == []


def test_an_event_of_too_many_games_is_refused(cluster):
    refusal = cluster.http.post("/v1/events", content='[Event "Big"]\n\n*\n' * (MAX_GAMES + 1))

    assert (refusal.status_code, "15,000 games" in refusal.text) == (413, True)
