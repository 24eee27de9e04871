"""Which Redis servers the roles take: over a Unix socket too, and none that is too old."""

import re
import signal
import socketserver
import subprocess
import tempfile
import threading
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
import redis

from ops.harness.ports import spare_port
from ops.harness.waiting import wait_for
from plymill.cluster.broker import Broker, queue_name
from plymill.cluster.listening import LOOPBACK
from plymill.cluster.messages import SEARCH_TASK
from plymill.engine.launcher import bound_command
from plymill.model.batch import Queue
from plymill.model.errors import SetupError
from plymill.planning.unit import EngineId
from tests.support import parse_ndjson, run

PASSWORD = "s3@cr/e;t"
UP = ["up", "--port", 0, "--metrics-port", 0, "--flower-port", 0, "--jobs", 1]


@pytest.fixture
def socket_path():
    """A real Redis with no port, where `me` is the only user."""
    # A socket's path is limited to about 100 bytes, which pytest's folders can pass.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "my redis.sock"
        users = ["--user", "default", "off", "--user", "me", "on", f">{PASSWORD}", "~*", "&*"]
        options = ["--port", "0", "--unixsocket", str(path), "--save", "", *users, "+@all"]
        command = ["/usr/bin/env", "redis-server", *options]
        bound = bound_command(command, death_signal=signal.SIGKILL)
        with subprocess.Popen(bound, cwd=folder, stdout=subprocess.DEVNULL) as server:
            try:
                wait_for(path.exists, "Redis")
                yield quote(str(path))
            finally:
                server.kill()


@pytest.fixture
def socket_url(socket_path):
    return f"unix://me:{quote(PASSWORD, safe='')}@{socket_path}?db=3"


@contextmanager
def redis_of_version(version, port=0):
    """Answers INFO as a Redis of that version does, and knows no other command."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            while count := self.rfile.readline():
                words = [self.rfile.readline().strip() for _ in range(2 * int(count[1:]))]
                info = f"# Server\r\nredis_version:{version}\r\n".encode()
                answer = b"$%d\r\n%s\r\n" % (len(info), info)
                self.wfile.write(answer if words[1] == b"INFO" else b"-ERR unknown command\r\n")

    with socketserver.ThreadingTCPServer((LOOPBACK, port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"redis://{LOOPBACK}:{server.server_address[1]}/0"
        finally:
            server.shutdown()


def test_every_role_works_over_a_unix_socket(new_cluster, scripted, socket_url):
    cluster = new_cluster(redis_url=socket_url, engine=scripted.path, flower_login="me:pw")
    port = spare_port()
    cluster.start("api")
    cluster.start("aggregator")
    cluster.start("worker", "--jobs", 1)
    cluster.start("flower", "--port", port)
    cluster.wait_for_api()

    [record] = cluster.records(cluster.submit("1. e4 e5 *", depth=3))

    assert record["status"] == "done"
    assert run("doctor", **cluster.settings).returncode == 0
    wait_for(lambda: "Listening" in cluster.log("flower"), "Flower")
    flower = httpx.Client(base_url=f"http://{LOOPBACK}:{port}", auth=("me", "pw"), trust_env=False)
    with flower, redis.Redis.from_url(socket_url) as server:
        wait_for(lambda: flower.get("/workers?json=1").json()["data"], "the worker in Flower")
        assert server.info("keyspace").keys() == {"db3"}
        [name] = [worker["hostname"] for worker in flower.get("/workers?json=1").json()["data"]]
        cluster.records(cluster.submit("1. d4 d5 *", depth=3))
        done = wait_for(lambda: flower.get("/api/tasks?state=SUCCESS").json(), "a task in Flower")
        assert {(task["name"], task["worker"]) for task in done.values()} == {(SEARCH_TASK, name)}
        wait_for(lambda: flower.get(f"/api/workers?refresh=1&workername={name}").is_success, "it")
        wait_for(lambda: flower.get(f"/worker/{name}").is_success, "the worker's page")
        cluster.stop("aggregator")
        cluster.stop("worker")
        bulk = queue_name(EngineId("Scripted 1", None), Queue.BULK)
        server.lpush(bulk, *range(7))
        queues = flower.get("/api/queues/length").json()["active_queues"]
        assert {"name": bulk, "messages": 7} in queues
        assert "s3" + quote("@") not in flower.get("/broker").raise_for_status().text


def test_up_takes_a_unix_socket_with_the_login_in_its_query(tmp_path, scripted, socket_path):
    url = f"unix://{socket_path}?db=1&username=me&password={quote(PASSWORD, safe='')}"
    settings = {"redis_url": url, "engine": scripted.path, "data_dir": tmp_path, "cpus": "none"}

    done = run(*UP, "-", "-f", "ndjson", stdin="1. e4 e5 *", **settings)

    assert [record["status"] for record in parse_ndjson(done.stdout)] == ["done"], done.stderr


@pytest.mark.parametrize(
    "url",
    [
        "unix://",
        "unix://run/redis.sock",
        "unix://:s3/cret@/run/redis.sock",
        "redis://:s3/cret@redis.test",
        "redis://me:1/cret@redis.test",
        "redis://redis.test?db=cret",
        "http://:s3cret@redis.test",
    ],
)
def test_a_malformed_url_is_refused_without_being_shown(url):
    with pytest.raises(SetupError, match="must look like") as raised:
        Broker(url)

    assert "cret" not in str(raised.value)


@pytest.mark.parametrize(
    "command",
    [
        ["serve", "--port", 0],
        ["aggregator", "--metrics-port", 0],
        ["worker"],
        ["flower", "--port", 0],
        UP,
        ["doctor"],
    ],
    ids=lambda command: command[0],
)
def test_a_redis_before_6_2_is_refused_by_name_at_the_start(new_cluster, scripted, command):
    with redis_of_version("6.0.16") as url:
        done = run(*command, **new_cluster(redis_url=url, engine=scripted.path).settings)

    assert done.returncode == (1 if command == ["doctor"] else 2)
    assert re.search(r"Redis\s+6\.0\.16.*Redis\s+6\.2\s+or", done.stdout + done.stderr, re.S)


def test_a_wrong_password_is_a_fault_to_mend_and_no_outage(socket_path):
    with pytest.raises(SetupError, match="refuses the password"):
        Broker(f"unix://me:wrong@{socket_path}")


@pytest.mark.parametrize("version", ["6.2.0", "6.10.1", "10.0.0"])
def test_a_redis_from_6_2_on_is_taken(version):
    with redis_of_version(version) as url:
        Broker(url).close()


@pytest.mark.parametrize("call", [Broker.pin, lambda broker: broker.receive("me", 1, 0)])
def test_an_old_redis_that_was_away_at_the_start_is_refused_when_it_comes(call):
    port = spare_port()

    with (
        closing(Broker(f"redis://{LOOPBACK}:{port}")) as broker,
        redis_of_version("5.0.14", port),
        pytest.raises(SetupError, match=r"Redis 5\.0\.14"),
    ):
        call(broker)


@pytest.mark.parametrize("role", ["worker", "flower"])
def test_a_wrong_password_ends_a_role_that_began_while_redis_was_away(new_cluster, scripted, role):
    cluster = new_cluster(engine=scripted.path)
    cluster.start(role, *{"worker": ["--jobs", 1], "flower": ["--port", 0]}[role])
    wait_for(lambda: re.search("Waiting for Redis|Listening", cluster.log(role)), "its start")

    cluster.start("redis", "--requirepass", PASSWORD)

    assert cluster.running[role].wait(60) == 2
    assert "refuses the password" in cluster.log(role)
