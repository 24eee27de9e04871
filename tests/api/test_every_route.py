"""Every route of the OpenAPI document, asked by those who may not."""

import json
import time
from collections import defaultdict
from contextlib import closing

import chess

from plymill.cluster.ledger import feed, keys
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.keys import Scope
from tests.ledger.by_hand import finish_games
from tests.ledger.dump import dump

GAME = {"id": "own-1", "pgn": "1. e4 {[%eval 0.3]} e5 1-0", "white": "Zelda", "black": "Yves"}
OTHER_GAME = "1. d4 {[%eval 0.3]} *"


def one_of_everything(http, database, owner, engine):
    """Return what names each of the owner's things, by the names of the API's parameters."""

    def post(path, **request):
        return http.post(f"/v1/{path}", **request).raise_for_status().json()

    endpoint = post("webhooks", params={"url": "https://hooks.test/zelda"})["id"]
    batch = post("batches?depth=4", json=[GAME | {"white_member": "m-77"}])["id"]
    event = post("events?depth=4", json=[GAME])["id"]
    position = post("positions", json={"moves": ["e4"], "depth": 4})["id"]
    asked = {"positions": [chess.Board().epd()], "depth": 4}
    http.put("/v1/openings/own-set", json=asked).raise_for_status()
    finish_games(database, engine)
    feed.publish(database, owner)
    return {
        "batch_id": batch,
        "game_id": f"{batch}-0",
        "event_id": event,
        "position_id": position,
        "endpoint_id": endpoint,
        "message_id": http.get("/v1/feed").json()["notifications"][0]["id"],
        "member": "m-77",
        "name": "own-set",
        "player": "Zelda",
        "priority": "low",
    }


def requests_of(document, values):
    """Yield each route's scope, and a request for it that names the owner's things."""
    for template, methods in document["paths"].items():
        if not template.startswith("/v1/"):
            assert template in ("/healthz", "/readyz", "/metrics")
            continue
        for method, operation in methods.items():
            [scope] = operation["security"][0]["HTTPBearer"]
            query = {
                each["name"]: values[each["name"]]
                for each in operation.get("parameters", ())
                if each["in"] == "query"
                and each["name"] in values
                and (each["required"] or each["name"] == "member")
            }
            path = template.format_map(defaultdict(lambda: "a", values))
            yield scope, {"method": method, "url": path, "params": query, "content": OTHER_GAME}


def test_nothing_is_shown_or_changed_without_the_right_key(new_cluster, database_url, scripted):
    cluster = new_cluster(database_url)
    http, database = cluster.http, Database(database_url)
    with closing(database):
        owner, own_key = keys.create(database, "owner")

        def bearer(*arguments, **options):
            return {
                "Authorization": f"Bearer {keys.create(database, 'key', *arguments, **options)[1]}"
            }

        lacking = {scope: bearer(owner, set(Scope) - {scope}) for scope in Scope}
        only = {scope: bearer(owner, [scope]) for scope in Scope}
        expired, stranger = bearer(owner, expires_at=time.time() - 1), bearer()
        cluster.start("api")
        cluster.wait_for_api()
        http.headers["Authorization"] = f"Bearer {own_key}"
        values = one_of_everything(http, database, owner, scripted.path)
        del http.headers["Authorization"]
        requests = list(requests_of(http.get("/openapi.json").json(), values))
        secrets = ["zelda", "yves", "own-1", *(values[k] for k in values if k.endswith("_id"))]
        before = dump(database)
        assert len(requests) > 50

        for scope, request in requests:
            for headers, status in (({}, 401), (expired, 401), (lacking[scope], 403)):
                answer = http.request(**request, headers=headers)
                assert answer.status_code == status, request
                assert not [each for each in secrets if each in answer.text.lower()], request
        assert dump(database) == before

        for _, request in requests:
            answer = http.request(**request, headers=stranger)
            assert answer.status_code not in (401, 403, 500), request
            if any(values[name] in request["url"] for name in values if name.endswith("_id")):
                assert answer.status_code == 404, request
            assert not [each for each in secrets if each in answer.text.lower()], request
        assert [row for row in before - dump(database) if not row.startswith("totals")] == []

        # Were the requests unsound, all of that would hold too.
        gets = [(scope, each) for scope, each in requests if each["method"] == "get"]
        shown = [http.request(**each, headers=only[scope]) for scope, each in gets]
        assert not {401, 403, 404} & {answer.status_code for answer in shown}
        assert "Zelda" in json.dumps([answer.text for answer in shown])
