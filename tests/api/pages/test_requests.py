"""The pages without a browser: logins, owners, errors and long tables."""

import re
from contextlib import closing
from urllib.parse import quote

import httpx
import pytest

from ops.harness.cluster import Cluster
from plymill.cluster.ledger import keys
from plymill.cluster.ledger.database import Database
from tests.events.building import game

GAME = '[White "Ann"]\n[Black "Bob"]\n\n1. e4 e5 1-0'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The API alone, with a key that its client sends."""
    with closing(Cluster(tmp_path_factory.mktemp("login"))) as cluster:
        cluster.start("api")
        cluster.wait_for_api()
        cluster.http.headers.update(cluster.new_key())
        yield cluster


@pytest.fixture
def database(server):
    with closing(Database(server.database_url)) as database:
        yield database


@pytest.fixture
def remote(server):
    """A browser that comes through a proxy."""
    headers = {"X-Forwarded-For": "203.0.113.7", "Origin": server.url, "Accept": "text/html"}
    with httpx.Client(base_url=server.url, headers=headers, trust_env=False) as client:
        yield client


def log_in(client, database, **options):
    key_id, key = keys.create(database, "Chess club")
    return key_id, key, client.post("/login", data={"key": f" {key}\n"}, **options)


def submit(client, games=GAME):
    return client.post("/v1/batches", content=games).raise_for_status().json()["id"]


def pages_of(batch):
    pages = [f"/batches/{batch}", f"/games/{batch}-0"]
    files = [f"/games/{batch}-0/game.pgn", f"/batches/{batch}/games.csv"]
    files.append(f"/batches/{batch}/profile.json?player=Ann")
    return [*pages, *(f"{page}/puzzles" for page in pages), *files]


def test_without_a_login_every_page_leads_to_it_and_back(remote, database):
    for path in ["/", "/position", "/positions/a", "/elo", "/events", "/events/a", *pages_of("a")]:
        assert remote.get(path).headers["location"].startswith("/login?next="), path

    form = remote.get("/elo?rating=1500").headers["location"]
    answer = remote.post(form, data={"key": keys.create(database, "Chess club")[1]})

    assert answer.headers["location"] == "/elo?rating=1500"
    assert "Chess club" in remote.get("/elo").text


@pytest.mark.parametrize(
    "place", ["//site.test", "/\\site.test", "/\t/site.test", "https://a.test"]
)
def test_a_login_never_leads_to_another_site(remote, database, place):
    assert log_in(remote, database, params={"next": place})[2].headers["location"] == "/"
    download = remote.get("/download", params={"file": place, "back": place})
    assert (download.headers["refresh"], ".test" in download.text) == ("0; url=/", False)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Mode": "navigate"}, 303),
        ({"Upgrade-Insecure-Requests": "1"}, 303),
        ({"Sec-Fetch-Mode": "cors"}, 401),
        ({"Sec-Fetch-Mode": "navigate", "Authorization": "Bearer wrong"}, 401),
        ({}, 401),
    ],
)
def test_the_api_leads_only_a_browser_that_follows_a_link_to_the_login(remote, headers, status):
    assert remote.get("/v1/batches", headers=headers).status_code == status


def test_a_files_name_is_whole_and_stays_text(server):
    batch = server.submit(GAME, name='St. Louis/2: "Søren"; a=b.pgn.gz')

    saved = server.http.get(f"/batches/{batch}/games.table").headers["content-disposition"]

    assert saved == f"attachment; filename*=UTF-8''{quote('St. Louis_2_ _Søren_; a=b')}.txt"


def test_the_cookie_is_hidden_from_scripts_and_is_not_the_key(server, remote, database):
    _, key, answer = log_in(remote, database)
    cookie = answer.headers["set-cookie"].lower()
    over_tls = {"Origin": server.url.replace("http", "https")}

    assert ("httponly" in cookie, "samesite=lax" in cookie, key in cookie) == (True, True, False)
    assert "Secure" in log_in(remote, database, headers=over_tls)[2].headers["set-cookie"]
    token = answer.cookies["plymill_login"].encode()
    assert not any(token in file.read_bytes() for file in server.folder.glob("*.*"))


@pytest.mark.parametrize("ending", ["revoked", "logged out", "expired"])
def test_a_login_ends(remote, database, monkeypatch, ending):
    key_id, key, answer = log_in(remote, database)
    token = answer.cookies["plymill_login"]
    assert remote.get("/").status_code == 200

    if ending == "revoked":
        keys.revoke(database, key_id)
    elif ending == "logged out":
        remote.post("/logout")
    else:
        monkeypatch.setattr(keys, "LOGIN_SECONDS", -1)
        token = keys.log_in(database, key)

    kept = {"Cookie": f"plymill_login={token}"}
    assert remote.get("/", headers=kept).status_code == 303
    assert remote.get("/v1/batches", headers=kept).status_code == 401


@pytest.mark.parametrize(("key", "status"), [("plymill_wrong", 403), ("", 403), ("k" * 2000, 413)])
def test_a_wrong_key_gets_no_cookie(remote, key, status):
    answer = remote.post("/login", data={"key": key})

    assert (answer.status_code, dict(answer.cookies)) == (status, {})


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://site.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
        {},
    ],
)
def test_no_other_site_can_use_a_login_or_make_one(remote, database, headers):
    _, key, _ = log_in(remote, database)
    batch = submit(remote)
    del remote.headers["Origin"]

    for path in ("/login", "/logout", "/v1/batches", f"/v1/batches/{batch}/cancel"):
        assert remote.post(path, data={"key": key}, headers=headers).status_code == 403, path
    assert remote.delete(f"/v1/batches/{batch}", headers=headers).status_code == 403
    assert remote.get(f"/v1/batches/{batch}").json()["status"] == "running"


def test_pages_show_nobody_elses_games(server, remote, database):
    log_in(remote, database)
    batch = submit(remote)
    event = "/events/" + remote.post("/v1/events", content=GAME).json()["id"]
    player = re.search(f'{event}/players/[^"]+', remote.get(event).text)[0]
    position = remote.post("/v1/positions", json={"game_id": f"{batch}-0"}).json()["id"]
    paths = [*pages_of(batch), event, player, f"{event}/corrections", f"{event}/screening"]
    paths += [f"/positions/{position}", f"{event}/report.csv", f"{event}/overrides.csv"]
    answers = {
        (got.status_code, got.headers.get("cache-control")) for got in map(remote.get, paths)
    }
    assert answers == {(200, "no-store")}

    log_in(remote, database)

    for stranger in (remote, server.http):
        assert batch not in stranger.get("/").text
        assert event not in stranger.get("/events").text
        assert {stranger.get(path).status_code for path in paths} == {404}


def test_an_events_long_tables_are_paged_and_filtered(server):
    games = "".join(
        f'[White "Émile {board}"]\n[Black "Bob {board}"]\n[Round "{round_}"]\n\n1. e4 e5 1-0\n\n'
        for round_ in (1, 2)
        for board in range(100, 220)
    )
    event = server.http.post("/v1/events?engine=false", content=games).json()["id"]

    def names(query):
        table = server.http.get(f"/events/{event}?{query}").text.partition('id="sheets"')[2]
        return re.findall(r'/players/[^"]+">([^<]+)', table)

    assert len({*names("tab=standings"), *names("tab=standings&page=2")}) == 240
    assert len(names("tab=standings&page=99")) == 40
    assert names("tab=standings&find=emile+219") == ["Émile 219"]
    assert len(names("tab=games&page=2&round=")) == 2 * 40
    assert names("tab=games&round=2&find=bob+219") == ["Émile 219", "Bob 219"]


def test_the_form_for_an_event_offers_the_preset_that_the_screening_goes_on_from(server):
    def chosen(path):
        return re.findall(r'name="preset" value="(\w+)" checked', server.http.get(path).text)

    assert chosen("/events") == ["quick"]
    assert chosen("/") == ["standard"]


def test_each_result_in_a_double_round_robins_crosstable_opens_its_own_game(server):
    games = game(1, "Ann", "Bob", "1-0") + game(2, "Bob", "Ann", "1/2-1/2", "1. d4 d5")
    event = server.http.post("/v1/events", content=games).json()
    first, second = (f"{event['batches'][0]}-{index}" for index in (0, 1))

    table = server.http.get(f"/events/{event['id']}?tab=crosstable").text

    links = re.findall(r'href="/games/([^?]+)[^>]+>([^<]+)', table)
    assert links == [(first, "1"), (second, "½"), (first, "0"), (second, "½")]


def test_the_first_tab_says_whether_the_data_is_sound_and_notes_earn_no_badge(server):
    def first_tab(result):
        made = server.http.post("/v1/events?engine=false", content=game(1, "Ann", "Zed", result))
        return server.http.get(f"/events/{made.json()['id']}").text

    sound, unsound = first_tab("1-0"), first_tab("*")

    assert ("No errors and no warnings; 1 note." in sound, 'class="tag"' in sound) == (True, False)
    assert "1 error and no warnings; 1 note." in unsound
    assert 'Faults <span class="tag">1<' in unsound


def test_a_game_that_is_opened_from_an_event_tells_of_its_overrides(server):
    event = server.http.post("/v1/events", content=game(1, "Ann", "Bob", "1-0")).json()
    path = f"/games/{event['batches'][0]}-0?event="
    assert "By override" not in server.http.get(path + event["id"]).text

    rows = "player,new_name,round,result\nBob,Rob,1,win"
    server.http.put(f"/v1/events/{event['id']}/overrides", content=rows).raise_for_status()

    assert "Black is Rob; the result is 0-1." in server.http.get(path + event["id"]).text
    assert server.http.get(path + "abc").status_code == 200


def test_an_event_without_the_engine_says_how_to_get_a_screening(server):
    event = server.http.post("/v1/events?engine=false", content=GAME).json()["id"]

    for page in (f"/events/{event}", f"/events/{event}/screening"):
        assert f"/events/{event}/corrections#search" in server.http.get(page).text
    assert "seconds of one core a game" in server.http.get("/events").text


def test_work_that_waits_for_a_cluster_says_so(server):
    batch = submit(server.http)
    server.http.post("/v1/events", content=GAME).raise_for_status()

    assert "No aggregator is running" in server.http.get(f"/games/{batch}-0").text
    assert "Stalled" in server.http.get("/events").text


def test_without_keys_pages_are_for_this_machine_alone(new_cluster):
    server = new_cluster()
    server.start("api")
    server.wait_for_api()
    answer = server.http.get("/")
    policy = answer.headers["content-security-policy"]

    assert "No aggregator is running" in answer.text
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert server.http.get("/", headers={"Host": "rebound.test"}).status_code == 403


@pytest.mark.parametrize(
    ("path", "status", "media_type"),
    [
        ("/nowhere", 404, "text/html"),
        ("/assets/app.py", 404, "text/html"),
        ("/batches/%00", 404, "text/html"),
        ("/games/nothing", 404, "text/html"),
        ("/batches/a?sort=colour", 422, "text/html"),
        ("/elo?rating=7&opponent=1500&result=win", 422, "text/html"),
        ("/v1/nowhere", 404, "application/problem+json"),
        ("/v1/batches/a", 404, "application/problem+json"),
    ],
)
def test_errors_are_pages_for_pages_and_problems_for_the_api(server, path, status, media_type):
    answer = server.http.get(path, headers={"Accept": "text/html"})

    assert answer.status_code == status
    assert answer.headers["content-type"].startswith(media_type)


def test_a_batchs_page_shows_and_filters_games_with_warnings(server):
    german = GAME.replace("Ann", "Anke").replace("e5", "e5 2. Sf3 Sc6")
    batch = submit(server.http, "\n\n".join([GAME, *[german] * 6]))

    page, filtered = (
        server.http.get(f"/batches/{batch}", params=query).text
        for query in ({}, {"status": "warned"})
    )

    assert "See all 6 games with warnings" in page
    assert page.count("German") == 5 + 6
    assert (filtered.count("German"), ">Ann<" in filtered) == (6, False)
