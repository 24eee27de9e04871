"""Lichess and Chess.com in one loopback server, answering as the sites do."""

import json
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from plymill.reading.sites import session
from tests.loopback import Reply, Server, json_reply
from tests.reading.sites.transport import ToStandIn

MOVES = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0"
FIRST_DAY = datetime(2026, 1, 1, 12, tzinfo=UTC)
#: Ann played every tenth day, with White in the even games. These were crazyhouse.
VARIANTS = (7, 10)
#: These were by correspondence, and ended after later games had.
SLOW = (2, 8)
#: This began from a set-up position, which Lichess counts as a variant.
SET_UP = 5
GAMES = 12
NEWEST_FIRST = [number for number in reversed(range(GAMES)) if number not in VARIANTS]


def pgn(number):
    white, black = ("Bob", "Ann") if number % 2 else ("Ann", "Bob")
    variant = "Crazyhouse" if number in VARIANTS else "Standard"
    tags = {"Event": "Casual", "Round": number, "White": white, "Black": black, "Result": "1-0"}
    lines = [f'[{name} "{value}"]' for name, value in (tags | {"Variant": variant}).items()]
    return "\n".join([*lines, "", MOVES, ""])


def played(number):
    return FIRST_DAY + timedelta(days=10 * number)


def _milliseconds(moment):
    return int(moment.timestamp() * 1000)


@contextmanager
def stand_in():
    """Give the server, which meanwhile gets all of this process's requests to the sites."""
    server = Server(
        lambda asked: (_chesscom if asked.path.startswith("/pub/") else _lichess)(asked)
    )
    with (
        closing(server),
        patch.object(session.Session, "transport", ToStandIn(server.port)),
        patch.object(session, "_paused_until", {}),
    ):
        yield server


def _lichess_game(number, query):
    speed = "correspondence" if number in SLOW else "blitz"
    length = timedelta(days=35) if number in SLOW else timedelta(minutes=5)
    variants = dict.fromkeys(VARIANTS, "crazyhouse") | {SET_UP: "fromPosition"}
    game = {
        "id": f"game{number:04}",
        "variant": variants.get(number, "standard"),
        "speed": speed,
        "perf": "crazyhouse" if number in VARIANTS else speed,
        "createdAt": _milliseconds(played(number)),
        "lastMoveAt": _milliseconds(played(number) + length),
        "status": "mate",
        "winner": "white",
        "players": {"white": {"user": {"name": "Ann"}}, "black": {"user": {"name": "Bob"}}},
        "moves": "e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7#",
    }
    details = {
        "pgnInJson": {"pgn": pgn(number)},
        "clocks": {"clocks": [18003, 18003, 17900, 17800, 17700, 17600, 17500]},
        "evals": {"analysis": [*({"eval": cp} for cp in (18, 20, 5, 10, -30)), {"mate": 1}]},
    }
    for name, detail in details.items():
        game |= detail if query.get(name) == "true" else {}
    return game


def _ndjson(games):
    lines = "".join(json.dumps(game) + "\n" for game in games)
    return Reply(lines.encode(), headers={"Content-Type": "application/x-ndjson"})


def _pgn_reply(*numbers):
    text = "\n\n".join(map(pgn, numbers))
    return Reply(text.encode(), headers={"Content-Type": "application/x-chess-pgn"})


def _lichess(request):
    query, accept = request.query, request.headers["Accept"]
    games = [_lichess_game(number, query) for number in range(GAMES)]
    # Lichess hands a query with any of these to its search index, which dates games by their end.
    is_search = query.keys() & {"perfType", "analysed", "color", "rated"}
    date = "lastMoveAt" if is_search else "createdAt"
    chosen = [
        game
        for game in sorted(games, key=lambda game: game[date], reverse=True)
        if int(query.get("since", 0)) <= game[date] < int(query.get("until", 1 << 60))
        and game["perf"] in query.get("perfType", game["perf"]).split(",")
    ]
    if int(query.get("since", 1 << 60)) < 1356998400070:
        return json_reply({"error": "Invalid since"}, 400)
    streams = {
        "/api/games/user/ann": chosen[: int(query.get("max", GAMES))],
        "/api/games/user/idle": [],
        "/api/tournament/arena123/games": games[2::-1],
        "/api/swiss/swiss123/games": games[3:7],
    }
    if request.path.lower() in streams and accept == "application/x-ndjson":
        return _ndjson(streams[request.path.lower()])
    if request.path == "/game/export/game0004" and accept == "application/json":
        return json_reply(games[4])
    return {
        "/api/broadcast/Tour1234.pgn": _pgn_reply(0, 1, 2, 3),
        "/api/broadcast/round/Round123.pgn": _pgn_reply(2, 3),
        "/api/broadcast/round/NotBegun.pgn": _pgn_reply(),
        "/api/study/Round123/Board123.pgn": _pgn_reply(3),
    }.get(request.path, json_reply({"error": "Not found"}, 404))


def _chesscom(request):
    months = {"2025/12": []}
    for number in range(GAMES):
        game = {
            "url": f"https://www.chess.com/game/live/{number}",
            "white": {"username": "Ann", "rating": 1500, "result": "win"},
            "black": {"username": "Bob", "rating": 1400, "result": "checkmated"},
            "fen": "r1bqkb1r/pppp1Qpp/2n2n2/4p3/2B1P3/8/PPPP1PPP/RNB1K1NR b KQkq -",
            "end_time": int(played(number).timestamp()),
            "rules": {VARIANTS[0]: "crazyhouse", VARIANTS[1]: "bughouse"}.get(number, "chess"),
        }
        game |= {} if game["rules"] == "bughouse" else {"pgn": pgn(number)}
        months.setdefault(f"{played(number):%Y/%m}", []).append(game)
    folder = "/pub/player/ann/games"
    documents = {
        f"{folder}/archives": {"archives": [f"https://api.chess.com{folder}/{m}" for m in months]},
        "/pub/player/idle/games/archives": {"archives": []},
        **{f"{folder}/{month}": {"games": games} for month, games in months.items()},
    }
    if request.path in documents:
        return json_reply(documents[request.path])
    return json_reply({"code": 0, "message": "User not found."}, 404)
