"""The shipped configuration, on a real nginx before a real API, over TLS."""

import json
import socket
import threading
from contextlib import closing

import httpx
import pytest

from ops.harness.cluster import Cluster
from ops.harness.games import random_games
from ops.harness.nginx import Nginx
from ops.harness.scripted_engine import ScriptedEngine
from plymill.cluster.listening import LOOPBACK

MIB = 1 << 20
LIMIT = 48 * MIB
GAMES = 40


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nginx")
    engine = ScriptedEngine(folder / "engine")
    with closing(Cluster(folder, engine=engine.path, max_upload_bytes=LIMIT)) as cluster:
        cluster.start_all(1)
        yield cluster


@pytest.fixture(scope="module")
def proxy(nginx, cluster):
    with closing(Nginx(nginx, cluster.folder, [cluster.api_port])) as proxy:
        with proxy.client() as http:
            proxy.before_any_key = http.get("/v1/batches").status_code
        cluster.http.headers.update(cluster.new_key())
        yield proxy


@pytest.fixture
def anyone(proxy):
    with proxy.client() as http:
        yield http


@pytest.fixture
def keyed(proxy, cluster):
    with proxy.client(Authorization=cluster.http.headers["Authorization"]) as http:
        yield http


def test_a_caller_is_not_taken_for_a_local_user(proxy):
    assert proxy.before_any_key == 401


def test_a_login_gets_a_secure_cookie_that_only_our_own_pages_can_use(proxy, cluster, anyone):
    key, ours = cluster.http.headers["Authorization"].split()[1], {"Origin": proxy.url}

    login = anyone.post("/login", params={"next": "/usage"}, data={"key": key}, headers=ours)

    assert (login.status_code, login.headers["Location"]) == (303, "/usage")
    assert {"Secure", "HttpOnly"} <= set(login.headers["Set-Cookie"].split("; "))
    assert "max-age" in login.headers["Strict-Transport-Security"]
    assert anyone.get("/usage").status_code == 200
    statuses = [
        anyone.post("/v1/batches", content="1. e4 *", headers={"Origin": origin}).status_code
        for origin in (proxy.url, "https://elsewhere.example")
    ]
    assert statuses == [202, 403]
    anyone.post("/logout", headers=ours)
    assert anyone.get("/v1/batches").status_code == 401


@pytest.mark.parametrize("is_chunked", [False, True], ids=["whole", "chunked"])
def test_a_large_upload_arrives_whole_and_its_results_come_back(keyed, cluster, is_chunked):
    # A line that begins with % is skipped, so the file is large and quick to analyse.
    filler = b"%" + b"x" * 998 + b"\n"
    parts = [filler * 800 + random_games(1, 6, seed).encode() + b"\n" for seed in range(GAMES)]
    content = iter(parts) if is_chunked else b"".join(parts)

    batch = keyed.post("/v1/batches", params={"depth": 4}, content=content).raise_for_status()

    records = cluster.records(batch.json()["id"])
    assert [record["status"] for record in records] == ["done"] * GAMES
    with keyed.stream("GET", f"{batch.headers['Location']}/results") as results:
        assert results.headers["Transfer-Encoding"] == "chunked"
        through = [json.loads(line) for line in results.iter_lines()]
    assert [each["moves"] for each in through] == [each["moves"] for each in records]


def test_the_apis_own_refusal_of_an_upload_gets_through(keyed, anyone):
    too_big = keyed.post("/v1/batches", content=bytes(LIMIT + 1))
    keyless = anyone.post("/v1/batches", content=bytes(LIMIT))

    assert (too_big.status_code, keyless.status_code) == (413, 401)
    assert "PLYMILL_MAX_UPLOAD_BYTES" in too_big.json()["detail"]


def test_metrics_and_plain_http_are_not_served(proxy, anyone):
    assert [anyone.get(path).status_code for path in ("/readyz", "/metrics")] == [200, 404]
    assert anyone.get(f"{proxy.plain_url}/v1/batches").status_code == 403
    assert anyone.get(f"{proxy.plain_url}/login").headers["Location"] == f"https://{LOOPBACK}/login"


def test_a_stream_is_passed_on_as_it_comes_and_one_that_breaks_off_is_an_error(nginx, tmp_path):
    """The API writes too quickly to show this, so a socket stands in for it."""
    was_read = threading.Event()

    def answer_in_part():
        with upstream.accept()[0] as connection:
            connection.recv(MIB)
            connection.sendall(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
            connection.sendall(b"3\r\n{}\n\r\n")
            was_read.wait(60)

    with (
        socket.create_server((LOOPBACK, 0)) as upstream,
        closing(Nginx(nginx, tmp_path, [upstream.getsockname()[1]])) as proxy,
        proxy.client() as http,
    ):
        threading.Thread(target=answer_in_part, daemon=True).start()
        with http.stream("GET", "/v1/batches/1/results", timeout=20) as results:
            lines = results.iter_lines()
            assert next(lines) == "{}"
            was_read.set()
            with pytest.raises(httpx.TransportError):
                next(lines)
