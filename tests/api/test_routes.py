import gzip
import json
import time
from functools import partial

import pytest

from ops.harness.games import random_games
from ops.harness.waiting import wait_for
from plymill import Client
from plymill.local import openings
from plymill.settings import Settings
from tests.planning.opening_files import entry, epd, set_file
from tests.support import parse_ndjson, run

GAME = '[White "Ann"]\n[Black "Bob"]\n\n1. e4 { my pet line } e5 2. Nf3 *\n'
EVALUATED = "1. e4 { [%eval 0.3] } f6 { [%eval 1.5] } 2. d4 { [%eval 1.4] } *\n"


def assert_problem(answer, status, words):
    assert answer.status_code == answer.json()["status"] == status
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert words in answer.json()["detail"]


def test_a_batch_from_its_202_to_its_deletion(served):
    accepted = served.http.post("/v1/batches?preset=quick&name=Round 1", content=GAME)
    assert (accepted.status_code, accepted.json()["name"]) == (202, "Round 1")
    place = accepted.headers["Location"]

    (record,) = served.records(accepted.json()["id"])
    assert (record["status"], record["engine"]["preset"]) == ("done", "quick")
    assert "my pet line" in served.http.get(f"{place}/results?format=pgn").text
    (listed,) = served.http.get(f"{place}/results?format=json&model=lichess").json()
    assert served.http.get(f"/v1/games/{listed['id']}?model=lichess").json() == listed

    assert served.http.delete(place).status_code == 204
    assert_problem(served.http.get(place), 404, "no such batch")
    assert_problem(served.http.get(f"/v1/games/{listed['id']}"), 404, "no such game")


def test_several_files_are_one_batch_and_a_refused_one_costs_no_other(served):
    files = {"a.pgn": GAME.encode(), "b.html": b"<html></html>", "c": gzip.compress(GAME.encode())}

    answer = served.http.post("/v1/batches", files=[("file", each) for each in files.items()])

    records = served.records(answer.json()["id"])
    assert [record["status"] for record in records] == ["done", "rejected", "done"]
    assert "b.html" in records[1]["error"]["message"]


def test_the_list_pages_from_the_newest_and_leaves_live_games_out(served, new_key):
    key = new_key()
    for name in "abc":
        served.http.post("/v1/batches", params={"name": name}, content=GAME, headers=key)
    served.http.post("/v1/games", content=GAME, headers=key)

    first = served.http.get("/v1/batches?limit=2", headers=key).json()
    second = served.http.get(f"/v1/batches?cursor={first['next_cursor']}", headers=key).json()

    assert [batch["name"] for batch in first["batches"] + second["batches"]] == ["c", "b", "a"]
    assert second["next_cursor"] is None


def test_a_request_repeated_under_its_key_is_stored_once_and_another_is_a_conflict(served):
    def send(games=GAME, **options):
        key = {"Idempotency-Key": "round-1"}
        return served.http.post("/v1/batches", params=options, content=games, headers=key)

    assert send().json()["id"] == send().json()["id"]
    assert_problem(send(GAME + GAME), 409, "Idempotency-Key")
    assert_problem(send(preset="quick"), 409, "Idempotency-Key")


def test_a_live_game_is_pending_until_it_is_waited_for(served):
    served.scripted.script(seconds=0.2)
    sent = served.http.post("/v1/games", json={"id": "mine", "moves": ["h2h3", "a7a6", "h3h4"]})
    served.scripted.script()
    assert (sent.status_code, sent.json()["status"]) == (202, "pending")

    record = served.http.get(sent.headers["Location"], params={"wait": 60}).json()

    assert (record["status"], record["tags"]["GameId"]) == ("done", "mine")


def test_score_gives_what_the_command_gives_and_stores_nothing(served, new_key):
    key = new_key()

    answer = served.http.post("/v1/score", content=EVALUATED, headers=key)

    expected = parse_ndjson(run("score", "-", "--format", "ndjson", stdin=EVALUATED).stdout)
    assert parse_ndjson(answer.text) == expected
    assert expected[0]["moves"][1]["label"] == "mistake"
    assert served.http.get("/v1/batches", headers=key).json()["batches"] == []


def test_explanations_come_in_the_language_asked_for(served, new_key):
    key, mate = new_key(), "1. f3 e5 2. g4 Qh4#"

    sent = served.http.post("/v1/games?depth=4&wait=60&language=pt", content=mate, headers=key)

    game = sent.json()["id"]
    assert sent.json()["summary"].startswith("As pretas ")
    for path in (f"/v1/batches/{game.partition('-')[0]}/results", f"/games/{game}"):
        assert "As pretas " in served.http.get(f"{path}?language=pt-BR", headers=key).text
        assert "As pretas " not in served.http.get(path, headers=key).text
    assert served.http.get(f"/v1/games/{game}?language=xx", headers=key).status_code == 422


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/v1/batches", "", 422, "empty"),
        ("/v1/batches", "<!DOCTYPE html><html>", 422, "HTML"),
        ("/v1/batches?presett=quick", GAME, 422, "no option presett. Did you mean preset?"),
        ("/v1/games", '{"moves": "e4", "depth": 4}', 422, "Options go in the query"),
        ("/v1/batches", '{"games": [{"moves": "e4"}], "nodes": 4}', 422, "go in the query"),
        ("/v1/batches", '{"preset": "quick", "games": [' + " " * 70_000, 422, "go in the query"),
        ("/v1/batches?preset=quick&depth=3", GAME, 422, "Choose one"),
        ("/v1/batches?name=a%00b", GAME, 422, "name"),
        ("/v1/batches?preset=deep", GAME, 422, "PLYMILL_PRESETS"),
        ("/v1/batches?depth=30", GAME, 422, "PLYMILL_MAX_DEPTH"),
        ("/v1/games?nodes=500000000", GAME, 422, "PLYMILL_MAX_NODES"),
        ("/v1/batches?webhook=http://127.0.0.1:1/", GAME, 422, "not public"),
        ("/v1/batches", " " * 100_001, 413, "PLYMILL_MAX_UPLOAD_BYTES"),
        ("/v1/batches", [b" " * 60_000] * 2, 413, "PLYMILL_MAX_UPLOAD_BYTES"),
        ("/v1/batches", GAME * 21, 413, "PLYMILL_MAX_PENDING_GAMES"),
        ("/v1/batches", '[Event "?"]\n\n1. e4 *\n\n' * 401, 413, "PLYMILL_MAX_UPLOAD_GAMES"),
        ("/v1/games", GAME * 2, 422, "more than one game"),
        ("/v1/batches/%00/cancel", "", 404, "no such batch"),
        ("/v1/nothing", "", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_request_that_cannot_be_served_is_told_why(served, path, body, status, words):
    assert_problem(served.http.post(path, content=body), status, words)


def test_an_option_sent_as_a_form_field_is_not_silently_ignored(served):
    answer = served.http.post("/v1/batches", data={"preset": "quick"}, files={"file": GAME})

    assert_problem(answer, 422, "Options go in the query")


@pytest.mark.parametrize("count", [1, 2_000])
def test_an_option_is_found_on_either_side_of_a_json_bodys_games(served, count):
    games = [{"moves": ["e4", "e5"]}] * count
    for body in ({"preset": "quick", "games": games}, {"games": games, "preset": "quick"}):
        assert_problem(served.http.post("/v1/batches", json=body), 422, 'has "preset"')


def test_a_wrapped_games_field_is_no_option_and_the_query_overrules_the_body(served):
    wrapped = {"games": [{"moves": "e4", "depth": 3}], "name": "depth"}

    assert served.http.post("/v1/batches", json=wrapped).status_code == 202
    assert served.http.post("/v1/batches?depth=2", json=wrapped | {"depth": 3}).status_code == 202


def test_a_sender_at_its_quota_is_told_when_to_come_back(served, new_key):
    key = new_key()
    served.scripted.script(seconds=0.5)
    first = served.http.post("/v1/batches", content=random_games(20), headers=key).json()

    refusal = served.http.post("/v1/batches", content=GAME * 5, headers=key)
    cancelled = served.http.post(f"/v1/batches/{first['id']}/cancel", headers=key).json()
    served.scripted.script()

    assert_problem(refusal, 429, "PLYMILL_MAX_PENDING_GAMES")
    assert int(refusal.headers["Retry-After"]) > 0
    assert cancelled["status"] == "cancelled"
    assert served.http.post("/v1/batches", content=GAME * 5, headers=key).status_code == 202


def test_the_apis_metrics_have_no_label_that_a_caller_chooses(served):
    served.http.request("PATCH", "/v1/chosen-by-a-caller")
    served.http.get("/v1/batches/chosenbyacaller")

    metrics = served.http.get("/metrics").text

    assert 'route="get_batch",status="404"' in metrics
    assert "chosen" not in metrics


def test_results_stream_as_one_json_object_a_line(served):
    batch = served.submit('[White "Line\u2028break"]\n\n1. e4 *\n'.encode())
    served.records(batch)

    answer = served.http.get(f"/v1/batches/{batch}/results")

    assert answer.headers["Content-Type"].startswith("application/x-ndjson")
    assert [json.loads(line)["id"] for line in answer.content.splitlines()] == [f"{batch}-0"]


def test_a_rate_limit_and_a_quota_say_what_is_left_and_when_to_come_back(served, new_key):
    own = new_key()
    key_id = own["Authorization"].split("_")[1]
    limits = ["--games-per-day", 2, "--requests-per-minute", 3, "--share", 2]
    assert "A share of 2" in run("allow", key_id, *limits, **served.settings).stderr
    wait_for(lambda: time.time() % 60 < 55, "a minute with time left")

    send = partial(served.http.post, "/v1/batches?depth=1&priority=low", headers=own)
    answers = [send(content="1. e4 *") for _ in range(4)]

    assert [each.status_code for each in answers] == [202, 202, 429, 429]
    assert [each.headers["Quota-Remaining"] for each in answers] == ["1", "0", "0", "0"]
    assert [each.headers["RateLimit-Remaining"] for each in answers] == ["2", "1", "0", "0"]
    assert "quota" in answers[2].json()["detail"]
    assert answers[3].headers["Retry-After"] == answers[3].headers["RateLimit-Reset"]
    assert "with 0 left today" in served.http.get("/usage", headers=own).text
    [row] = (
        row
        for row in run("usage", "-f", "csv", **served.settings).stdout.splitlines()
        if key_id in row
    )
    assert row.split(",")[2] == "2"


def test_a_batch_is_paused_raised_and_resumed_through_the_client(served, new_key):
    with Client(served.url, new_key()["Authorization"].removeprefix("Bearer ")) as client:
        batch = client.submit(random_games(20, seed=77).encode(), depth=9, priority="low")

        assert (batch.priority, client.pause(batch).status) == ("low", "paused")
        assert client.prioritise(batch, "high").priority == "high"
        assert client.resume(batch).status == "running"
        assert client.wait(batch, timeout=120).games.done == client.usage().games == 20


def test_a_set_is_uploaded_used_and_exported_by_its_owner(served, new_key, tmp_path):
    key, packed = new_key(), set_file(entry(), entry(epd("e4"), ["c7c5"], {"cp": 77}))
    secret = key["Authorization"].removeprefix("Bearer ")
    digest = openings.store(Settings(data_dir=tmp_path), "deep", packed).contents.digest

    sent = run("openings", "upload", "deep", server=served.url, api_key=secret, data_dir=tmp_path)

    assert digest in sent.stdout
    with Client(served.url, secret) as client:
        record = client.analyse_game("1. e4 *", preset="quick", openings="deep")
        assert (record.moves[0].eval, record.engine.openings) == ({"cp": 77}, digest)
        (tmp_path / "deep.set").write_bytes(client.openings.export("deep"))
        assert client.openings.upload("copy", tmp_path / "deep.set").contents.digest == digest
    assert_problem(served.http.get("/v1/openings/deep/file"), 404, "no set of openings")


def test_a_refused_set_replaces_nothing(served, new_key):
    put = partial(served.http.put, "/v1/openings/deep/file", headers=(key := new_key()))
    stored = put(files={"file": set_file(entry())}).json()

    assert_problem(put(content=set_file(entry(moves=["e2e5"]))), 422, "Line 2 of the set")
    assert_problem(put(content=GAME), 422, "not a set")
    assert_problem(put(content=bytes(100_001)), 413, "PLYMILL_MAX_UPLOAD_BYTES")
    assert served.http.get("/v1/openings", headers=key).json()["sets"] == [stored]
