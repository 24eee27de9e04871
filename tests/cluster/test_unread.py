"""A big upload that is cancelled while it is read, as its sender sees it."""

import signal
import subprocess

import pytest

from ops.harness.cluster import environment
from ops.harness.waiting import wait_for
from plymill.model.choices import Format
from tests.support import PLYMILL, parse_ndjson

GAMES = 320
PGN = "".join(f'[Event "Open"]\n[Round "{n}"]\n\n1. e4 *\n\n' for n in range(GAMES))


@pytest.fixture
def cluster(new_cluster, scripted):
    """The API alone, so that an upload stays unread."""
    cluster = new_cluster(engine=scripted.path)
    cluster.start("redis")
    cluster.start("api")
    cluster.wait_for_api()
    return cluster


def test_the_unread_part_is_told_everywhere_and_a_retry_reads_it(cluster):
    batch_id = cluster.submit(PGN, depth=3)
    path, http = f"/v1/batches/{batch_id}", cluster.http

    batch = http.post(f"{path}/cancel").json()

    left = GAMES - batch["games"]["total"]
    assert batch["unread"] == {"games": left, "is_kept": True}
    for format in Format:
        text = http.get(f"{path}/results", params={"format": format.value}).text
        assert f"At least {left} more games" in " ".join(text.split()), format
    followed = parse_ndjson(http.get(f"{path}/results?after=0").text)
    assert len(followed) == batch["games"]["total"]
    page = http.get(f"/batches/{batch_id}").text
    assert f"At least {left} more games" in page
    assert f"POST {path}/retry" in page

    assert http.post(f"{path}/retry").json()["status"] == "reading"
    cluster.start("aggregator")
    cluster.start("worker1", "--jobs", 1)

    records = cluster.records(batch_id)
    assert [(each["tags"]["Round"], each["status"]) for each in records] == [
        (str(number), "done") for number in range(GAMES)
    ]


@pytest.mark.parametrize(("by_ctrl_c", "status"), [(True, 130), (False, 2)])
def test_the_command_tells_of_the_unread_part(cluster, tmp_path, by_ctrl_c, status):
    (tmp_path / "big.pgn").write_text(PGN)
    command = [PLYMILL, "analyse", "big.pgn", "--server", cluster.url, "-o", "out.ndjson"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment(), stderr=subprocess.PIPE, text=True
    ) as job:
        assert any("No aggregator" in line for line in job.stderr)
        [batch] = wait_for(lambda: cluster.http.get("/v1/batches").json()["batches"], "the batch")
        if by_ctrl_c:
            job.send_signal(signal.SIGINT)
        else:
            cluster.http.post(f"/v1/batches/{batch['id']}/cancel")
        messages = job.stderr.read()

    assert f"At least {GAMES - batch['games']['total']} more games" in messages
    assert job.returncode == status
    if not by_ctrl_c:
        assert parse_ndjson((tmp_path / "out.ndjson").read_text())[-1]["error"]["code"] == "unread"
