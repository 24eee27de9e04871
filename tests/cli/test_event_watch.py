"""Following a folder and a broadcast, a step at a time."""

import json
import os
import signal
import subprocess
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest

from ops.harness.waiting import wait_for
from plymill.events.choices import Replace
from plymill.events.rules import Rules
from plymill.local.backend import LocalBackend
from plymill.local.protocol import EventRequest, Observer
from plymill.model.errors import InputError
from plymill.planning.order import Order
from plymill.reading.following import Follower
from plymill.reading.sites import broadcast, session
from plymill.settings import Settings
from tests.events.building import played_games
from tests.events.sending import version, whole
from tests.loopback import Reply, Server, json_reply
from tests.reading.sites.transport import ToStandIn, command

RUNNING = whole(0, 1, plies=6, result="*")
ROUND = Path("https://lichess.org/broadcast/open/round-1/Round123")


def texts(follower):
    return [open_file().read().decode() for _, open_file in follower.changes()]


def request_of(sources, order=None):
    unset = dict.fromkeys(("overrides", "baseline", "event_id"))
    return EventRequest(sources=sources, rules=Rules(), order=order, replace=Replace.AUTO, **unset)


def test_wherever_a_rewritten_file_breaks_off_only_its_whole_games_are_taken(tmp_path):
    text = whole(0, 1).replace(" 1-0\n", " {\n[%clk 1:00:00]} 1-0\n").replace("\n", "\r\n").encode()
    ends = [text.index(b"} 1-0") + 5, len(text.rstrip())]
    (tmp_path / "index.json").write_text("{}")
    os.utime(tmp_path / "index.json", (0, 0))
    with Follower([tmp_path], print) as follower:
        for cut in range(2, len(text) + 1):
            (tmp_path / "games.pgn").write_bytes(text[:cut] + b"\0" * (cut % 2) * 9)
            os.utime(tmp_path / "games.pgn", (2e9 + cut,) * 2)

            taken = "".join(texts(follower))

            assert taken.count("[Event") == sum(cut >= end for end in ends)
        assert follower.changes() == []


def test_only_the_games_that_changed_are_searched_and_mostly_from_the_cache(tmp_path):
    first, second = played_games("1 Ann Bob 1-0\n1 Cat Dan 1-0", plies=60)
    tags, moves = second.split("\n\n")[:2]
    so_far = f"{tags.replace('1-0', '*')}\n\n{' '.join(moves.split()[:56])} *\n"
    (file := tmp_path / "games.pgn").write_text(first + so_far)
    observer, seen = Observer(), []
    observer.on_progress = seen.append
    with Follower([file], print) as follower:
        request = request_of(follower.changes(), Order(depth=1))
        event = LocalBackend(Settings(data_dir=tmp_path / "data")).open_event(request, observer)
        assert [event.advance(), event.advance()] == [True, False]

        file.write_text(first + second)
        event.add(follower.changes())
        event.advance()

    assert (seen[-1].games_done, event.report().search.done) == (1, 2)
    assert seen[-1].positions_cached > seen[-1].positions_searched > 0


@pytest.fixture
def lichess():
    """A stand-in whose stream has each game again as it changes, and then breaks off."""
    replies = {
        "/api/stream/broadcast/round/Round123.pgn": RUNNING + whole(0) + whole(1)[:-30],
        "/api/broadcast/Tour1234.pgn": whole(0, 1) + RUNNING.replace('"1"', '"2"'),
        "/api/stream/broadcast/tour/Tour1234.pgn": version(0, round="2"),
    }

    def answer(request):
        if request.path not in replies:
            return json_reply({"error": "Not found"}, 404)
        return Reply(replies[request.path].replace("\n\n[", "\n\n\n[").encode())

    with (
        closing(Server(answer)) as server,
        patch.object(session.Session, "transport", ToStandIn(server.port)),
        patch.object(broadcast, "RECONNECT_SECONDS", 0.02),
    ):
        yield server


@pytest.mark.parametrize(
    ("address", "results"),
    [
        (ROUND, ["1-0", "*"]),
        (Path("lichess.org/broadcast/open/Tour1234"), ["1-0", "0-1", "1-0", "*"]),
    ],
)
def test_a_broadcast_gives_each_games_latest_whole_version(lichess, address, results):
    lichess.faults = [lambda reply: replace(reply, cut=200), Reply(status=503)]
    with patch.object(session, "RETRY_SECONDS", 0), Follower([address], print) as follower:
        wait_for(lambda: len(lichess.requests) > 5, "the stream")
        event = LocalBackend(Settings()).open_event(request_of(follower.changes()), Observer())

    assert [game.result for game in event.report().games] == results


def test_a_broadcast_that_does_not_exist_ends_the_watch(lichess):
    follower = Follower([ROUND.with_name("Missing1")], print)
    with follower, pytest.raises(InputError, match="no such round"):
        wait_for(follower.changes, "the refusal")


def test_the_command_rewrites_its_report_until_it_is_interrupted(lichess, tmp_path):
    (folder := tmp_path / "boards").mkdir()
    report = tmp_path / "report.json"

    def results():
        return report.exists() and [
            each["result"] for each in json.loads(report.read_text())["games"]
        ]

    words = ["event", folder, "--watch", "--no-engine", "-o", report]
    with subprocess.Popen([*command(lichess), *words], stderr=subprocess.PIPE, text=True) as watch:
        try:
            (folder / "games.pgn").write_text(RUNNING)
            wait_for(lambda: results() == ["*", "*"], "the first report")
            (folder / "games.pgn").write_text(whole(0, 1))
            wait_for(lambda: results() == ["1-0", "0-1"], "the results")
        finally:
            watch.send_signal(signal.SIGINT)
        said = watch.communicate()[1]

    assert (watch.returncode, "Ann - Dan: result * → 1-0" in said) == (0, True)
