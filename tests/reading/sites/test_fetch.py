import subprocess
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from ops.harness.cluster import environment
from plymill.model.errors import InputError, LimitError, SetupError, UnavailableError
from plymill.reading.limits import Limits
from plymill.reading.read import read_sources
from plymill.reading.sites import session
from plymill.reading.sites.address import Player, Site
from plymill.reading.sources import sources_of
from plymill_cli.assistant.inputs import latest_games
from tests.loopback import Reply, Server, json_reply
from tests.reading.sites.stand_in import NEWEST_FIRST, pgn
from tests.reading.sites.transport import command
from tests.support import parse_ndjson

both_sites = pytest.mark.parametrize("prefix", ["lichess", "chesscom"])


def games(*names):
    return list(read_sources(sources_of(names, lambda _: None), Limits()))


def rounds(*names):
    return [game.error.code if game.error else int(game.tags["Round"]) for game in games(*names)]


def run(site, *arguments, **settings):
    words = [*command(site), *map(str, arguments)]
    return subprocess.run(words, env=environment(**settings), capture_output=True, encoding="utf-8")


def cut_after(lines, more=50):
    def cut(reply):
        return replace(reply, cut=len(b"".join(reply.body.splitlines(True)[:lines])) + more)

    return cut


@both_sites
@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ("", NEWEST_FIRST),
        ("?max=4", [11, 9, 8, 6]),
        ("?since=2026-03-02", [11, 9, 8, 6]),
        ("?since=2026.03.03", [11, 9, 8]),
        ("?since=2026-02&max=2", [11, 9]),
        ("?since=1999", NEWEST_FIRST),
    ],
)
def test_a_players_games_of_chess_come_newest_first_within_the_bounds(prefix, bounds, expected):
    assert rounds(f"{prefix}:Ann{bounds}") == expected


def test_without_bounds_only_the_latest_games_are_asked_for(site):
    games("lichess:Ann", "lichess:Ann?since=2026")

    assert [request.query.get("max") for request in site.requests] == ["100", None]


@pytest.mark.parametrize("bounds", ["max=3", "since=2026-03-15"])
def test_only_the_months_that_are_needed_are_fetched(site, bounds):
    games(f"chesscom:Ann?{bounds}")

    assert [asked.path.partition("games/")[2] for asked in site.requests] == [
        "archives",
        "2026/04",
        "2026/03",
    ]


@pytest.mark.parametrize("kind", [str, Path])
@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://lichess.org/game0004", [4]),
        ("lichess.org/game0004/black#5", [4]),
        ("http://www.Lichess.org/game0004Sec-?x=1", [4]),
        ("https://lichess.org/tournament/arena123", [2, 1, 0]),
        ("https://lichess.org/swiss/swiss123/", [3, 4, 5, 6]),
        ("https://lichess.org/broadcast/club-open/Tour1234", [0, 1, 2, 3]),
        ("https://lichess.org/broadcast/club-open/round-2/Round123#boards", [2, 3]),
        ("https://lichess.org/broadcast/club-open/round-2/Round123/Board123", [3]),
        ("https://lichess.org/@/Ann", NEWEST_FIRST),
        ("https://www.chess.com/member/Ann", NEWEST_FIRST),
        (" Chess.com: @Ann ", NEWEST_FIRST),
    ],
)
def test_an_address_as_a_browser_shows_it_gives_its_games(kind, address, expected):
    assert rounds(kind(address)) == expected


def test_lichess_games_bring_their_clocks_and_evaluations():
    [game] = games("lichess:Ann?max=1")

    assert game.moves[2].clock == 179
    assert game.analysis.positions[1].score.cp == 18


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("lichess:Nobody", "^lichess:Nobody: Lichess has no such player"),
        ("chesscom:Nobody", "Chess.com has no such player"),
        ("lichess.org/swiss/Missing1", "no such swiss"),
        ("lichess:idle", "no games of chess"),
        ("chesscom:idle", "no games of chess"),
        ("chesscom:Ann?since=2027", "no games .* since 2027-01-01"),
        ("lichess.org/broadcast/open/round-9/NotBegun", "no games in this round yet"),
    ],
)
def test_an_unknown_name_or_an_empty_reply_is_said_so(name, words):
    with pytest.raises(InputError, match=words):
        games(name)


def test_an_unknown_player_costs_no_other():
    assert rounds("lichess:Nobody", "chesscom:Ann?max=1") == ["refused_file", 11]


@pytest.mark.parametrize(
    "name",
    [
        "lichess:",
        "lichess:a/b",
        "lichess:..",
        "chesscom:a%2Fb",
        "chesscom:Ann#x",
        "lichess:Änn",
        "lichess:Ann?ongoing=true",
        "lichess:Ann?max=0",
        "lichess:Ann?since=31.01.2026",
        "lichess:Ann?since=2026-02-30",
        "https://lichess.org/study/Round123",
        "https://lichess.org.invalid/game0004",
        "https://lichess.org@elsewhere.invalid/game0004",
        "https://www.chess.com/game/live/4",
    ],
)
def test_what_is_no_plain_name_or_known_page_is_refused_without_a_request(site, name):
    with pytest.raises(InputError):
        games(name)

    assert not site.requests


def test_a_file_with_such_a_name_wins(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lichess:Ann").write_text(pgn(5))

    assert (rounds("lichess:Ann"), site.requests) == ([5], [])


def test_requests_say_who_asks(site, monkeypatch):
    monkeypatch.setenv("PLYMILL_CONTACT", "ann@example.org")
    games("chesscom:Ann?max=1")

    [agent] = {request.headers["User-Agent"] for request in site.requests}
    assert agent.startswith("plymill/")
    assert "ann@example.org" in agent


@pytest.mark.parametrize(
    ("prefix", "headers", "seconds"),
    [
        ("lichess", {}, 60),
        ("lichess", {"Retry-After": "5"}, 60),
        ("lichess", {"Retry-After": "90"}, 90),
        ("chesscom", {}, 10),
    ],
)
def test_after_a_429_the_site_is_left_alone_for_as_long_as_it_asks(site, prefix, headers, seconds):
    site.faults = [Reply(status=429, headers=headers)]

    assert rounds(f"{prefix}:Ann") == NEWEST_FIRST
    assert sum(site.pauses) == seconds


def test_a_site_that_stays_busy_is_given_up_on_and_still_gets_its_minute(site):
    site.faults = [Reply(status=429)] * 3
    with pytest.raises(UnavailableError, match="429"):
        games("lichess:Ann")

    games("lichess:Ann")

    assert (len(site.requests), sum(site.pauses)) == (4, 180)


def test_a_pause_of_hours_is_not_waited_for(site):
    site.faults = [Reply(status=429, headers={"Retry-After": "7200"})]

    with pytest.raises(UnavailableError, match="pause of"):
        games("lichess:Ann")


@pytest.mark.parametrize("more", [0, 50], ids=["between games", "inside one"])
def test_a_players_stream_goes_on_from_where_it_broke_off(site, more):
    site.faults = [cut_after(2, more)] * 5

    assert rounds("lichess:Ann?max=8") == NEWEST_FIRST[:8]


@pytest.mark.parametrize("lines", range(1, len(NEWEST_FIRST)))
@pytest.mark.parametrize("bounds", ["", "?since=2026"])
def test_no_game_is_lost_wherever_a_stream_with_slow_games_breaks(site, lines, bounds):
    site.faults = [cut_after(lines)]

    assert rounds(f"lichess:Ann{bounds}") == NEWEST_FIRST


@both_sites
@pytest.mark.parametrize("most", range(1, len(NEWEST_FIRST) + 2))
def test_other_variants_do_not_count_toward_max(prefix, most):
    assert rounds(f"{prefix}:Ann?max={most}") == NEWEST_FIRST[:most]


def test_a_run_of_other_variants_costs_one_more_request(site):
    games("lichess:Ann?max=4")

    assert [request.query.get("max") for request in site.requests] == ["4", None]


@pytest.mark.parametrize(
    "reply",
    [Reply(status=404), Reply(status=410), json_reply({"code": 0}), Reply(b" x" * 3000)],
    ids=["not found", "gone", "unreadable", "too big"],
)
def test_a_month_that_cannot_be_had_is_a_record_and_costs_no_other(site, monkeypatch, reply):
    monkeypatch.setattr(session, "MAX_DOCUMENT_BYTES", 5000)
    site.faults = [None, None, reply]

    found = games("chesscom:Ann?max=4")

    missing = found.pop(2).error
    assert (missing.code, "Ann's games of 2026-03" in missing.message) == ("missing_month", True)
    assert [game.tags["Round"] for game in found] == ["11", "9", "5", "4"]


def test_a_player_whose_months_are_all_missing_is_not_said_to_have_no_games(site):
    site.faults = [None, Reply(status=404)]

    assert rounds("chesscom:Ann?since=2026-04") == ["missing_month"]


def test_a_missing_month_shows_in_the_output_and_the_exit_status(site):
    site.faults = [None, Reply(status=404)]

    done = run(site, "check", "chesscom:Ann?max=1", "-f", "ndjson")

    missing, game = parse_ndjson(done.stdout)
    assert (done.returncode, game["tags"]["Round"]) == (1, "8")
    assert "2026-04" in missing["error"]["message"]


def test_a_game_of_chess_that_comes_without_moves_is_not_dropped_in_silence(site):
    game = {"end_time": 1, "rules": "chess", "white": {"username": "Ann"}}
    site.faults = [None, json_reply({"games": [game]})]

    assert rounds("chesscom:Ann?max=2") == ["invalid_json", 8]


def test_an_assistant_gets_as_many_games_as_it_asks_for_beside_a_missing_month(site):
    site.faults = [None, Reply(status=404)]

    found = latest_games(Player(Site.CHESSCOM, "Ann", most=2), lambda _: None)

    assert [game.tags.get("Round") for game in found] == [None, "8", "6"]


def test_a_tournament_that_breaks_off_gives_each_game_once(site):
    site.faults = [cut_after(2), lambda reply: replace(reply, body=reply.body[:-40])]

    assert rounds("lichess.org/swiss/swiss123") == [3, 4, 5, 6]


def test_a_broadcast_that_breaks_off_is_fetched_again(site):
    site.faults = [cut_after(9)]

    assert rounds("lichess.org/broadcast/open/Tour1234") == [0, 1, 2, 3]


@pytest.mark.parametrize("status", [503, 403])
@pytest.mark.parametrize(
    ("prefix", "start"), [("lichess", [cut_after(3)]), ("chesscom", [None, None])]
)
def test_a_download_that_cannot_go_on_keeps_its_games_and_ends_in_a_rejected_one(
    site, prefix, start, status
):
    site.faults = [*start, *[Reply(status=status)] * 3]

    *kept, end = games(f"{prefix}:Ann")

    assert [game.tags["Round"] for game in kept] == ["11", "9"]
    assert (end.error.code, f"answered {status}" in end.error.message) == ("truncated", True)


def test_blank_lines_that_keep_a_stream_alive_are_no_games(site):
    site.faults = [
        lambda reply: replace(reply, body=b"\n" + reply.body.replace(b"}\n", b"}\r\n\n"))
    ]

    assert rounds("lichess:Ann") == NEWEST_FIRST


def test_a_redirect_within_the_site_is_followed(site):
    moved = "https://api.chess.com/pub/player/ann/games/archives"
    site.faults = [Reply(status=301, headers={"Location": moved})]

    assert rounds("chesscom:Ann?max=1") == [11]


def test_neither_a_redirect_nor_a_listed_archive_leads_to_another_host(site):
    with closing(Server(lambda _: json_reply({"games": []}))) as other:
        site.faults = [json_reply({"archives": [f"{other.url}/pub/player/ann/games/2026/04"]})]
        assert rounds("chesscom:Ann") == [11, 9]

        for location in (other.url, other.url.removeprefix("http:")):
            site.faults = [Reply(status=302, headers={"Location": f"{location}/games"})]
            with pytest.raises(UnavailableError, match="another site"):
                games("lichess:Ann")

        assert not other.requests


@both_sites
@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        (Reply(b"<html>", headers={"Content-Type": "text/html"}), UnavailableError, "documents"),
        (Reply(b'{"unknown": 1}\n'), UnavailableError, "documents"),
        (Reply(status=302, headers={"Location": "/again"}), UnavailableError, "documents"),
        (Reply(status=None), UnavailableError, "No answer"),
        (Reply(status=403), SetupError, "PLYMILL_CONTACT"),
        (Reply(status=410), InputError, "no such player"),
        (Reply(b" x" * 3000), LimitError, "past the limit"),
    ],
)
def test_an_answer_that_holds_no_games_is_a_clear_error(
    site, monkeypatch, prefix, reply, error, words
):
    monkeypatch.setattr(session, "MAX_DOCUMENT_BYTES", 5000)
    site.faults = [reply] * 5

    with pytest.raises(error, match=words):
        games(f"{prefix}:Ann")


def test_the_command_takes_names_with_since_and_max(site, tmp_path):
    output = tmp_path / "out.ndjson"
    output.write_text("an earlier run")
    names = ["chesscom:Ann", "https://lichess.org/game0004", "lichess:Ann"]
    flags = ["--since", "2026-03-03", "--max", 2, "--depth", 2, "-j", 1, "-o", output]

    done = run(site, "analyse", *names, *flags, data_dir=tmp_path)

    records = parse_ndjson(output.read_text())
    assert (done.returncode, done.stdout) == (0, "")
    assert [record["tags"]["Round"] for record in records] == ["11", "9", "4", "11", "9"]
    assert "Fetching the latest 2 games of Ann since 2026-03-03 from Chess.com." in done.stderr


def test_max_without_a_name_is_refused(site):
    done = run(site, "score", "lichess.org/game0004", "--max", 2)

    assert (done.returncode, site.requests) == (2, [])
    assert "go with lichess:NAME" in done.stderr
