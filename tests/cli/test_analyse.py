import os
import pty
import re
import signal
import subprocess
from contextlib import closing, suppress

import psutil
import pytest

from ops.harness.cluster import Cluster, environment, is_alive
from ops.harness.games import random_games
from ops.harness.ports import spare_port
from ops.harness.scripted_engine import ScriptedEngine
from ops.harness.waiting import wait_for
from tests.support import PLYMILL, parse_ndjson, run

MIXED = (
    '[White "Ann"]\n\n1. e4 { mine } e5 *\n\n[White "Bob"]\n\n1. e5 *\n\n[White "Cy"]\n\n1. d4 *\n'
)


def start(*arguments, stderr=subprocess.PIPE, **settings):
    return subprocess.Popen(
        [PLYMILL, "analyse", *map(str, arguments)],
        env=environment(cpus="none", **settings) | {"TERM": "xterm"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
    )


@pytest.fixture
def games(tmp_path):
    path = tmp_path / "games.pgn"
    path.write_text(random_games(10))
    return path


def test_a_rejected_game_is_status_1_and_the_rest_are_done(tmp_path):
    done = run("analyze", "-", "--depth", 3, "-f", "ndjson", stdin=MIXED, data_dir=tmp_path)

    records = parse_ndjson(done.stdout)
    assert done.returncode == 1
    assert [record["status"] for record in records] == ["done", "rejected", "done"]
    assert "id" not in records[0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--preset", "quick", "--depth", 3], "Choose one"),
        (["--lines", 2], "goes with"),
        (["--engine", "/no/such/engine"], "not there"),
        (["--server", f"127.0.0.1:{spare_port()}"], "No answer from"),
        (["missing.pgn"], "missing.pgn"),
        (["-o", "no/folder/out.pgn"], "Cannot write"),
    ],
    ids=["two efforts", "lines alone", "no engine", "no server", "no file", "no folder"],
)
def test_what_cannot_be_done_is_status_2_with_one_line(games, tmp_path, arguments, words):
    done = run("analyse", games, *arguments, data_dir=tmp_path)

    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert done.stderr.count("\n") == 1


def test_records_stream_out_and_after_ctrl_c_the_run_resumes(games, tmp_path, scripted):
    settings = {"data_dir": tmp_path, "engine": scripted.path}
    scripted.script(seconds=0.05)
    with start(games, "--depth", 3, "-f", "ndjson", "-j", 2, **settings) as first:
        first_record = first.stdout.readline()
        engines = psutil.Process(first.pid).children()
        first.send_signal(signal.SIGINT)
        assert "goes on from here" in first.communicate()[1]
    assert first.returncode == 130
    assert len(engines) == 2
    assert not any(map(is_alive, engines))

    scripted.script()
    second = run("analyse", games, "--depth", 3, "-f", "ndjson", **settings)

    assert second.stdout.startswith(first_record)
    assert len(parse_ndjson(second.stdout)) == 10
    assert 31 <= int(re.search(r"(\d+) from the cache", second.stderr)[1]) < 310


def test_ctrl_c_is_clean_while_standard_input_is_open(tmp_path):
    # The reader waits for more than the longest game before it gives the first.
    with start("-", "--depth", 1, "-f", "ndjson", data_dir=tmp_path, max_game_bytes=1000) as job:
        job.stdin.write(("1. d4 {" + "x" * 800 + "} *\n\n") * 200)
        job.stdin.flush()
        job.stdout.readline()
        job.send_signal(signal.SIGINT)
        job.stdout.read()

        assert job.wait() == 130


def test_a_closed_pipe_ends_the_run_quietly_as_sigpipe_would(games, tmp_path, scripted):
    scripted.script(seconds=0.02)
    with start(games, "--depth", 3, "-f", "ndjson", data_dir=tmp_path, engine=scripted.path) as job:
        job.stdout.readline()
        job.stdout.close()

        assert (job.stderr.read(), job.wait()) == ("", 141)


def test_a_terminal_shows_the_rate_and_the_time_left(games, tmp_path, scripted):
    scripted.script(seconds=0.015)
    screen, terminal = pty.openpty()
    settings = {"data_dir": tmp_path, "engine": scripted.path}
    output, shown = tmp_path / "out.ndjson", b""
    with start(games, "--depth", 3, "-o", output, "-j", 1, stderr=terminal, **settings):
        os.close(terminal)
        with suppress(OSError):
            while part := os.read(screen, 1 << 16):
                shown += part
    os.close(screen)

    assert re.search(rb"of 10 games, [\d.]+ positions/s, \d\d:\d\d left", shown)
    assert len(parse_ndjson(output.read_text())) == 10


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    engine = ScriptedEngine(folder / "engine")
    with closing(Cluster(folder, engine=engine.path)) as cluster:
        cluster.start_all(1)
        cluster.scripted = engine
        yield cluster


@pytest.mark.parametrize("format", ["table", "pgn"])
def test_a_server_gives_what_this_machine_gives(server, tmp_path, format):
    here = {"data_dir": tmp_path, "engine": server.scripted.path}

    remote = run("analyse", "-", "-f", format, "--server", server.url, stdin=MIXED)
    local = run("analyse", "-", "-f", format, stdin=MIXED, **here)

    assert (remote.returncode, remote.stdout) == (1, local.stdout)


def test_a_folder_of_many_files_reaches_a_server_in_order(server, tmp_path):
    for number in range(510):
        (tmp_path / f"{number}.pgn").write_text(f'[White "{number}"]\n\n1-0\n')

    done = run("analyse", tmp_path, "-f", "ndjson", server=server.url)

    assert [int(record["tags"]["White"]) for record in parse_ndjson(done.stdout)] == [*range(510)]


def test_with_no_worker_the_command_says_so_and_ctrl_c_cancels_its_batch(server, games):
    server.stop("worker1", signal.SIGTERM)
    wait_for(lambda: server.http.get("/readyz").json()["stalled"], "the stall")

    with start(games, server=server.url) as job:
        assert "No worker" in job.stderr.readline()
        job.send_signal(signal.SIGINT)
        assert "Cancelled" in job.communicate()[1]

    assert server.http.get("/v1/batches").json()["batches"][0]["status"] == "cancelled"
    server.start_again("worker1")
