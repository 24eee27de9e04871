import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from itertools import takewhile
from urllib.parse import urlsplit

import httpx
import psutil
import pytest

from ops.harness.cluster import environment, is_alive
from ops.harness.ports import spare_port
from ops.harness.waiting import wait_for
from plymill.settings import Settings
from plymill_cli.cluster.startup import private_redis
from tests.support import PLYMILL, parse_ndjson, run

ANY_PORTS = ["--port", "0", "--metrics-port", "0", "--flower-port", "0"]
GAME = "1. f3 e5 2. g4 Qh4# 0-1"


@contextmanager
def up(*arguments, **settings):
    """Yield the process, and the address of each part that it names."""
    command = [PLYMILL, "up", *ANY_PORTS, *arguments]
    with subprocess.Popen(
        command, env=environment(**settings), stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            banner = "".join(takewhile(lambda line: "Ctrl-C" not in line, process.stderr))
            yield process, dict(re.findall(r"  (\w+) +(http\S+)", banner))
        finally:
            process.kill()


def test_up_runs_every_role_mends_itself_and_leaves_nothing_behind(tmp_path):
    with (
        up("--jobs", "2", data_dir=tmp_path) as (process, at),
        httpx.Client(trust_env=False, timeout=60) as http,
    ):
        login = tuple((tmp_path / "flower.login").read_text().split(":"))
        record = http.post(f"{at['API']}/v1/games?wait=60&depth=5", content=GAME).json()
        assert record["status"] == "done"
        wait_for(lambda: 'games_total{status="done"} 1' in http.get(at["Metrics"]).text, "metrics")

        def tasks_in_flower():
            workers = http.get(f"{at['Flower']}/workers?json=1", auth=login).json()["data"]
            return sum(worker.get("task-succeeded", 0) for worker in workers)

        wait_for(tasks_in_flower, "Flower to show the worker's tasks")
        assert http.get(f"{at['Flower']}/workers").status_code == 401
        assert f'href="{at["Flower"]}"' in http.get(at["API"]).text

        second = run("up", *ANY_PORTS, data_dir=tmp_path)
        assert (second.returncode, "Another `plymill up`" in second.stderr) == (2, True)

        password = urlsplit((tmp_path / "redis.url").read_text()).password
        for child in psutil.Process(process.pid).children(recursive=True):
            assert not any(secret in str(child.cmdline()) for secret in (password, login[1]))
        readable = {path.name for path in tmp_path.iterdir() if path.stat().st_mode & 0o077}
        assert readable <= {"up.lock"}

        roles = psutil.Process(process.pid).children()
        next(role for role in roles if "aggregator" in role.cmdline()).kill()
        record = http.post(f"{at['API']}/v1/games?wait=60&depth=6", content=GAME).json()
        assert record["status"] == "done"

        everything = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0

    assert not any(map(is_alive, everything))
    assert not list(tmp_path.glob("redis*"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux binds a child to its parent")
def test_roles_do_not_outlive_a_killed_up(tmp_path):
    with up("--jobs", "1", "--no-flower", data_dir=tmp_path) as (process, _):
        everything = psutil.Process(process.pid).children(recursive=True)
    assert len(everything) >= 5

    wait_for(lambda: not any(map(is_alive, everything)), "every role to end")


def test_up_with_files_prints_their_results_and_stops(tmp_path):
    arguments = ["-", "--no-flower", "--preset", "quick", "--format", "ndjson", *ANY_PORTS]

    done = run("up", *arguments, stdin=GAME, data_dir=tmp_path)

    assert done.returncode == 0
    assert parse_ndjson(done.stdout)[0]["moves"][2]["label"] == "blunder"


def test_up_with_files_takes_a_key_where_there_are_keys_and_says_so(tmp_path):
    arguments = ["-", "--no-flower", "--preset", "quick", "--format", "ndjson", *ANY_PORTS]
    run("db", "upgrade", data_dir=tmp_path)
    key = run("keys", "create", "Chess club", data_dir=tmp_path).stdout

    for wrong in ("", "plymill_of_another_server"):
        refused = run("up", *arguments, stdin=GAME, data_dir=tmp_path, api_key=wrong)
        assert (refused.returncode, "PLYMILL_API_KEY" in refused.stderr) == (2, True)
    done = run("up", *arguments, stdin=GAME, data_dir=tmp_path, api_key=key)

    assert parse_ndjson(done.stdout)[0]["status"] == "done"


def test_a_port_that_is_taken_is_named_with_its_flag(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run("up", *ANY_PORTS, "--metrics-port", port, data_dir=tmp_path)

    assert done.returncode == 2
    assert re.search(f"{port}: Address already in use.*--metrics-port", done.stderr)


def test_a_redis_that_does_not_answer_stops_up_at_once(tmp_path):
    done = run("up", *ANY_PORTS, data_dir=tmp_path, redis_url=f"redis://127.0.0.1:{spare_port()}")

    assert (done.returncode, "Redis cannot be used" in done.stderr) == (2, True)


def test_the_private_redis_comes_back_where_a_second_worker_waits_for_it(tmp_path):
    def url():
        with private_redis(Settings(data_dir=tmp_path)) as (address, _):
            return address

    first = url()
    assert url() == first
    with socket.create_server(("127.0.0.1", urlsplit(first).port)):
        assert url() != first


def test_a_server_that_is_stopped_as_it_starts_does_stop(new_cluster):
    cluster = new_cluster(require_keys="true")
    cluster.start("api")

    # The warning is logged just before the handler is set, and a second before the port opens.
    wait_for(lambda: "Did you mean PLYMILL_REQUIRE_KEY?" in cluster.log("api"), "the warning")

    assert cluster.stop("api", signal.SIGTERM) in (0, -signal.SIGTERM)
