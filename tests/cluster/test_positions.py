"""With the real Stockfish: positions and stored openings are the same here and on a cluster."""

import json
from contextlib import closing

import pytest
from typer.testing import CliRunner

from ops.harness.cluster import Cluster
from plymill.model.errors import InputError
from plymill_cli.main import app
from tests.support import OPERA, SHARED, needs_shared, parse_ndjson

GAMES = f"1. {OPERA} 1-0\n\n1. e4 e5 2. Nf3 d6 3. Bc4 Be7 *\n\n1. e4 e5 *\n"
RETI = "7K/8/k1P5/7p/8/8/8/8 w - - 0 1"
TABLES = SHARED / "data" / "syzygy"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("positions")
    with closing(Cluster(folder, max_depth=7, syzygy=TABLES)) as cluster:
        cluster.start_all(1)
        cluster.http.headers.update(cluster.new_key())
        yield cluster


@pytest.fixture
def plymill(tmp_path, cluster):
    def invoke(*arguments):
        variables = {"PLYMILL_DATA_DIR": str(tmp_path), "PLYMILL_CPUS": "none"}
        variables["PLYMILL_API_KEY"] = cluster.http.headers["Authorization"].split()[1]
        done = CliRunner().invoke(
            app, list(map(str, arguments)), env=variables, catch_exceptions=False
        )
        assert done.exit_code == 0, done.output
        return done.stdout

    return invoke


@pytest.fixture
def games(tmp_path):
    path = tmp_path / "games.pgn"
    path.write_text(GAMES)
    return path


def without_id(record):
    return {name: value for name, value in record.items() if name != "id"}


def test_a_ply_of_a_stored_game_gets_the_report_of_that_ply_of_its_file(cluster, plymill, games):
    game_id = cluster.http.post("/v1/games?depth=1", content=f"1. {OPERA} 1-0").json()["id"]
    options = ("--ply", 32, "--depth", 6, "-f", "json")

    here = json.loads(plymill("position", games, "--game", 1, *options))
    there = json.loads(plymill("position", game_id, "--server", cluster.url, *options))

    assert without_id(there) == here
    assert (here["lines"][0]["text"], here["lines"][0]["san"][0]) == ("M1", "Rd8#")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_of_fens_gives_the_one_that_is_chosen(plymill, tmp_path, encoding):
    path = tmp_path / "studies.epd"
    path.write_text(f'\r\n8/8/8/8/8/8/8/K6k w - - id "1";\r\n{RETI}\r\n', encoding)

    unquoted = plymill("position", *RETI.split(), "--depth", 2)

    assert plymill("position", path, "--game", 2, "--depth", 2) == unquoted
    with pytest.raises(InputError, match="Choose one with --game"):
        plymill("position", path)
    with pytest.raises(InputError, match="no position 3 among 2"):
        plymill("position", path, "--game", 3)


@needs_shared
def test_the_api_probes_its_own_tables(cluster):
    report = cluster.http.post("/v1/positions?wait=60", json={"fen": RETI}).json()

    assert report["tablebase"]["moves"][0]["san"] == "Kg7"


def test_a_position_belongs_to_its_sender_until_it_is_deleted(cluster):
    stranger = cluster.new_key()
    game_id = cluster.http.post("/v1/games?depth=1", content="1. e4 *").json()["id"]
    asked = {"json": {"game_id": game_id}, "headers": {"Idempotency-Key": "once"}}

    sent, again = (cluster.http.post("/v1/positions?wait=60", **asked) for _ in range(2))

    path, http = sent.headers["Location"], cluster.http
    assert sent.json() == again.json() == http.get(path).json()
    assert sent.json()["engine"]["preset"] == "depth-7-lines-3"
    assert http.post("/v1/positions", json=asked["json"], headers=stranger).status_code == 404
    assert [http.request(m, path, headers=stranger).status_code for m in ("GET", "DELETE")] == [
        404,
        404,
    ]
    assert [http.delete(path).status_code, http.get(path).status_code] == [204, 404]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("POST", "/v1/positions", {"fen": RETI, "depth": 8}, 422, "PLYMILL_MAX_DEPTH"),
        ("POST", "/v1/positions", {"fen": RETI, "nodes": 10**8}, 422, "PLYMILL_MAX_NODES"),
        ("POST", "/v1/positions", {"fen": RETI, "dept": 3}, 422, "dept"),
        ("POST", "/v1/positions", {"moves": ["e4"] * 50_000}, 413, "limit"),
        ("POST", "/v1/positions", [], 422, "body"),
        ("PUT", "/v1/openings/a", {"positions": [RETI], "depth": 8}, 422, "PLYMILL_MAX_DEPTH"),
        ("PUT", "/v1/openings/a", {"positions": ["\0"], "depth": 1}, 422, "cannot be read"),
        ("PUT", "/v1/openings/a%00", {"positions": [RETI], "depth": 1}, 422, "name"),
    ],
)
def test_a_request_past_a_limit_or_malformed_is_refused(cluster, method, path, body, status, cause):
    answer = cluster.http.request(method, path, json=body)

    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_a_finished_game_is_answered_at_once(cluster):
    answer = cluster.http.post("/v1/positions", json={"moves": OPERA.split()})

    assert (answer.status_code, answer.json()["game_over"]["reason"]) == (200, "checkmate")


def test_a_set_and_the_records_made_with_it_are_the_same_on_a_cluster(cluster, plymill, games):
    build = ("openings", "build", "mine", games, "--depth", 7)
    analyse = ("analyse", games, "--depth", 3, "--openings", "mine", "-f", "ndjson")
    server = ("--server", cluster.url)

    listed = plymill(*build, "--jobs", 1)
    assert plymill(*build, *server) == plymill("openings", "list", *server) == listed
    here = parse_ndjson(plymill(*analyse, "--jobs", 1))
    live = cluster.http.post("/v1/games?depth=3&openings=mine&wait=60", content=f"1. {OPERA} 1-0")

    assert list(map(without_id, parse_ndjson(plymill(*analyse, *server)))) == here
    assert without_id(live.json()) == here[0]
    assert [move["depth"] for move in here[0]["moves"][:6]] == [7, 7, 7, 7, 3, 3]
    assert here[2]["engine"]["nodes"] == 0
    assert here[0]["engine"]["openings"] in listed
    plymill("openings", "remove", "mine", *server)
    with pytest.raises(InputError, match="no set of openings named mine"):
        plymill(*analyse, *server)
