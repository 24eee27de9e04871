import re
from collections import defaultdict
from contextlib import closing

import pytest

from ops.harness.cluster import Cluster
from plymill_api.pages import site
from tests.support import run

GAME = "1. e4 { [%eval 0.3] } *"


@pytest.fixture(scope="module")
def keyless(tmp_path_factory):
    """The API alone, on a ledger that has no key."""
    with closing(Cluster(tmp_path_factory.mktemp("keyless"))) as cluster:
        cluster.start("api")
        cluster.wait_for_api()
        yield cluster


def guarded_routes(cluster, batch, **ids):
    """Every route under /v1, as the server itself lists them."""
    paths = cluster.http.get("/openapi.json").json()["paths"]
    assert {path for path in paths if "/v1/" not in path} == {"/healthz", "/readyz", "/metrics"}
    ids = defaultdict(lambda: "a", ids, batch_id=batch, game_id=f"{batch}-0")
    return [
        (method.upper(), path.format_map(ids))
        for path, methods in paths.items()
        if path.startswith("/v1/")
        for method in methods
    ]


def page_routes():
    """Every page, as the application is given them."""
    routers = []

    class Recorder:
        def include_router(self, router, **_):
            routers.append(router)

    site.add_pages(Recorder())
    return {(method, r.path) for each in routers for r in each.routes for method in r.methods}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": "Bearer plymill_unknown"}, 401),
        ({"Authorization": "Basic YTpi"}, 401),
        ({"X-Forwarded-For": "203.0.113.7"}, 401),
        ({"X-Forwarded-Proto": "https"}, 401),
        ({"Via": "1.1 proxy"}, 401),
        ({"Host": "rebound.test"}, 403),
        ({"Host": "localhost.rebound.test"}, 403),
        ({"Origin": "http://page.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_on_loopback_every_route_refuses_what_does_not_come_from_here(keyless, headers, status):
    for method, path in guarded_routes(keyless, "a"):
        answer = keyless.http.request(method, path, content=GAME, headers=headers)
        assert answer.status_code == status, (method, path)


def test_a_key_works_under_any_host_name(served):
    proxied = {"Host": "chess.test", "X-Forwarded-For": "203.0.113.7"}

    assert served.http.get("/v1/batches", headers=proxied).status_code == 200


def test_until_a_key_is_made_none_is_needed_from_here(keyless):
    for headers in ({"Host": "localhost:8000"}, {"Origin": keyless.url}):
        assert keyless.http.get("/v1/batches", headers=headers).status_code == 200


def test_from_the_first_key_on_every_route_and_page_needs_one(new_cluster, database_url):
    cluster = new_cluster(database_url)
    cluster.start("api")
    cluster.wait_for_api()
    http, named = cluster.http, f'[White "Annelise"] [Black "Bob"] {GAME}'
    batch = cluster.submit(named, name="Annelise")
    event = http.post("/v1/events?engine=false", content=named).json()["id"]
    ids = defaultdict(lambda: "a", batch_id=batch, game_id=f"{batch}-0", event_id=event)
    login = {("GET", "/login"), ("POST", "/login"), ("POST", "/logout"), ("GET", "/assets/{name}")}
    shared = {("GET", "/shared/{token}"), ("GET", "/docs"), ("GET", "/docs/{name}")}
    pages = page_routes() - login - shared
    assert len(pages) >= 10

    def assert_closed():
        for method, path in guarded_routes(cluster, batch, event_id=event):
            assert http.request(method, path, content=GAME).status_code == 401, (method, path)
        for method, path in pages:
            answer = http.request(method, re.sub(r":path}", "}", path).format_map(ids))
            assert answer.headers.get("location", "").startswith("/login?"), path
        assets = re.findall(r'"(/assets/[^"]+)', http.get("/login").text)
        for path in ("/healthz", "/readyz", "/metrics", "/openapi.json", "/login", *assets):
            text = http.get(path).raise_for_status().text
            assert not any(own in text for own in ("Annelise", "Chess club", batch, event)), path

    made = run("keys", "create", "Chess club", **cluster.settings)
    key_id = made.stdout.split("_")[1]
    assert_closed()
    run("keys", "revoke", key_id, **cluster.settings)
    assert_closed()

    assert "1 batch, 1 event" in made.stderr
    assert f"plymill keys adopt {key_id}" in made.stderr
    assert "revoked" in run("keys", "adopt", key_id, **cluster.settings).stderr
    http.headers.update(cluster.new_key())
    assert http.get(f"/v1/batches/{batch}").status_code == 404
    adopted = run("keys", "adopt", http.headers["Authorization"].split("_")[1], **cluster.settings)
    assert "1 batch, 1 event" in adopted.stderr
    assert http.get(f"/v1/batches/{batch}").json()["name"] == "Annelise"
    assert http.get(f"/events/{event}").status_code == 200


def test_beyond_loopback_the_server_needs_keys_to_start(new_cluster):
    cluster = new_cluster()

    refused = run("serve", "--host", "203.0.113.7", **cluster.settings)

    assert refused.returncode == 2
    assert "plymill keys create" in refused.stderr


def test_keys_from_their_making_to_their_revoking(new_cluster):
    cluster = new_cluster(require_key=1)

    def keys(*arguments):
        return run("keys", *arguments, **cluster.settings).stdout

    def listed(key):
        return cluster.http.get("/v1/batches", headers={"Authorization": f"Bearer {key}"})

    old = keys("create", "Chess club").strip()
    old_id = old.split("_")[1]
    cluster.start("api")
    cluster.wait_for_api()
    for method, path in guarded_routes(cluster, "a"):
        assert cluster.http.request(method, path, content=GAME).status_code == 401, (method, path)
    cluster.http.post("/v1/batches", content=GAME, headers={"Authorization": f"Bearer {old}"})

    new = keys("create", "Chess club", "--succeeds", old_id).strip()
    keys("revoke", old_id)

    assert listed(old).status_code == 401
    assert len(listed(new).json()["batches"]) == 1
    assert [line.split()[2] for line in keys("list").splitlines()[1:]] == ["revoked", "active"]
    for file in cluster.folder.glob("*.*"):
        assert new.encode() not in file.read_bytes(), file
