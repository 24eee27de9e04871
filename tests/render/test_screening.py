import csv
import io
import re
import zipfile
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from rich.cells import cell_len

from plymill.events.choices import EventFormat
from plymill.events.screening.own_baseline import entrants_of
from plymill.render.event.screening import render_screening
from tests.events.screening.made_up import (
    HELPED,
    PLAYERS,
    made_up_baseline,
    made_up_event,
    screened,
)
from tests.render.browser import chromium

ODD_NAME = "=1+1 <script>\x1b[2J"


@pytest.fixture(scope="module")
def mixed():
    event = made_up_event(helped=HELPED)
    odd, brief, *rest = entrants_of(event)
    entrants = [replace(odd, name=ODD_NAME, rating=None), replace(brief, games=()), *rest]
    return screened(event, made_up_baseline(), entrants=entrants)


def written(screening, format):
    return render_screening(screening, "Open", EventFormat(format)).decode()


def rows_of(text):
    return list(csv.DictReader(text.removeprefix("\ufeff").splitlines()))


@pytest.mark.parametrize("format", ["table", "html"])
def test_a_report_says_what_it_must_and_never_accuses(mixed, format):
    text = " ".join(written(mixed, format).split())

    for words in (
        "chief arbiter alone",
        "1 of the 10 players measured is worth a closer look",
        "Chance would give a false flag at one event in twenty",
        "clears nobody",
        "not enough data",
        "sha256:abc",
        "screening, plan 1 (at least 20,000 nodes a position)",
        mixed.baseline.version,
        f"The games of {HELPED}",
    ):
        assert words in text
    assert re.search(r"No moves, or unfinished\D+2 games", text)
    assert not re.search("cheat|guilt|\x1b", text, re.IGNORECASE)
    assert "nothing to screen" in written(screened([]), format)


@pytest.mark.parametrize("format", ["table", "html"])
def test_where_nobody_is_measured_the_reason_and_the_legend_are_given(format):
    event = made_up_event()
    brief = [replace(each, games=each.games[:1]) for each in entrants_of(event)]

    text = " ".join(written(screened(event, made_up_baseline(), entrants=brief), format).split())

    assert re.search(r"No player could be measured.{1,12}A player needs 60 moves.* 1 game\.", text)
    assert "Match is the share" in text


def test_the_table_fits_a_terminal(mixed):
    assert max(map(cell_len, written(mixed, "table").splitlines())) <= 80


def test_csv_has_every_player_or_every_move_and_runs_no_formula(mixed):
    rows = rows_of(written(mixed, "csv"))
    with zipfile.ZipFile(io.BytesIO(render_screening(mixed, "Open", EventFormat.ZIP))) as archive:
        moves = rows_of(archive.read("screened-moves.csv").decode())

    assert len(rows) == PLAYERS
    assert (rows[0]["flagged"], float(rows[0]["z"])) == ("1", mixed.rows[0].z)
    assert (rows[-2]["player"][:5], rows[-2]["z"], rows[-2]["flagged"]) == ("'=1+1", "", "")
    assert len(moves) == sum(each.moves for each in mixed.players)


def test_a_name_leads_to_its_games_and_stays_text(mixed):
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(written(mixed, "html"))
        games = page.get_by_role("heading", name="The games of =1+1 <script>")

        expect(page.get_by_role("heading", name=f"The games of {HELPED}")).to_be_visible()
        expect(page.get_by_role("img", name="The position before")).to_have_count(4)
        expect(page.locator("td svg").first).to_have_css("opacity", "1")
        expect(games).to_be_hidden()
        page.get_by_role("link", name="=1+1 <script>").click()
        expect(games).to_be_visible()
