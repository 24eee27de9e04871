import asyncio
import base64
import re
import subprocess
import sys
from dataclasses import replace

import chess
import pytest
from mcp import Client, StdioServerParameters

import plymill
from ops.harness.cluster import environment
from plymill.client.backend import ServerBackend
from plymill.local.backend import LocalBackend
from plymill.model.batch import Progress
from plymill.model.notation import pawns
from plymill.planning.order import Order
from plymill.reading.sites import session
from plymill.settings import Settings
from plymill_cli.assistant.server import Tools, build_server
from tests.loopback import Reply
from tests.reading.sites import transport
from tests.reading.sites.stand_in import MOVES, stand_in
from tests.support import EXAMPLE, OPERA

pytestmark = pytest.mark.usefixtures("own_data")
ORDER = Order(depth=6)
PNG = b"\x89PNG\r\n\x1a\n"


@pytest.fixture(autouse=True)
def site():
    with stand_in() as server:
        yield server


@pytest.fixture
def tools():
    return Tools(LocalBackend(Settings()), ORDER, ORDER)


def call(tools, tool, /, **arguments):
    async def converse():
        async with Client(build_server(tools)) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(converse())


def words(result):
    return "\n".join(part.text for part in result.content if part.type == "text")


def pictures(result):
    images = [part for part in result.content if part.type == "image"]
    assert all(image.mime_type == "image/png" for image in images)
    return [base64.b64decode(image.data) for image in images]


def test_the_command_serves_the_sdks_client_with_nothing_else_on_standard_output(site, tmp_path):
    variables = environment(data_dir=tmp_path, cpus="none")
    program, *arguments = [*transport.command(site), "mcp", "--depth", "6"]
    command = StdioServerParameters(command=program, args=arguments, env=variables)
    strays, remarks = [], []

    async def note(message):
        strays.extend([message] if isinstance(message, Exception) else [])

    async def progress(_done, _total, remark):
        remarks.append(remark)

    async def converse():
        async with Client(command, message_handler=note) as client:
            asked = {"site": "lichess", "name": "Ann", "games": 2}
            result = await client.call_tool("review_player", asked, progress_callback=progress)
            return (await client.list_tools()).tools, result

    listed, result = asyncio.run(converse())

    assert len(listed) == 5
    assert all(tool.description and tool.annotations.read_only_hint for tool in listed)
    assert all(tool.output_schema for tool in listed)
    assert len(result.structured_content["games"]) == 2
    assert "2 lost" in words(result)
    assert remarks[0] == "Fetching the latest 2 games of Ann from Lichess."
    assert strays == []


def test_the_tools_keep_the_names_and_parameters_that_assistants_know(tools):
    listed = asyncio.run(build_server(tools).list_tools())

    schemas = {tool.name: tool.input_schema for tool in listed}
    assert {name: list(schema["properties"]) for name, schema in schemas.items()} == {
        "review_game": ["game", "number", "pictures"],
        "review_player": ["site", "name", "games", "pictures"],
        "profile_player": ["site", "name", "games", "pictures"],
        "make_puzzles": ["game", "number", "pictures"],
        "analyse_position": ["fen", "moves", "lines", "depth", "pictures"],
    }
    assert {name: schema.get("required", []) for name, schema in schemas.items()} == {
        "review_game": ["game"],
        "review_player": ["site", "name"],
        "profile_player": ["site", "name"],
        "make_puzzles": ["game"],
        "analyse_position": [],
    }


def test_a_review_gives_the_records_own_figures_and_a_picture_for_each_key_moment(tools):
    result = call(tools, "review_game", game=OPERA)

    [record] = plymill.analyse(OPERA.encode(), depth=6, jobs=1)
    text = words(result)
    assert f"White: accuracy {record.white.accuracy:.1f}" in text
    assert f"Black: accuracy {record.black.accuracy:.1f}" in text
    fens = re.findall("FEN before it: (.*)", text)
    for ply, fen in zip(record.key_moments, fens, strict=True):
        move, board = record.moves[ply - 1], chess.Board(fen)
        assert f"{pawns(record.moves[ply - 2].eval)} to {pawns(move.eval)}). {move.comment}" in text
        assert board.parse_san(move.san).uci() == move.uci
        assert re.search(rf"Best: [\d.]+ {re.escape(board.san(board.parse_uci(move.best)))}", text)
    assert [picture[:8] for picture in set(pictures(result))] == [PNG] * len(fens) != []
    assert len(text) < 2500
    explained = {move["ply"]: move["explanation"] for move in result.structured_content["moves"]}
    for move in record.model_dump(mode="json")["moves"]:
        assert explained.get(move["ply"]) == move["explanation"]


@pytest.mark.parametrize(
    ("game", "number", "heading"),
    [
        ("https://lichess.org/game0004", 1, "Ann - Bob, 1-0"),
        ("chesscom:Ann", 3, "Ann (1500) - Bob (1400), 1-0"),
        (f'[White "A"]\n\n{MOVES}\n\n[White "B\x1b{"!" * 999}"]\n\n{MOVES}', 2, "B"),
    ],
    ids=["address", "player", "text"],
)
def test_a_game_is_chosen_by_its_address_or_its_number(tools, game, number, heading):
    result = call(tools, "review_game", game=game, number=number, pictures=False)

    assert words(result).startswith(heading)
    assert "3... Nf6?? (blunder" in words(result)
    assert len(words(result).partition("\n")[0]) < 120
    assert not pictures(result)
    assert max(map(len, result.structured_content["tags"].values())) <= 80


def test_a_players_review_counts_that_players_side_alone(tools):
    result = call(tools, "review_player", site="chesscom", name="@ann", games=3)

    text = words(result)
    assert "2 lost, 1 won" in text
    assert re.search(r"^1\. lost as Black against Bob.*blunder 1", text, re.M)
    assert re.search(r"^3\. won as White against Bob", text, re.M)
    assert re.findall(r"Game (\d), 3\.\.\. Nf6\?\?", text) == ["1", "2"]


def test_a_profile_of_three_games_has_its_figures_and_says_that_they_are_few(tools):
    result = call(tools, "profile_player", site="chesscom", name="ann", games=3)

    profile = result.structured_content
    assert (profile["overall"]["wins"], profile["overall"]["losses"], profile["advice"]) == (
        1,
        2,
        [],
    )
    assert "Advice needs 20 games, and the profile has 3." in words(result)


def test_a_players_puzzles_are_of_that_players_errors(tools):
    lost, won = (call(tools, "make_puzzles", game="chesscom:Ann", number=n) for n in (1, 3))

    [puzzle] = lost.structured_content["puzzles"]
    assert (puzzle["solution"], puzzle["played"]) == (["h5f7"], "g8f6")
    assert "Solution: 4. Qxf7#" in words(lost)
    assert len(pictures(lost)) == 1
    assert won.structured_content == {"puzzles": []}


def test_a_position_gives_the_engines_lines_in_san(tools):
    result = call(tools, "analyse_position", moves="1. f3 e5 2. g4", depth=6, lines=2)

    second = plymill.analyse_position(moves="f3 e5 g4", depth=6, lines=2).lines[1]
    assert re.search(r"^-M1 .*: 2\.\.\. Qh4#$", words(result), re.M)
    assert f"{pawns(second.eval)} (White's chances {second.win:.0f}%)" in words(result)
    assert len(pictures(result)) == 1


def test_a_finished_position_says_how_it_ended(tools):
    result = call(tools, "analyse_position", fen="7k/5Q2/6K1/8/8/8/8/8 b - - 0 1")

    assert "The game is over: stalemate, 1/2-1/2." in words(result)


@pytest.mark.parametrize("name", [str(EXAMPLE), f"file://{EXAMPLE}", str(EXAMPLE.parent), "-"])
def test_no_file_is_read_on_an_assistants_say(tools, name):
    result = call(tools, "review_game", game=name)

    assert result.is_error
    assert "Anderssen" not in words(result)


def test_a_file_named_like_an_address_is_not_read_either(tools, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lichess:Ann").write_text(EXAMPLE.read_text())

    assert words(call(tools, "review_game", game="lichess:Ann")).startswith("Bob - Ann")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("review_game", {"game": "1. e4 Ke6 *"}, "Ke6"),
        ("review_game", {"game": MOVES, "number": 2}, "no game 2"),
        ("review_game", {"game": "lichess.org/swiss/swiss123"}, "whole event"),
        ("review_game", {"game": "e4 " * 40_000}, "at most 100000"),
        ("review_player", {"site": "lichess", "name": "Nobody"}, "no such player"),
        ("review_player", {"site": "lichess", "name": "Ann?max=999"}, "no user name"),
        ("review_player", {"site": "lichess", "name": "Ann", "games": 21}, "equal to 20"),
        ("analyse_position", {"fen": "8/8/8/8/8/8/8/8 w - - 0 1"}, "no legal position"),
        ("analyse_position", {"depth": 40}, "equal to 22"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_or_unbounded_call_is_an_error_that_the_model_can_read(tools, tool, arguments, cause):
    result = call(tools, tool, **arguments)

    assert result.is_error
    assert cause in words(result)


def test_a_sites_minute_of_quiet_is_told_and_kept(tools, site, monkeypatch):
    monkeypatch.setattr(session, "RETRY_SECONDS", 0)
    site.faults = [Reply(status=429)]

    for _ in range(2):
        assert "asks for a pause" in words(call(tools, "review_game", game="lichess:Ann"))

    assert len(site.requests) == 1


def test_a_call_stops_when_its_time_is_up(tools):
    result = call(replace(tools, seconds=0), "review_game", game=OPERA)

    assert result.is_error
    assert "Time ran out" in words(result)


def test_a_players_finished_games_are_given_when_time_runs_out(tools):
    class Hurried(LocalBackend):
        def review(self, games, order, observer):
            yield from super().review(games[:1], order, observer)
            observer.deadline = 0
            observer.on_progress(Progress(1, 0, None, None))

    hurried = replace(tools, backend=Hurried(Settings()))

    text = words(call(hurried, "review_player", site="lichess", name="Ann", games=3))

    assert "1. 2026" in text
    assert "These are 1 of the 3 games. Time ran out." in text


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("review_game", {"game": "lichess:Ann"}),
        ("review_player", {"site": "lichess", "name": "Ann", "games": 3}),
        ("analyse_position", {"moves": "e4", "depth": 6}),
    ],
)
def test_a_server_gives_the_answers_that_this_machine_gives(tools, real_cluster, tool, arguments):
    with ServerBackend(real_cluster.url) as server:
        remote = call(replace(tools, backend=server), tool, **arguments)

    assert not remote.is_error
    assert remote.content == call(tools, tool, **arguments).content


def test_without_the_extra_the_command_says_what_to_install():
    code = "import sys; sys.modules['mcp'] = None; from plymill_cli.main import main; main()"

    done = subprocess.run([sys.executable, "-c", code, "mcp"], capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (2, "")
    assert "pip install '.[mcp]'" in done.stderr
