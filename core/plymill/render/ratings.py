"""The rating calculators' answers, for a terminal."""

from collections.abc import Iterator

from plymill.ratings.elo import EloReport
from plymill.ratings.glicko import GlickoReport
from plymill.render.columns import MISSING, Column, Columns, figure, paragraph

_GAMES = Columns(
    *(Column(title, 9, True) for title in ("Opponent", "Score", "Expected", "On curve", "Change"))
)


def elo_table(report: EloReport) -> Iterator[str]:
    yield _GAMES.header()
    for game in report.games:
        expected = figure(game.expected, 2), figure(game.expected_continuous, 3)
        yield _GAMES.row(
            game.opponent or "unrated", f"{game.score:g}", *expected, _signed(game.change)
        )
    if len(report.games) > 1:
        expected = figure(report.expected, 2), figure(report.expected_continuous, 3)
        yield _GAMES.row(
            "All rated", f"{report.score:g}", *expected, _signed(report.unrounded_change)
        )
    yield "\n"
    if report.rating is None:
        yield f"First rating  {report.new_rating or 'none'}\n"
    else:
        yield f"New rating    {report.new_rating} ({report.change:+} with K {report.k})\n"
    yield f"Performance   {figure(report.performance)}\n"
    if report.notes:
        yield "\n" + "".join(map(paragraph, report.notes))


def glicko_table(report: GlickoReport) -> Iterator[str]:
    yield f"Score           {report.score:g}, of an expected {report.expected:.2f}\n"
    yield f"New rating      {report.new_rating:.2f} ({_signed(report.change)})\n"
    yield f"New deviation   {report.new_rd:.2f}\n"
    if report.new_volatility is not None:
        yield f"New volatility  {report.new_volatility:.6f}\n"


def _signed(change: float | None) -> str:
    return MISSING if change is None else f"{change:+.2f}"
