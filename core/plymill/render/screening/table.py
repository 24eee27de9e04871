"""The screening for a terminal."""

from collections.abc import Iterator, Sequence

from plymill.events.screening.report import ScreenedGame, Screening, ScreeningRow, Unmeasured
from plymill.render.columns import MISSING, Column, Columns, figure, paragraph
from plymill.render.screening import words

# It leaves room for a checksum on one line.
LABEL_WIDTH = 9


def _numbers(**widths: int) -> Iterator[Column]:
    return (Column(title, width, True) for title, width in widths.items())


_MEASURES = (*_numbers(Match=5, usual=5), *_numbers(Loss=5, usual=5))
_PLAYERS = Columns(
    Column("Player", 23),
    *_numbers(Rating=6, Moves=5),
    *_MEASURES,
    *_numbers(z=5),
    Column("95% interval", 13, True),
)
_GAMES = Columns(
    Column("Round", 6), Column("Colour", 6), Column("Opponent", 22), *_numbers(Moves=5), *_MEASURES
)


def screening_table(screening: Screening) -> Iterator[str]:
    yield f"{words.TITLE}\n{paragraph(words.CONFIDENTIAL)}\n"
    yield paragraph(f"{words.finding(screening)} {words.explanation(screening)}") + "\n"
    for text in (words.CAUTION, *screening.notes):
        yield paragraph(text) + "\n"
    yield _PLAYERS.header()
    for player in screening.players:
        yield _PLAYERS.row(player.name, figure(player.rating), player.moves, *_figures(player))
        yield paragraph(", ".join(words.remarks(player)), indent=2)
    yield "\n" + paragraph(words.LEGEND)
    for row in screening.rows:
        if row.flagged:
            yield "\n" + paragraph(f"The games of {row.name}")
            yield from _games(screening.games[row.key])
    yield "\n"
    yield from (f"{name:<28}{count:>14}\n" for name, count in words.exclusions(screening))
    yield "\n"
    for name, fact in words.provenance(screening):
        yield name + paragraph(fact or MISSING, LABEL_WIDTH)[len(name) :]


def _figures(player: ScreeningRow | Unmeasured) -> tuple[str, ...]:
    if isinstance(player, Unmeasured):
        return *_measures(player.match, None, player.loss, None), MISSING
    match, loss = player.match, player.loss
    return (
        *_measures(match.observed, match.expected, loss.observed, loss.expected),
        f"{player.z:+z.2f}",
        words.interval(player),
    )


def _games(games: Sequence[ScreenedGame]) -> Iterator[str]:
    yield _GAMES.header()
    for game in games:
        measures = _measures(game.match, game.expected_match, game.loss, game.expected_loss)
        yield _GAMES.row(
            game.round or MISSING, game.color, game.opponent, len(game.moves), *measures
        )


def _measures(*values: float | None) -> list[str]:
    return [figure(value, 1) for value in values]
