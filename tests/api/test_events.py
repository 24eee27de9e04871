"""Events on a whole cluster with the real engine, through the routes and through the command."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ops.harness.cluster import Cluster
from ops.harness.waiting import wait_for
from plymill.events.entries import MAX_GAMES
from plymill.events.screening.baseline import shipped_baseline
from plymill.events.screening.report import Conditions
from tests.events.building import SWISS, games, played_games
from tests.events.sending import version, whole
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
    remote = run("event", last, "--update", event_id, "-f", "json", server=cluster.url)
    local = run(
        *("event", early, last, "--depth", 9, "--overrides", fix, "-f", "json"),
        data_dir=tmp_path,
    )

    assert first.stdout.index("Standings") < first.stdout.index("Quality of play")
    assert "searched: 3." in remote.stderr
    assert "Round 3: Ann - Eve" in remote.stderr
    assert json.loads(local.stdout)["players"][0]["estimated_rating"]["scale"] == "fide"
    assert re.sub(r'"id":"\w+-\d+"', '"id":null', remote.stdout) == local.stdout


def test_an_events_scale_changes_with_no_search(cluster):
    path = create(cluster, "".join(GAMES[:2]), depth=9, rating_scale="lichess")

    def scales():
        wait_for(lambda: cluster.http.get(path).json()["status"] == "done", "the event")
        players = cluster.http.get(f"{path}/report").json()["players"]
        return {player["estimated_rating"]["scale"] for player in players}

    assert scales() == {"lichess"}
    edit = cluster.http.patch(path, params={"rating_scale": "chesscom"}).json()
    assert (edit["queued_games"], scales()) == (0, {"chesscom"})


def test_the_screening_is_apart_from_the_report_whose_games_can_be_opened(cluster):
    path = create(cluster, "".join(GAMES[:2]), depth=2)
    wait_for(lambda: cluster.http.get(path).json()["status"] == "done", "the event")

    wait_for(lambda: cluster.http.get(f"{path}/screening").status_code == 200, "the screening")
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
    too_deep = own.model_copy(
        update={"conditions": conditions.model_copy(update={"preset": "depth-40", "plan": 1})}
    )
    refused = cluster.http.put(f"{path}/baseline", content=too_deep.as_text())
    assert (refused.status_code, "PLYMILL_MAX_DEPTH" in refused.text) == (422, True)
    batch, *_ = cluster.http.get(path).json()["batches"]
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
    calls += [f"GET /{part}" for part in ("report", "overrides", "screening", "changes", "history")]
    calls += ["POST /overrides?player=1", "POST /undo", "POST /search"]

    for method, part in (call.split(" ") for call in calls):
        assert cluster.http.request(method, path + part, headers=other).status_code == 404
    assert cluster.http.get("/v1/events", headers=other).json()["events"] == []


def test_an_event_of_too_many_games_is_refused(cluster):
    refusal = cluster.http.post("/v1/events", content='[Event "Big"]\n\n*\n' * (MAX_GAMES + 1))

    assert (refusal.status_code, "15,000 games" in refusal.text) == (413, True)


class Sent:
    """An event without the engine, and what is sent to it."""

    def __init__(self, cluster, pgn):
        self.http, self.path = cluster.http, create(cluster, pgn)

    def post(self, part, content=None, **query):
        return self.http.post(f"{self.path}/{part}", content=content, params=query)

    def get(self, part="report", **query):
        return self.http.get(f"{self.path}/{part}", params=query).json()

    def games(self):
        return [(g["round"], g["result"], g["kind"], g["plies"]) for g in self.get()["games"]]

    def errors(self, code):
        return [each["message"] for each in self.get()["faults"] if each["code"] == code]


def test_a_game_whose_round_tag_is_filled_in_replaces_itself(cluster):
    event = Sent(cluster, whole(*range(8)) + version(8, round=None))

    event.post("games", version(8))

    assert event.games() == Sent(cluster, whole(*range(9))).games()


def test_a_round_with_the_last_rounds_number_is_held_back_with_what_it_would_replace(cluster):
    event = Sent(cluster, whole(*range(6)))
    before = event.games()

    held_back = event.post("games", whole(6, 7, 8, round="2")).json()["held_back"]

    assert (event.games(), len(event.errors("held_back"))) == (before, 3)
    assert "Fay - Eve (0-1, 8 moves)" in held_back[0]["would_replace"]
    event.post("games", whole(6, 7, 8))
    assert (len(event.games()), event.errors("held_back")) == (9, [])


def test_an_early_snapshot_of_a_finished_round_changes_nothing(cluster):
    event = Sent(cluster, whole(*range(6)))
    before = event.get()

    edit = event.post("games", whole(3, 4, 5, plies=6, result="*")).json()

    assert (event.get(), edit["revision"], len(edit["held_back"])) == (before, None, 3)


def test_a_result_without_moves_changes_the_result_and_is_previewed_and_undone(cluster):
    event = Sent(cluster, whole(*range(6)))
    before, correction = event.get(), version(0, plies=0, result="0-1")

    preview = event.post("games", correction, preview=True).json()
    assert event.get() == before
    edit = event.post("games", correction).json()

    assert (event.games()[0], preview["changes"]) == ((1, "0-1", "played", 16), edit["changes"])
    event.post("undo").raise_for_status()
    assert event.get() == before
    assert [(each["action"], each["is_undone"]) for each in event.get("history")["edits"]] == [
        ("Undo edit 2", False),
        ("Correct 1 game of round 1", True),
        ("Make the event of 6 games", False),
    ]
    assert event.get("changes", revision=2)["changes"] == edit["changes"]


def test_a_round_of_bare_results_is_played(cluster):
    event = Sent(cluster, whole(*range(6)))

    event.post("games", whole(6, 7, 8, plies=0))

    assert {kind for _, _, kind, _ in event.games()} == {"played"}


@pytest.mark.parametrize("opponent", ["", "Dan"])
def test_a_result_override_belongs_to_its_pairing_and_is_reported_when_that_is_gone(
    cluster, opponent
):
    event, row = Sent(cluster, whole(0, 1)), f"player,round,result,opponent\nAnn,1,loss,{opponent}"
    cluster.http.put(f"{event.path}/overrides", content=row).raise_for_status()

    event.post("games", games("1 Ann Bob 1-0\n1 Eve Dan 1-0"), replace="rounds")
    cluster.http.put(f"{event.path}/overrides", content=row).raise_for_status()

    assert event.games() == [(1, "1-0", "played", 2)] * 2
    assert 'given for the game against "Dan"' in event.errors("unused_override")[0]


def test_a_new_name_that_joins_two_fide_ids_is_refused(cluster):
    event = Sent(cluster, version(0, WhiteFideId="11") + version(1, BlackFideId="22"))
    before = event.get()

    one = event.post("overrides", player="11", new_name="Bob")
    whole_file = cluster.http.put(f"{event.path}/overrides", content="player,new_name\nAnn,Bob")

    for refusal in (one, whole_file):
        assert (refusal.status_code, "FIDE ids, 11 and 22" in refusal.text) == (422, True)
    assert event.get() == before


def test_an_event_is_searched_later_and_its_batch_is_not_deleted(cluster):
    event = Sent(cluster, version(0))

    assert event.post("search", depth=1).json()["queued_games"] == 1

    wait_for(lambda: cluster.http.get(event.path).json()["status"] == "done", "the event")
    [batch] = cluster.http.get(event.path).json()["batches"]
    assert cluster.http.delete(f"/v1/batches/{batch}").status_code == 409
    assert cluster.http.get(f"/v1/games/{event.get()['games'][0]['id']}").json()["status"] == "done"


def test_many_edits_at_once_are_all_kept(cluster):
    event = Sent(cluster, version(0))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: event.post("games", version(number)), range(1, 9)))

    assert (len(event.games()), len(event.get("history")["edits"])) == (9, 9)


def test_the_command_previews_undoes_and_lists_edits(cluster, tmp_path):
    event, fix = Sent(cluster, whole(0, 1, 2)), tmp_path / "fix.pgn"
    fix.write_text(version(0, plies=0, result="0-1"))

    def command(*words):
        return run("event", "--update", event.path.split("/")[-1], *words, server=cluster.url)

    preview = command(fix, "--preview")
    assert ("result 1-0 → 0-1" in preview.stderr, event.games()[0][1]) == (True, "1-0")
    event.post("games", fix.read_text())
    listed = command("--undo", "last", "--history")
    assert ("Correct 1 game of round 1 (undone)" in listed.stdout, event.games()[0][1]) == (
        True,
        "1-0",
    )
