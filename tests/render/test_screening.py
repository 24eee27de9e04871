import csv
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from rich.cells import cell_len

from plymill.events.screening.tagged import entrants_of
from plymill.render.screening.page import screening_html
from plymill.render.screening.spreadsheet import screening_csv
from plymill.render.screening.table import screening_table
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


def rows_of(screening, **options):
    text = "".join(screening_csv(screening, **options))
    return list(csv.DictReader(text.removeprefix("\ufeff").splitlines()))


@pytest.mark.parametrize("render", [screening_table, lambda each: screening_html(each, "Open")])
def test_a_report_says_what_it_must_and_never_accuses(mixed, render):
    text = " ".join("".join(render(mixed)).split())

    for words in (
        "chief arbiter alone",
        "1 of the 10 players measured is worth a closer look",
        "Chance alone would give 0.05 flags",
        "clears nobody",
        "not enough data",
        "sha256:abc",
        "quick, plan 1 (depth 14)",
        mixed.baseline.version,
        f"The games of {HELPED}",
    ):
        assert words in text
    assert re.search(r"Forfeit, bye or unfinished\D+2 games", text)
    assert not re.search("cheat|guilt|\x1b", text, re.IGNORECASE)
    assert "nothing to screen" in "".join(render(screened([])))


@pytest.mark.parametrize("render", [screening_table, lambda each: screening_html(each, "Open")])
def test_where_nobody_is_measured_the_reason_and_the_legend_are_given(render):
    event = made_up_event()
    brief = [replace(each, games=each.games[:1]) for each in entrants_of(event)]

    text = " ".join("".join(render(screened(event, made_up_baseline(), entrants=brief))).split())

    assert re.search(r"No player could be measured.{1,12}A player needs 60 moves.* 1 game\.", text)
    assert "Match is the share" in text


def test_the_table_fits_a_terminal(mixed):
    assert max(map(cell_len, "".join(screening_table(mixed)).splitlines())) <= 80


def test_csv_has_every_player_or_every_move_and_runs_no_formula(mixed):
    rows = rows_of(mixed)

    assert len(rows) == PLAYERS
    assert (rows[0]["flagged"], float(rows[0]["z"])) == ("1", mixed.rows[0].z)
    assert (rows[-2]["player"][:5], rows[-2]["z"], rows[-2]["flagged"]) == ("'=1+1", "", "")
    assert len(rows_of(mixed, per_move=True)) == sum(each.moves for each in mixed.players)


def test_a_name_leads_to_its_games_and_stays_text(mixed):
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(screening_html(mixed, "Open"))
        games = page.get_by_role("heading", name="The games of =1+1 <script>")

        expect(page.get_by_role("heading", name=f"The games of {HELPED}")).to_be_visible()
        expect(games).to_be_hidden()
        page.get_by_role("link", name="=1+1 <script>").click()
        expect(games).to_be_visible()
