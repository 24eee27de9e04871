"""The rating calculators' answers, for a terminal."""

from collections.abc import Iterator

from plymill.ratings.elo import EloGame, EloReport
from plymill.ratings.glicko import GlickoReport
from plymill.render.table import Column, Row, Table
from plymill.render.text import MISSING, figure, paragraph

_GAMES = [Column(title, 9) for title in ("Opponent", "Score", "Expected", "On curve", "Change")]


def elo_table(report: EloReport) -> Iterator[str]:
    rows = [_row(game.opponent or "unrated", game, game.change) for game in report.games]
    if len(rows) > 1:
        rows.append(_row("All rated", report, report.unrounded_change))
    yield from Table(_GAMES, rows).text()
    yield "\n"
    if report.rating is None:
        yield f"First rating  {report.new_rating or 'none'}\n"
    else:
        yield f"New rating    {report.new_rating} ({report.change:+} with K {report.k})\n"
    yield f"Performance   {figure(report.performance)}\n"
    if report.notes:
        yield "\n" + "".join(map(paragraph, report.notes))


def _row(name: str | int, games: EloGame | EloReport, change: float | None) -> Row:
    expected = figure(games.expected, 2), figure(games.expected_continuous, 3)
    return name, f"{games.score:g}", *expected, _signed(change)


def glicko_table(report: GlickoReport) -> Iterator[str]:
    yield f"Score           {report.score:g}, of an expected {report.expected:.2f}\n"
    yield f"New rating      {report.new_rating:.2f} ({_signed(report.change)})\n"
    yield f"New deviation   {report.new_rd:.2f}\n"
    if report.new_volatility is not None:
        yield f"New volatility  {report.new_volatility:.6f}\n"


def _signed(change: float | None) -> str:
    return MISSING if change is None else f"{change:+.2f}"
