"""The pages on a phone, by the keyboard alone, and under axe's checks."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.api.pages.using import (
    FOOLS_MATE,
    PATIENCE_MS,
    PHONE,
    analysed,
    api,
    choose_file,
    column,
    game,
    press,
    verdict,
    white_players,
)
from tests.support import OPERA

MOST_TAB_STOPS = 80
# Morphy's game gives explanations and key moments, and the others warnings and a rejection.
GAMES = (
    game(
        "Morphy, Paul",
        "Brunswick and Isouard",
        f"{OPERA} 1-0",
        Round=1,
        WhiteElo=2500,
        BlackElo=1900,
    )
    + game("Brunswick and Isouard", "Morphy, Paul", Round=2, WhiteMember="duke")
    + game("Anderssen, Adolf", "Kieseritzky, Lionel", "1. e4 e5 2. Sf3 Sc6 1/2-1/2", Round=1)
    + game("Kieseritzky, Lionel", "Anderssen, Adolf", "1. e4 e4 1-0", Round=2)
)
# Returns, for each table that scrolls, whether its first column is still there at the far end.
FIRST_COLUMNS_STAY = """() => [...document.querySelectorAll("table")].flatMap((table) => {
  const frame = table.parentElement;
  frame.scrollLeft = frame.scrollWidth;
  if (!frame.scrollLeft) return [];
  const first = [...table.rows[1].cells].find((cell) => cell.checkVisibility());
  return [first.getBoundingClientRect().left >= frame.getBoundingClientRect().left];
})"""


def serious_faults(page):
    found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    return [
        (page.url, fault["id"], fault["nodes"][0]["html"])
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]


def test_no_page_has_a_serious_fault_or_loses_a_tables_first_column(page):
    event = analysed(page, "events", GAMES)
    batch = analysed(page, "batches", GAMES)
    first = batch.replace("batches", "games") + "-0"
    place = {"game_id": first.removeprefix("/games/"), "ply": 17}
    position = api(page, "POST", "positions?wait=60", data=place | {"depth": 3})["id"]
    player = api(page, "GET", f"{event[1:]}/report")["players"][0]["id"]
    # Each page, and what it shows once it is complete.
    pages = dict.fromkeys(("/", "/events", "/position", "/usage", "/login", "/nowhere"), "h1") | {
        "/elo?rating=1500&opponent=1900&result=1&opponent=&result=0": "table",
        f"/download?file={batch}/games.csv": "h1",
        f"{batch}?find=morphy": ".own",
        f"{batch}/profile?player=morphy": "table",
        "/members/duke/profile": "table",
        "/members/duke/puzzles": ".movable",
        f"{first}#ply=18": ".moment",
        f"/positions/{position}?game={place['game_id']}&ply=17": "table",
        event: "table",
        f"{event}?tab=games": "table",
        f"{event}/players/{player}": "table",
        f"{event}/corrections": "table",
        f"{event}/screening": ".finding",
        f"/v1{event}/report?format=html": "table",
        "/docs#/batches/get_results": ".opblock select",
    }
    page.set_viewport_size(PHONE)

    faults, wide_tables = [], []
    for path, complete in pages.items():
        page.goto(path)
        expect(page.locator(complete).first).to_be_visible(timeout=PATIENCE_MS)
        faults += serious_faults(page)
        wide_tables += [(path, stays) for stays in page.evaluate(FIRST_COLUMNS_STAY)]
    # A game's page has nearly every colour.
    page.emulate_media(color_scheme="dark")
    page.goto(f"{first}#ply=18")
    faults += serious_faults(page)

    assert faults == []
    assert len(wide_tables) >= 5
    assert [path for path, stays in wide_tables if not stays] == []
    assert "404" in page.faults.pop()


def test_a_phone_shows_the_board_the_explanation_and_the_controls_at_once(page):
    first = analysed(page, "batches", GAMES).replace("batches", "games")
    page.set_viewport_size(PHONE)

    def expect_on_screen(*parts):
        for part in parts:
            expect(page.locator(part).first).to_be_in_viewport(ratio=0.99)

    page.goto(f"{first}-0")
    expect(page.locator(".moment").first).to_be_visible()
    for _ in page.locator(".moment").all():
        press(page, "Key moment")
        expect_on_screen(".board", ".controls", ".step:visible p[lang]", ".tools:visible")
    press(page, "Try it yourself")
    expect_on_screen(".board", ".controls", ".trial .answer", ".entry")

    page.goto(f"{first}-1/puzzles")
    expect_on_screen(".board", ".controls", ".step:visible .answer", ".entry")


def reach(page, target):
    """Press Tab until *target* has the focus."""
    element = target.first.element_handle()
    page.wait_for_load_state()
    for _ in range(MOST_TAB_STOPS):
        if element.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {target}")


def enter(page, target, text=""):
    reach(page, target)
    page.keyboard.type(f"{text}\n")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_game_is_sent_studied_saved_and_deleted_by_the_keyboard(page):
    reach(page, page.get_by_label("Or paste a game"))
    page.keyboard.insert_text(FOOLS_MATE)
    enter(page, page.locator("summary"))
    enter(page, page.get_by_label("Depth"), "3")
    expect(page.locator(".moment").first).to_be_visible()
    page.wait_for_load_state()

    for key in ("End", "ArrowLeft", "t"):
        page.keyboard.press(key)
    page.keyboard.type("Kf2\n")
    expect(page.locator(".trial")).to_contain_text(re.compile("Kf2 (costs|is)"))
    page.keyboard.press("Escape")
    expect(page.get_by_role("group", name="This move")).to_be_focused()

    menu = page.locator("summary", has_text="Download")
    enter(page, menu)
    with page.expect_download() as saved:
        enter(page, page.get_by_role("link", name="Annotated PGN"))
    assert "Qh4#" in saved.value.path().read_text()
    expect(menu).to_be_focused()

    enter(page, page.get_by_role("link", name="Puzzles"))
    expect(page.locator(".movable")).to_be_visible()
    enter(page, page.get_by_label("Type a move"), "Qh4")
    expect(verdict(page)).to_contain_text("Solved")
    expect(button(page, "Next puzzle")).to_be_focused()

    page.goto("/")
    enter(page, page.get_by_role("link", name="Pasted games"))
    reach(page, page.get_by_label("Result"))
    for _ in range(3):
        page.keyboard.press("ArrowDown")
    with page.expect_navigation(url=re.compile("result=0-1")):
        enter(page, button(page, "Filter"))
    expect(white_players(page)).to_have_count(1)
    enter(page, button(page, "Delete"))
    expect(page.locator("#recent")).to_contain_text("Nothing yet")


def test_an_event_is_sent_corrected_and_undone_by_the_keyboard(page):
    enter(page, page.get_by_role("link", name="Events"))
    enter(page, button(page, "Check the event"))
    expect(page.locator("output")).to_have_text("Choose a file.")
    with page.expect_file_chooser():
        reach(page, page.locator("input[type=file]"))
        page.keyboard.press("Space")
    choose_file(page, game("Ann", "Bob", Round=1))
    enter(page, page.locator("summary"))
    enter(page, page.get_by_label("Depth"), "1")
    expect(page.locator("#progress .status.done")).to_be_visible()

    enter(page, page.get_by_role("link", name="Add and correct"))
    form = page.locator("#override")
    for name, typed in (("player", "Ann"), ("round", "1"), ("result", "1")):
        reach(page, form.locator(f"[name={name}]"))
        page.keyboard.type(typed)
    preview = form.get_by_role("button", name="Preview")
    enter(page, preview)
    expect(form.locator("output")).to_contain_text("Nothing is changed yet")
    expect(preview).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    enter(page, button(page, "Undo edit 2"))
    expect(page.locator("#history")).to_contain_text("Undone")
    with page.expect_navigation():
        enter(page, page.get_by_role("link", name="Standings"))
    expect(column(page, "Player")).to_have_text(["Bob", "Ann"])
