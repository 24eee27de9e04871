import pytest

from plymill.players.profile import profile_of
from plymill.render.html.offline import render_profile_file
from plymill.render.html.profile import ProfileView, Trend
from plymill.render.profile import profile_text
from tests.players.made_up import NORMS, games

HOSTILE = '<script>alert(1)</script>\x1b[2J"'


@pytest.fixture(scope="module")
def profile():
    played = games(60, {"allowed.fork": 2}, opponent=HOSTILE) + games(3, is_white=False, points=1)
    return profile_of(HOSTILE, played, NORMS)


def test_the_table_leads_with_advice_and_says_where_games_are_few(profile):
    lines = "".join(profile_text(profile)).splitlines()

    rows = [" ".join(line.split()) for line in lines]
    assert rows.index("1. Watch out for forks") < rows.index("Fork 63 3.81 2.00 worse")
    assert "https://lichess.org/abcd1234#0" in rows
    assert next(row for row in rows if row.startswith("Black 3")).endswith("few games")
    assert max(map(len, lines)) <= 80
    assert all(line.isprintable() for line in lines)


def test_the_page_shows_each_example_on_a_board_and_names_stay_text(profile):
    page = "".join(render_profile_file(ProfileView(profile)))

    assert page.count('aria-label="The position before 14. Ne5"') == 3
    assert page.count('href="https://lichess.org/abcd1234#0"') == 3
    assert "<script>alert" not in page
    assert "\x1b" not in page


def test_a_higher_figure_is_drawn_higher_and_within_the_grid(profile):
    values = (41.0, 77.0, 58.0)
    periods = [("", profile.overall.accuracy.model_copy(update={"value": each})) for each in values]

    trend = Trend.of(periods)

    low, high, middle = (dot.y for dot in trend.player)
    assert trend.grid[-1][0] < high < middle < low < trend.grid[0][0]
    assert [label for _, label in trend.grid] == [40, 50, 60, 70, 80]
