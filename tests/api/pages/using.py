"""What a user does on the pages, and what they then see."""

import csv
from pathlib import Path

from playwright.sync_api import expect

from ops.harness.waiting import wait_for

PATIENCE_MS = 120_000
PHONE = {"width": 360, "height": 640}
FLOWER = "http://127.0.0.1:5555"
SCRIPT = "<script>alert(1)</script><img src=x>"
FOOLS_MATE = "1. f3 e5 2. g4 Qh4# 0-1"


def game(white, black, moves=FOOLS_MATE, **tags):
    tags = {"White": white, "Black": black, "Result": moves.split()[-1], **tags}
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves}\n\n"


def log_in(page):
    page.get_by_label("Key").fill(page.key)
    page.keyboard.press("Enter")


def api(page, method, path, **request):
    """Call the API as the page's owner, for what a test does not mean to do by hand."""
    headers = {"Authorization": f"Bearer {page.key}"}
    answer = page.request.fetch(f"/v1/{path}", method=method, headers=headers, **request)
    assert answer.ok, answer.text()
    return answer.json()


def analysed(page, kind, games, **options):
    """Return the path of a new batch or event, once its search has ended."""
    search = {} if "preset" in options else {"depth": 3}
    made = api(page, "POST", kind, data=games, params=search | options)
    path = f"{kind}/{made['id']}"
    wait_for(lambda: api(page, "GET", path)["status"] == "done", "the search's end", 120)
    return f"/{path}"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()


def choose_file(place, games, name="games.pgn"):
    content = games.read_bytes() if isinstance(games, Path) else games.encode()
    place.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )


def send(page, depth=5, button="Analyse"):
    page.get_by_text("Further options").click()
    page.get_by_label("Depth").fill(str(depth))
    with page.expect_navigation():
        press(page, button)


def wait_until_done(page):
    expect(page.locator("#progress .status.done")).to_be_visible(timeout=PATIENCE_MS)


def download(page, name):
    page.locator("summary", has_text="Download").click()
    with page.expect_download() as saved:
        page.get_by_role("link", name=name).click()
    return saved.value


def csv_rows(saved):
    return list(csv.DictReader(saved.path().read_text("utf-8-sig").splitlines()))


def piece_on(page, square):
    cell = 8 * (8 - int(square[1])) + "abcdefgh".index(square[0])
    return page.locator(".table-top .board i").nth(cell)


def verdict(page):
    return page.locator(".step:visible")


def white_players(page):
    return page.locator("#games tbody tr:not(.cause) td:nth-child(2)")


def tab(page, name):
    with page.expect_navigation():
        page.locator(".tabs").get_by_role("link", name=name).click()


def column(page, heading):
    table = page.locator("#sheets table").first
    place = table.locator("th").all_text_contents().index(heading) + 1
    return table.locator(f"td:nth-child({place})")
