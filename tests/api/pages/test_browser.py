"""The pages' main jobs, in Chromium."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from ops.harness.games import random_games
from tests.api.pages.using import (
    FLOWER,
    FOOLS_MATE,
    PHONE,
    SCRIPT,
    choose_file,
    column,
    csv_rows,
    download,
    follow,
    game,
    piece_on,
    press,
    send,
    tab,
    verdict,
    wait_until_done,
    white_players,
)
from tests.support import EXAMPLE, SHARED, needs_shared

CANDIDATES = SHARED / "data" / "events" / "round-robin-candidates-2022.pgn"
# Other sites, files, and further views of the same page.
UNVISITED = re.compile(r"^http|openapi|sort=|model=|event=|puzzles|\.\w+(\?|$)|screening\?")


def test_a_pasted_game_is_stepped_through_rescored_and_searched_deeper(page):
    expect(page.locator("#health")).to_contain_text("Healthy")
    expect(page.get_by_role("link", name="Flower")).to_have_attribute("href", FLOWER)
    page.get_by_label("Or paste a game").fill(FOOLS_MATE)
    send(page)
    expect(page.get_by_role("heading", name="Key moments")).to_be_visible()
    page.wait_for_load_state()

    page.keyboard.press("ArrowRight")
    expect(piece_on(page, "f3")).to_have_attribute("data-piece", "P")
    page.keyboard.press("End")
    expect(piece_on(page, "h4")).to_have_attribute("data-piece", "q")
    page.keyboard.press("ArrowLeft")
    expect(verdict(page)).to_contain_text(re.compile(r"2\. g4.*Blunder.*Key moment"))
    expect(page.locator(".table-top .arrows g").first).to_have_class("best")
    graph = page.locator(".graph > svg")
    graph.click(position={"x": graph.bounding_box()["width"] / 2, "y": 5})
    expect(verdict(page)).to_contain_text("1... e5")
    page.keyboard.press("F")
    assert piece_on(page, "a1").bounding_box()["y"] < piece_on(page, "a8").bounding_box()["y"]

    page.get_by_text("Model: review", exact=True).click()
    follow(page, "lichess")
    expect(page.locator(".provenance")).to_contain_text("Model: lichess")
    expect(verdict(page)).to_contain_text("1... e5")

    page.locator(".scoresheet").get_by_role("button", name="g4").click()
    press(page, "Try it yourself")
    page.keyboard.type("Kf2\n")
    expect(page.locator(".trial")).to_contain_text(re.compile(r"Kf2 (costs|is).*2\.\sKf2 \w"))
    page.keyboard.press("Escape")
    press(page, "Go deeper")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile(r"-M1.*Qh4#"))
    expect(page.locator("main")).to_contain_text(
        re.compile(r"After 2\. g4.*Qh4#, the engine's first", re.S)
    )
    follow(page, "Back to the game")
    expect(verdict(page)).to_contain_text("2. g4")

    follow(page, "Puzzles")
    expect(verdict(page)).to_contain_text("Black mates in 1")
    piece_on(page, "d8").drag_to(piece_on(page, "h4"))
    expect(verdict(page)).to_contain_text("Solved")


def test_a_batch_is_sorted_filtered_and_saved_as_a_file_that_works_offline(page, tmp_path):
    choose_file(page, EXAMPLE.read_text() + "\n" + game("Careless", "Typist", "1. e4 e4 *"))
    send(page, depth=3)
    wait_until_done(page)
    expect(page.locator("#progress")).to_contain_text(re.compile("Careless.*illegal move"))

    follow(page, "Moves")
    expect(white_players(page).first).to_have_text("Byrne, Donald")
    page.get_by_label("Player or opening").fill("reti")
    page.keyboard.press("Enter")
    expect(white_players(page)).to_have_text(["Réti, Richard"])
    assert {row["index"] for row in csv_rows(download(page, "CSV of games"))} == set("012345678")
    assert "Morphy" in download(page, "Plain text").path().read_text()

    download(page, "HTML").save_as(tmp_path / "games.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "games.html").as_uri())
    page.get_by_role("link", name="Morphy").click()
    expect(verdict(page)).to_contain_text("Start")
    page.keyboard.press("End")
    expect(verdict(page)).to_contain_text("17. Rd8#")
    expect(piece_on(page, "d8")).to_have_css("background-image", re.compile("data:image/svg"))
    page.get_by_role("link", name="All games").click()
    page.get_by_role("link", name="Careless").click()
    expect(page.locator(".game")).to_contain_text("illegal move")


def test_a_running_batch_is_paged_cancelled_retried_and_deleted(page):
    choose_file(page, random_games(60))
    page.locator("[value=deep]").check()
    press(page, "Analyse")
    expect(page.get_by_role("progressbar")).to_be_visible()

    press(page, "Cancel")
    expect(page.locator("#progress .status")).to_have_text("Cancelled")
    press(page, "Retry")
    expect(page.get_by_role("progressbar")).to_be_visible()
    press(page, "Cancel")
    expect(page.locator("#progress .status")).to_have_text("Cancelled")
    follow(page, "Next")
    expect(white_players(page)).to_have_text([f"Random {number}" for number in range(50, 60)])
    press(page, "Delete")
    expect(page.locator("#recent")).to_contain_text("Nothing yet")


def test_a_refused_upload_says_why_and_keeps_what_was_typed(page):
    press(page, "Analyse")
    expect(page.locator("output")).to_have_text("Choose a file, or paste a game.")
    page.get_by_label("Or paste a game").fill("Dear arbiter, the games follow tomorrow.")

    with page.expect_response("**/v1/batches?*") as refusal:
        press(page, "Analyse")

    expect(page.locator("output")).to_have_text(refusal.value.json()["detail"])
    expect(page.get_by_label("Or paste a game")).not_to_be_empty()
    assert "422" in page.faults.pop()


def test_games_whose_answer_is_lost_are_stored_once_when_sent_again(page):
    def lose_answer(route):
        # The browser's own headers, which show where the request is from, are not passed on.
        assert route.fetch(headers=route.request.headers | {"Sec-Fetch-Site": "same-origin"}).ok
        route.abort()

    page.get_by_label("Or paste a game").fill("1. e4 e4 *")
    page.route("**/v1/batches?*", lose_answer, times=1)
    press(page, "Analyse")
    expect(page.locator("output")).to_contain_text("Try again")
    assert "ERR_FAILED" in page.faults.pop()

    with page.expect_navigation():
        press(page, "Analyse")

    assert len(page.request.get("/v1/batches").json()["batches"]) == 1


@pytest.mark.parametrize(
    ("file", "players", "winner", "player"),
    [
        pytest.param(CANDIDATES, 8, "Nepomniachtchi, Ian", "Ding, Liren", marks=needs_shared),
        (EXAMPLE, 15, "Anderssen, Adolf", "Rotlewi, Georg"),
    ],
    ids=["candidates", "example"],
)
def test_an_event_is_uploaded_watched_read_and_saved(page, file, players, winner, player):
    follow(page, "check it as an event")
    choose_file(page, file)
    send(page, depth=3, button="Check the event")
    expect(column(page, "Player").first).to_have_text(winner)
    wait_until_done(page)

    follow(page, player)
    expect(page.get_by_role("heading", name="Accuracy in")).to_be_visible()
    with page.expect_navigation():
        page.locator("td.main").get_by_role("link", name="0", exact=True).first.click()
    press(page, "Key moment")
    expect(verdict(page)).to_contain_text("Key moment")
    first = page.locator(".moment").first
    expect(verdict(page).locator("strong")).to_have_text(first.locator("strong").inner_text())
    expect(first.locator(".arrows .best")).to_be_attached()

    page.locator(".crumbs > a").click()
    tab(page, "Play")
    expect(column(page, "Player")).to_have_count(players)
    standings = csv_rows(download(page, "CSV of the standings"))
    assert (len(standings), standings[0]["name"]) == (players, winner)

    page.set_viewport_size(PHONE)
    tab(page, "Games")
    result = column(page, "Result").first.bounding_box()
    assert result["x"] + result["width"] <= PHONE["width"]


def test_an_event_takes_a_further_round_and_overrides(page):
    follow(page, "Events")
    choose_file(page, game("Ann", "Bob", Round="1"))
    send(page, button="Check the event")
    tab(page, "Add and correct")

    choose_file(page.locator("#round"), game("Bob", "Cat", "1. e4 e5 2. Qh5 1-0", Round="2"))
    press(page, "Add the games")
    expect(page.locator("#table")).to_contain_text(re.compile("Edit 2.*queued 1 game", re.DOTALL))
    choose_file(page.locator("#overrides"), "player;new_name\nBob;Robert\n", "overrides.csv")
    page.locator("#overrides").get_by_role("button", name="Preview").click()
    expect(page.locator("#overrides output")).to_contain_text("name Bob → Robert")
    press(page, "Apply the overrides")
    expect(page.locator("#table")).to_contain_text("Robert")

    tab(page, "Standings")
    expect(column(page, "Player").first).to_contain_text("Robert")
    expect(column(page, "Points")).to_have_text(["2.0", "0.0", "0.0"])

    tab(page, "Add and correct")
    form = page.locator("#override")
    form.locator("[name=player]").select_option(label="Ann (unrated)")
    form.get_by_label("New name").fill("Anna")
    form.locator("[name=round]").select_option("1")
    form.locator("[name=result]").press_sequentially("0.5")
    press(page, "Make the correction")
    expect(page.locator("#table")).to_contain_text("Anna")
    tab(page, "Standings")
    expect(column(page, "Player")).to_contain_text(["Robert", "Anna", "Cat"])
    expect(column(page, "Points")).to_contain_text(["1.5", "0.5", "0.0"])

    # The page follows what is done to the event elsewhere.
    with closing(page.context.new_page()) as other:
        other.goto(page.url.partition("?")[0] + "/corrections")
        with other.expect_navigation():
            press(other, "Undo edit 4")
    expect(column(page, "Player")).to_contain_text(["Robert", "Ann", "Cat"], use_inner_text=True)
    expect(column(page, "Points").first).to_contain_text("2")

    page.emulate_media(media="print")
    expect(page.locator(".tabs:visible, .actions:visible")).to_have_count(0)


def test_on_every_page_a_hostile_name_stays_text_and_a_phone_is_wide_enough(page, site):
    tags = dict.fromkeys(("Event", "Site", "WhiteTeam", "WhiteTitle", SCRIPT[1:7]), SCRIPT)
    moves = " ".join(random_games(1, plies=40).split("\n\n")[1].split()[:-1]) + " 1-0"
    games = game(SCRIPT, "W" * 200, moves, Round="1", **tags) + game(SCRIPT, "Bob", "1. e4 e4 *")
    choose_file(page, games, f"{SCRIPT}.pgn")
    send(page)
    wait_until_done(page)
    page.goto("/events")
    choose_file(page, games)
    send(page, button="Check the event")
    wait_until_done(page)
    follow(page, "Screening")
    expect(page.locator(".finding")).to_be_visible()
    page.set_viewport_size(PHONE)

    waiting, seen = ["/"], set()
    while waiting:
        seen.add(path := waiting.pop())
        assert page.goto(path).ok, path
        assert page.locator("body script, body img").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
        if re.match("/(games|batches|events)/|/$", path):
            assert SCRIPT in page.locator("main").inner_text(), path
        links = page.locator("a[href]").evaluate_all("all => all.map(a => a.href)")
        paths = {link.removeprefix(site.url).partition("#")[0] for link in links}
        new = {each for each in paths - seen - {*waiting} if not UNVISITED.search(each)}
        waiting += sorted(new)
    assert all(any(kind in path for path in seen) for kind in ("players", "screening", "games/"))
