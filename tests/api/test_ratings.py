import json

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from plymill_api.problems import answer_errors_as_problems
from plymill_api.routes import ratings
from plymill_cli.main import app as command

GAMES = "opponent=1400&opponent_rd=30&result=win&opponent=1550&opponent_rd=100&result=loss"


@pytest.fixture(scope="module")
def http():
    """The calculators need no ledger. test_openapi holds them to their keys."""
    app = FastAPI()
    answer_errors_as_problems(app)
    app.include_router(ratings.router)
    with TestClient(app) as client:
        yield client


@pytest.mark.parametrize(
    ("query", "arguments"),
    [
        ("elo?rating=1500&opponent=1900&result=win&k=40", "elo 1500 1900 win --k 40"),
        (
            "elo?rating=2700&opponent=2200&result=draw&opponent=unrated&result=win"
            "&time_control=rapid",
            "elo 2700 2200 draw unrated win --time-control rapid",
        ),
        ("elo?rating=unrated" + "&opponent=2000&result=draw" * 5, "elo unrated" + " 2000 draw" * 5),
        (
            f"glicko?rating=1500&rd=200&{GAMES}&periods=3",
            "glicko 1500 200 1400 30 win 1550 100 loss --periods 3",
        ),
        (
            f"glicko2?rating=1500&rd=200&{GAMES}&tau=0.3",
            "glicko2 1500 200 1400 30 win 1550 100 loss --tau 0.3",
        ),
        ("glicko2?rating=1500&rd=200", "glicko2 1500 200"),
    ],
)
def test_a_route_answers_as_its_command_does(http, query, arguments):
    printed = CliRunner().invoke(command, [*arguments.split(), "--format", "json"]).stdout

    assert http.get(f"/ratings/{query}").json() == json.loads(printed)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("elo?rating=1500&opponent=1900&opponent=1800&result=win", "2 of opponent, 1 of result"),
        ("elo?rating=1500&opponent=1900&result=win&kk=40", "no option kk"),
        ("elo?rating=1500&opponent=19000&result=win", "4000"),
        ("elo?rating=high&opponent=1900&result=win", "unrated"),
        ("glicko?rating=1500&rd=nan", "rd: "),
    ],
)
def test_a_bad_query_is_a_problem_that_names_its_cause(http, query, cause):
    answer = http.get(f"/ratings/{query}")

    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
