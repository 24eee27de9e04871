"""Schemathesis against a real server. No aggregator runs, so no generated webhook is ever sent."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from ops.harness.games import random_games
from plymill.cluster.ledger import keys
from plymill.cluster.ledger.database import Database
from tests.ledger.by_hand import finish_games

# Setting this makes a longer run, on both databases.
EXAMPLES = int(os.environ.get("OPENAPI_EXAMPLES", 0))
# Not positive_data_acceptance: OpenAPI cannot say which options exclude each other, or what PGN is.
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "allow_header_conformance",
    "unsupported_method",
    "ignored_auth",
    "use_after_free",
)

SCORED = "1. e4 {[%eval 0.3]} e5 {[%eval 0.2] [%clk 0:05:00]} 2. Ke2 {[%eval #-9]} *\n"
ILLEGAL = '[White "Careless"]\n\n1. e4 e4 *\n'
FORFEIT = '[White "Absent"]\n[Result "0-1"]\n\n0-1\n'
MIXED = "\n".join([random_games(2, plies=12), ILLEGAL, FORFEIT])

CONFIG = """
hooks = "hooks.py"

[dictionaries]
batches.values = {batches}
games.values = {games}
spares.values = {spares}
spare_games.values = {spare_games}
events.values = {events}

[parameters]
"path.batch_id" = {{ dictionary = "batches", probability = 0.8 }}
"path.game_id" = {{ dictionary = "games", probability = 0.8 }}
"path.event_id" = {{ dictionary = "events", probability = 0.8 }}

[[operations]]
include-operation-id = "delete_event"
parameters."path.event_id" = {{ dictionary = "events", probability = 0.0 }}

[[operations]]
include-operation-id = "erase_game"
parameters."path.game_id" = {{ dictionary = "spare_games", probability = 0.8 }}

[[operations]]
include-operation-id = ["cancel_batch", "delete_batch", "reanalyse_batch"]
parameters."path.batch_id" = {{ dictionary = "spares", probability = 0.8 }}
"""

HOOKS = """
from contextlib import suppress

import schemathesis
from hypothesis import strategies


@schemathesis.hook
def before_call(context, case, kwargs):
    # With no aggregator, a wait lasts to its end. Unsound ones go through as they are.
    with suppress(KeyError, TypeError, ValueError):
        wait = case.query["wait"]
        if 0 < float(wait[-1] if isinstance(wait, list) and wait else wait) <= 300:
            case.query["wait"] = 0.01


@schemathesis.hook
def flatmap_body(context, body):
    # Generated text is never a game, and would only ever be refused.
    return strategies.sampled_from([body, *{games}] if isinstance(body, str | bytes) else [body])
"""


@pytest.mark.timeout(180 + 5 * EXAMPLES)
@pytest.mark.parametrize(
    "database_url", ["sqlite", "postgresql"] if EXAMPLES else ["postgresql"], indirect=True
)
def test_the_api_keeps_to_its_document(new_cluster, database_url, scripted, tmp_path):
    cluster = new_cluster(database_url, require_key=True)
    with closing(Database(database_url)) as database:
        _, key = keys.create(database, "fuzzer")
        cluster.http.headers["Authorization"] = f"Bearer {key}"
        cluster.start("redis")
        cluster.start("api")
        cluster.wait_for_api()
        done = cluster.submit(MIXED)
        finish_games(database, scripted.path)
    assert cluster.batch(done)["games"]["done"] == 2
    pending, cancelled, *spares = (cluster.submit(MIXED) for _ in range(5))
    cluster.http.post(f"/v1/batches/{cancelled}/cancel").raise_for_status()
    batches = [done, pending, cancelled]
    games = [f"{batch}-{index}" for batch in batches for index in range(4)]
    event = cluster.http.post("/v1/events", content=MIXED).raise_for_status().json()["id"]
    (tmp_path / "hooks.py").write_text(HOOKS.format(games=[SCORED, ILLEGAL, FORFEIT, MIXED]))
    (tmp_path / "schemathesis.toml").write_text(
        CONFIG.format(
            batches=json.dumps(batches),
            games=json.dumps(games),
            spares=json.dumps(spares),
            spare_games=json.dumps([f"{batch}-0" for batch in spares]),
            events=json.dumps([event]),
        )
    )

    fuzzed = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{cluster.url}/openapi.json"),
            f"--header=Authorization: Bearer {key}",
            f"--checks={','.join(CHECKS)}",
            f"--max-examples={EXAMPLES or 10}",
            f"--phases=examples,coverage,fuzzing{',stateful' if EXAMPLES else ''}",
            "--seed=1",
            "--generation-database=none",
            "--suppress-health-check=all",
        ],
        cwd=tmp_path,
        env=os.environ | {"NO_PROXY": "127.0.0.1"},
        capture_output=True,
        text=True,
    )

    print(fuzzed.stdout, fuzzed.stderr)
    assert fuzzed.returncode == 0
    # Were every request refused, that too would match the document.
    metrics = cluster.http.get("/metrics").text
    for route in (
        "get_results",
        "get_game",
        "list_batches",
        "retry_batch",
        "score_games",
        "get_event",
    ):
        assert f'route="{route}",status="200"' in metrics
    assert 'route="submit_game",status="202"' in metrics
    assert cluster.stop("api", signal.SIGTERM) == 0
    assert "Traceback" not in cluster.log("api")
