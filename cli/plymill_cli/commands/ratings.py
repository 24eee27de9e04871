"""`plymill elo`, `glicko` and `glicko2`: the rating calculators."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from plymill.model.errors import InputError
from plymill.ratings import glicko as systems
from plymill.ratings.bounds import Result
from plymill.ratings.elo import EloReport, KChoice, rate_elo
from plymill.ratings.fide import TimeControl
from plymill_cli.options import choice, flag
from plymill_cli.output import write_text

UNRATED = "unrated"
K_PANEL = "K, by hand or by FIDE's rules"


class Style(StrEnum):
    TABLE = "table"
    JSON = "json"


StyleOption = Annotated[Style, choice(Style, "How to give the answer.", "--format", "-f")]
Rating = Annotated[str, typer.Argument(metavar="RATING", help="The player's. A newcomer has 1500.")]
Deviation = Annotated[str, typer.Argument(metavar="RD", help="Its deviation. A newcomer has 350.")]
GlickoGames = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="OPPONENT RD RESULT",
        help="For each game: a rating, its deviation, and win, draw or loss.",
    ),
]


def elo(
    rating: Annotated[
        str, typer.Argument(metavar="RATING", help="The player's, or `unrated` for a first rating.")
    ],
    games: Annotated[
        list[str],
        typer.Argument(
            metavar="OPPONENT RESULT",
            help="For each game: a rating or `unrated`, and win, draw or loss.",
        ),
    ],
    k: Annotated[
        int | None, typer.Option("--k", metavar="K", help="K itself.", rich_help_panel=K_PANEL)
    ] = None,
    junior: Annotated[bool, flag("--junior", "At most 18 this year.", K_PANEL)] = False,
    games_so_far: Annotated[
        int | None, typer.Option(metavar="N", help="Rated games ever.", rich_help_panel=K_PANEL)
    ] = None,
    highest: Annotated[
        int | None,
        typer.Option(metavar="RATING", help="The highest ever.", rich_help_panel=K_PANEL),
    ] = None,
    time_control: Annotated[
        TimeControl, choice(TimeControl, "Which list's rules.")
    ] = TimeControl.STANDARD,
    format: StyleOption = Style.TABLE,
) -> None:
    """Give a FIDE rating's change, a performance, or a first rating.

    For example: plymill elo 1850 1900 win 2010 draw
    """
    played = [
        (_fide_rating(opponent), Result.read(result))
        for opponent, result in _in_games(games, "OPPONENT RESULT", "1900 win")
    ]
    k_choice = KChoice(k, highest, games_so_far, junior)
    _write(rate_elo(_fide_rating(rating), played, k_choice, time_control), format)


def glicko(
    rating: Rating,
    rd: Deviation,
    games: GlickoGames = None,
    periods: Annotated[
        int, typer.Option(metavar="N", help="Rating periods since RD was computed.")
    ] = 0,
    c: Annotated[
        float, typer.Option("--c", metavar="C", help="How fast RD grows in them.")
    ] = systems.DEFAULT_C,
    format: StyleOption = Style.TABLE,
) -> None:
    """Rate one period's games by Glicko."""
    played = _glicko_games(games or [])
    _write(systems.rate_glicko(_number(rating), _number(rd), played, periods, c), format)


def glicko2(
    rating: Rating,
    rd: Deviation,
    games: GlickoGames = None,
    volatility: Annotated[
        float, typer.Option(metavar="SIGMA", help="The player's.")
    ] = systems.NEWCOMER_VOLATILITY,
    tau: Annotated[
        float, typer.Option("--tau", metavar="TAU", help="How fast volatility may change.")
    ] = systems.DEFAULT_TAU,
    format: StyleOption = Style.TABLE,
) -> None:
    """Rate one period's games by Glicko-2."""
    played = _glicko_games(games or [])
    _write(systems.rate_glicko2(_number(rating), _number(rd), played, volatility, tau), format)


def _write(report: EloReport | systems.GlickoReport, format: Style) -> None:
    if format == Style.JSON:
        write_text([json.dumps(asdict(report)), "\n"], None)
        return
    from plymill.render.ratings import elo_table, glicko_table

    write_text(elo_table(report) if isinstance(report, EloReport) else glicko_table(report), None)


def _glicko_games(words: Sequence[str]) -> list[systems.GlickoGame]:
    return [
        systems.GlickoGame(_number(opponent), _number(rd), Result.read(result))
        for opponent, rd, result in _in_games(words, "OPPONENT RD RESULT", "1400 30 win")
    ]


def _in_games(words: Sequence[str], form: str, example: str) -> Iterator[Sequence[str]]:
    size = len(form.split())
    if len(words) % size:
        raise InputError(f"Give each game as {form}, such as `{example}`.")
    return (words[start : start + size] for start in range(0, len(words), size))


def _fide_rating(word: str) -> int | None:
    if word.strip().lower() == UNRATED:
        return None
    try:
        return int(word)
    except ValueError:
        raise InputError(f'"{word}" is no rating. Give a whole number, or `{UNRATED}`.') from None


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise InputError(f'"{word}" is no number. Write it like 1500 or 151.4.') from None
