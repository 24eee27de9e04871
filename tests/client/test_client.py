import gzip
import json
import signal
from contextlib import closing
from dataclasses import replace
from email.utils import formatdate
from time import time
from types import SimpleNamespace

import chess
import pytest
from sqlalchemy import select

import plymill
from ops.harness.ports import spare_port
from plymill.client import connection
from plymill.client.backend import ServerBackend
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.schema import batches
from plymill.cluster.webhook import new_secret
from plymill.local.protocol import Observer
from plymill.local.puzzles import find_puzzles
from plymill.model import retry
from plymill.model.batch import Kind
from plymill_api.options import PageOptions
from tests.loopback import Reply, Server
from tests.reading.sites.stand_in import stand_in
from tests.support import run

pytestmark = pytest.mark.usefixtures("own_data")
GAMES = b"1. e4 e5 *\n\n1. e5 *\n\n1. d4 d5 *\n"
LOST = Reply(status=None)


def lose_answer(_):
    return LOST


def break_off(reply):
    return replace(reply, cut=len(reply.body) // 2)


@pytest.fixture
def front(real_cluster, monkeypatch):
    """A proxy in front of the cluster. Its `pauses` are the client's, which are not waited for."""

    def forward(request):
        names = ("Content-Type", "Idempotency-Key", "Webhook-Secret")
        answer = real_cluster.http.request(
            request.method,
            request.path,
            params=request.query,
            content=request.body,
            headers={name: request.headers[name] for name in names if name in request.headers},
        )
        kept = answer.headers.keys() & {"content-type", "next-cursor"}
        return Reply(answer.content, answer.status_code, {key: answer.headers[key] for key in kept})

    with closing(Server(forward)) as server:
        server.pauses = []
        clock = SimpleNamespace(sleep=server.pauses.append, monotonic=lambda: sum(server.pauses))
        monkeypatch.setattr(retry, "time", clock)
        yield server


@pytest.fixture
def client(front):
    with plymill.Client(front.url) as client:
        yield client


def without_ids(records):
    return [record.model_copy(update={"id": None}) for record in records]


def test_a_server_gives_the_records_that_this_machine_gives(client, tmp_path):
    (tmp_path / "club").mkdir()
    files = [tmp_path / "a.pgn", tmp_path / "club" / "a.pgn"]
    files += [tmp_path / name for name in ("notes", ".hidden", "README.txt", "empty.pgn")]
    for number, file in enumerate(files[:-1]):
        file.write_text(f'[White "{number}"]\n\n1. e4 *')
    files[-1].touch()

    remote = without_ids(client.results(client.submit([*files, GAMES], depth=3)))
    local = list(plymill.analyse([*files, GAMES], depth=3, jobs=1))

    assert remote.pop(5).error.message == "empty.pgn: The file is empty."
    assert remote == local[:5] + local[6:]
    assert [record.status for record in remote].count("done") == 7


# Ann misses a mate and allows one. Then so does Bob.
ERRORS = (
    '[White "Ann"]\n[Black "Bob"]\n[FEN "r5k1/5p1p/5PpQ/8/8/8/5PPP/1R4K1 w - - 0 1"]\n\n'
    "1. Rb7 *\n\n"
    '[White "Ann"]\n[Black "Bob"]\n[FEN "6k1/p4ppp/8/8/8/8/q5PP/1R5K b - - 0 1"]\n\n1... a6 *\n'
)


def test_a_server_gives_the_puzzles_that_this_machine_gives(client, real_cluster, tmp_path):
    def without_game(puzzles):
        return [each.model_copy(update={"game": None}) for each in puzzles]

    batch = client.submit(ERRORS.encode(), depth=6)
    records = [(record, chess.COLORS) for record in client.results(batch)]
    stored = list(client.puzzles(batch))
    with ServerBackend(real_cluster.url) as server:
        asked = list(find_puzzles(server, records, Observer()))
    (tmp_path / "games.json").write_text("".join(client.download(batch, "json")))
    done = run("puzzles", tmp_path / "games.json", "-f", "json", "-j", 1, data_dir=tmp_path)

    assert [(each.kind, each.san[::2]) for each in stored] == [
        ("missed", ("Qg7#",)),
        ("punish", ("Ra1+", "Rxb1+", "Rxc1#")),
        ("missed", ("Qxb1#",)),
        ("punish", ("Rb8#",)),
    ]
    assert stored == asked
    assert without_game(stored) == list(map(plymill.Puzzle.model_validate, json.loads(done.stdout)))
    assert list(client.puzzles(batch, player="bob")) == list(client.puzzles(records[1][0]))

    client.delete(batch)
    with closing(Database(real_cluster.database_url)) as database, database.reading() as ledger:
        assert ledger.scalars(select(batches.c.id).filter_by(kind=Kind.PUZZLES)).all() == []


def test_an_open_compressed_file_is_sent_whole(client, tmp_path):
    (tmp_path / "games.gz").write_bytes(gzip.compress(GAMES * 20))

    with gzip.open(tmp_path / "games.gz") as file:
        assert client.submit(file, depth=3).games.total == 60


@pytest.mark.parametrize("wrap", [str, lambda text: [text]], ids=["alone", "in a list"])
def test_a_str_for_one_game_is_its_text_and_never_a_name(
    client, front, tmp_path, monkeypatch, wrap
):
    monkeypatch.chdir(tmp_path)
    for name in ("private.pgn", "1.e4"):
        (tmp_path / name).write_text('[White "Private"]\n\n1. d4 *')

    with stand_in() as site:
        for text in (str(tmp_path / "private.pgn"), "private.pgn", ".", "lichess.org/game0004"):
            with pytest.raises(plymill.InputError):
                client.analyse_game(wrap(text), depth=3)

    assert client.analyse_game(wrap("1.e4"), depth=3).moves[0].san == "e4"
    assert not site.requests
    assert not any(b"Private" in request.body for request in front.requests)
    assert client.analyse_game(tmp_path / "private.pgn", depth=3).tags["White"] == "Private"


def test_a_position_is_the_same_on_a_server(client):
    asked = {"moves": ["e4", "c5"], "depth": 5, "lines": 2}

    assert without_ids([client.analyse_position(**asked)]) == [plymill.analyse_position(**asked)]


@pytest.mark.parametrize("games", [GAMES, [GAMES, GAMES]], ids=["one file", "two"])
def test_a_batch_whose_answer_is_lost_is_stored_once(client, front, real_cluster, games):
    def batches():
        return len(real_cluster.http.get("/v1/batches?limit=200").json()["batches"])

    before, front.faults = batches(), [lose_answer, break_off]

    client.submit(games, depth=3)

    assert (len(front.requests), batches()) == (3, before + 1)


def test_results_and_downloads_that_break_off_come_whole_and_once(client, front):
    batch = client.wait(client.submit(GAMES, depth=3))
    calm = list(client.results(batch)), "".join(client.download(batch, "pgn"))

    front.faults = [Reply(status=502), None, break_off, None, break_off]

    assert (list(client.results(batch.id)), "".join(client.download(batch, "pgn"))) == calm
    assert not front.faults
    assert [record.status for record in calm[0]] == ["done", "rejected", "done"]


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("is_date", [False, True])
def test_retry_after_is_waited_for(client, front, status, is_date):
    later = formatdate(time() + 31, usegmt=True) if is_date else "30"
    front.faults = [Reply(status=status, headers={"Retry-After": later})]

    assert client.analyse_game("1. e4 *", depth=3).status == "done"
    assert front.pauses == [pytest.approx(30, abs=5)]


def test_a_wait_past_the_clients_patience_is_left_to_the_caller(client, front):
    front.faults = [Reply(status=507, headers={"Retry-After": "300"})]

    with pytest.raises(plymill.StorageFullError) as raised:
        client.submit(GAMES)

    assert (raised.value.retry_after, front.pauses) == (300, [])


def test_retries_end_with_the_clients_patience(front):
    front.faults = [Reply(status=503)] * 100

    with plymill.Client(front.url, patience=20) as client, pytest.raises(plymill.UnavailableError):
        client.submit(GAMES)

    assert 20 - connection.LONGEST_RETRY_SECONDS <= sum(front.pauses) <= 20


def test_a_wrong_address_fails_at_once(front):
    with (
        plymill.Client(f"127.0.0.1:{spare_port()}") as client,
        pytest.raises(plymill.UnavailableError, match="Is `plymill up` running"),
    ):
        client.submit(GAMES)

    assert not front.pauses


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda client: client.batch("f" * 20), plymill.NotFoundError),
        (lambda client: client.cancel("../keys"), plymill.NotFoundError),
        (lambda client: client.submit(b"%PDF-1.7\0"), plymill.InputError),
        (lambda client: client.submit([]), plymill.InputError),
        (lambda client: client.submit("1. e4 e5 *"), plymill.InputError),
        (lambda client: client.analyse_game(GAMES), plymill.InputError),
        (lambda client: client.analyse_game(b" " * (2 << 20)), plymill.LimitError),
        (
            lambda client: [client.submit(GAMES, depth=d, idempotency_key="é") for d in (2, 3)],
            plymill.ConflictError,
        ),
    ],
)
def test_a_refusal_is_its_own_kind_of_error_and_is_not_repeated(client, front, call, error):
    with pytest.raises(error):
        call(client)

    assert not front.pauses


def test_the_variables_key_goes_to_the_variables_server_alone(front, monkeypatch):
    monkeypatch.setenv("PLYMILL_SERVER", front.url)
    monkeypatch.setenv("PLYMILL_API_KEY", "secret")

    for server in (None, front.url):
        with plymill.Client(server) as client:
            client.submit(GAMES, depth=3)

    assert [asked.headers["Authorization"] for asked in front.requests] == ["Bearer secret", None]


def test_the_command_passes_its_openings_on(front):
    done = run("analyse", "-", "--openings", "mine", server=front.url, stdin="1. e4 *")

    assert front.requests[0].query["openings"] == "mine"
    assert (done.returncode, "mine" in done.stderr) == (2, True)


def test_games_by_name_are_fetched_here_and_sent_on(client):
    with stand_in():
        batch = client.submit(["lichess:Ann?max=2", "chesscom:Ann?max=1"], depth=3)
        with pytest.raises(plymill.InputError, match=r"lichess:Nobody: .* no such player"):
            client.submit("lichess:Nobody")

    assert [record.tags["Round"] for record in client.results(batch)] == ["11", "9", "11"]


def test_an_unknown_player_among_others_is_one_rejected_record_as_on_this_machine(client):
    names = ["lichess:Nobody", "chesscom:Ann?max=1", "lichess:idle"]
    with stand_in():
        remote = without_ids(client.results(client.submit(names, depth=3)))
        local = list(plymill.analyse(names, depth=3, jobs=1))
        with pytest.raises(plymill.InputError, match="no such player"):
            client.submit(names[::2])

    assert [record.status for record in remote] == ["rejected", "done", "rejected"]
    assert remote == local


def test_a_month_that_a_site_lacks_is_named_in_the_servers_records(client):
    with stand_in() as site:
        site.faults = [None, Reply(status=404)]
        missing, game = client.results(client.submit("chesscom:Ann?max=1", depth=3))

    assert (missing.error.code, game.status) == ("missing_month", "done")
    assert "2026-04" in missing.error.message


def test_a_file_that_cannot_be_opened_costs_no_other(client, tmp_path):
    gone = ("gone.pgn", (tmp_path / "gone.pgn").open)

    records = client.results(client.submit([gone, b"1. e4 *"], depth=3))

    assert [record.error and record.error.message for record in records] == [
        "gone.pgn: No such file or directory.",
        None,
    ]


def test_results_do_not_end_while_a_game_is_missing(client, front):
    batch = client.wait(client.submit(GAMES, depth=3))
    # What a retry leaves, when it comes between the batch's answer and that of its records.
    front.faults = [None, Reply(headers={"Next-Cursor": "0"})]

    assert [record.index for record in client.results(batch)] == [0, 1, 2]


def test_past_its_timeout_a_batch_goes_on_and_live_work_is_dropped(client, front, real_cluster):
    real_cluster.running["worker1"].send_signal(signal.SIGSTOP)
    stopped = real_cluster.descendants("worker1")
    try:
        for process in stopped:
            process.suspend()
        batch = client.submit(b"1. a4 h5 *", depth=3)
        with pytest.raises(plymill.DeadlineError):
            client.wait(batch, timeout=0.1)
        with pytest.raises(plymill.DeadlineError):
            client.analyse_position(moves="a4 a5", depth=3, timeout=0.1)
        assert front.requests[-1].method == "DELETE"
        with pytest.raises(plymill.DeadlineError):
            client.analyse_game("1. b4 h5 *", depth=3, timeout=0.1)

        assert client.batch(front.requests[-1].path.split("/")[3]).status == "cancelled"
        assert client.batch(batch).status == "running"
        assert client.cancel(batch).games.cancelled == 1
        assert [record.status for record in client.results(batch)] == ["cancelled"]
    finally:
        for process in stopped:
            process.resume()
        real_cluster.running["worker1"].send_signal(signal.SIGCONT)


def test_a_callers_own_patience_waits_for_a_server_that_has_not_started(front):
    with (
        plymill.Client(f"127.0.0.1:{spare_port()}", patience=20) as client,
        pytest.raises(plymill.UnavailableError),
    ):
        client.submit(GAMES)

    assert sum(front.pauses) > 10


def test_games_as_dicts_keep_their_ids_until_the_batch_is_deleted(client):
    games = [{"id": "a", "moves": "e4"}, {"id": "b"}, {"id": "c", "moves": ["d2d4"]}]

    batch = client.submit(games, depth=3)

    got = [(record.tags["GameId"], record.status) for record in client.results(batch)]
    assert got == [("a", "done"), ("b", "rejected"), ("c", "done")]
    assert client.retry(batch).status == "done"
    client.delete(batch)
    client.delete(batch)
    with pytest.raises(plymill.NotFoundError):
        client.batch(batch)


def test_batches_are_listed_newest_first_across_pages(client):
    sent = [client.submit(b"1. e5 *", depth=3).id for _ in range(PageOptions().limit + 1)]

    listed = [batch.id for batch in client.batches()]

    assert [each for each in listed if each in sent] == sent[::-1]


def test_a_webhook_reaches_the_server_with_its_secret(client, front):
    secret = new_secret()

    with pytest.raises(plymill.InputError, match="not public"):
        client.submit(GAMES, webhook=front.url, webhook_secret=secret)

    assert front.requests[0].headers["Webhook-Secret"] == secret
