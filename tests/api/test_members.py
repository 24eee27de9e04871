import time

import httpx
import pytest

import plymill
from tests.support import run

GAME = {"moves": "e4 e5 Nf3 Nc6", "white": "Zelda", "black": "<b>Bob</b>", "result": "1-0"}


@pytest.fixture
def client(served):
    with plymill.Client(served.url, served.new_key()["Authorization"].split()[1]) as client:
        yield client


def send(client, **fields):
    return client.analyse_game(GAME | fields, depth=4, timeout=60)


@pytest.mark.parametrize("member", ["42", "org/7", "..", "Zoë ?#%", "a/profile"])
def test_any_text_can_be_a_members_id(client, member):
    record = send(client, white_member=member, black_member=7)

    assert record.tags["BlackMember"] == "7"
    assert [each.id for each in client.games.find(member=member)] == [record.id]
    assert client.members.profile(member).player == "Zelda"
    assert client.members.erase(member).status == "done"
    with pytest.raises(plymill.NotFoundError):
        client.members.profile(member)


def test_deleting_a_members_profile_is_not_taken_for_an_erasure(served):
    assert served.http.delete("/v1/members/42/profile").status_code == 405


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize("metadata", ["text", [1], {"a": "x" * 4096}, nested(11), nested(60)])
def test_metadata_that_cannot_be_kept_costs_a_warning_and_not_the_game(client, metadata):
    record = send(client, metadata=metadata)

    assert (record.status, record.metadata) == ("done", None)
    assert [each.code for each in record.warnings] == ["bad_metadata"]


def test_metadata_comes_back_as_it_was_sent(client):
    metadata = nested(10) | {"plan_name": "Gold ♛\u0000", "n": [1, 2.5, None, True], "e": {}}

    assert send(client, metadata=metadata).metadata == metadata


@pytest.mark.parametrize("member", ["m" * 201, {"id": 7}])
def test_a_game_that_could_not_be_found_by_its_member_is_rejected(client, member):
    assert send(client, white_member=member).status == "rejected"


def test_a_link_shows_one_page_without_a_key_until_it_expires(client, served):
    record = send(client, white_member="secret-id", metadata={"note": "secret-note"})
    game, profile = client.games.link(record.id), client.members.link("secret-id")
    brief = client.games.link(record.id, seconds=1)

    for link in (game, profile):
        answer = httpx.get(link, trust_env=False).raise_for_status()
        assert "Zelda" in answer.text
        assert not any(each in answer.text for each in ("secret-", "<b>Bob", record.id))
        assert answer.headers["Referrer-Policy"] == "no-referrer"
    token = game.rpartition("/")[2]
    as_key = served.http.get("/v1/games", headers={"Authorization": f"Bearer {token}"})
    assert as_key.status_code == 401
    time.sleep(1)
    assert httpx.get(brief, trust_env=False).status_code == 404
    client.members.erase("secret-id")
    assert {httpx.get(link, trust_env=False).status_code for link in (game, profile)} == {404}


def test_a_link_ends_with_the_key_that_made_it(served):
    made = run("keys", "create", "site", "--scopes", "read,submit", "--days", 9, **served.settings)
    key = made.stdout.strip()
    with plymill.Client(served.url, key) as client:
        record = send(client)
        link = client.games.link(record.id)
        with pytest.raises(plymill.SetupError, match="scope `manage`"):
            client.games.erase(record.id)

    run("keys", "revoke", key.split("_")[1], **served.settings)

    assert httpx.get(link, trust_env=False).status_code == 404


def test_results_can_leave_out_the_moves_and_big_answers_are_compressed(served):
    batch = served.submit("1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 *", depth=4)
    [whole] = served.records(batch)

    results = f"/v1/batches/{batch}/results"
    brief = served.http.get(f"{results}?brief=true").json()

    assert brief == whole | {"id": f"{batch}-0", "moves": [], "basis": None}
    assert served.http.get(results).headers["Content-Encoding"] == "gzip"


def test_an_event_keeps_no_members(served):
    game = GAME | {"white_member": "in-an-event", "metadata": {"a": 1}}
    event = served.http.post("/v1/events?depth=4", json=[game]).json()

    [record] = served.records(event["batches"][0])

    assert "WhiteMember" not in record["tags"]
    assert "metadata" not in record
    assert served.http.delete(f"/v1/games/{event['batches'][0]}-0").status_code == 409


def test_the_client_makes_edits_and_deletes_an_event(client):
    event = client.events.create([GAME | {"round": 1}], engine=False, name="Club").id
    second = [GAME | {"round": 2, "white": "Cem", "black": "Zelda", "moves": "d4 d5"}]

    assert client.events.add(event, second, preview=True).changes
    assert len(client.events.report(event).players) == 2
    client.events.add(event, second)
    assert b"Cem" in client.events.download(event, "csv")
    client.events.undo(event)
    assert len(client.events.report(event).players) == 2
    client.events.search(event, depth=4)
    assert client.events.wait(event, timeout=60).status == "done"
    assert [each.name for each in client.events.all()] == ["Club"]
    client.events.delete(event)
    assert list(client.events.all()) == []
