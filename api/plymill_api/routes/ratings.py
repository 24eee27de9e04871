"""The rating calculators. Each game adds one value to each of the repeated parameters."""

from collections.abc import Sized
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from plymill.model.errors import InputError
from plymill.ratings import bounds, glicko
from plymill.ratings.bounds import Bounds, Result
from plymill.ratings.elo import EloReport, KChoice, rate_elo
from plymill.ratings.fide import TimeControl
from plymill.ratings.glicko import GlickoGame, GlickoReport
from plymill_api.options import Options

router = APIRouter(prefix="/ratings", tags=["ratings"])


def _within(limits: Bounds) -> Any:
    return Field(ge=limits.low, le=limits.high)


FideRating = Annotated[int, _within(bounds.RATING)]
Rating = Annotated[float, _within(bounds.RATING)]
Deviation = Annotated[float, _within(bounds.DEVIATION)]


class EloOptions(Options):
    rating: FideRating | Literal["unrated"] = Field(description="`unrated` for a first rating.")
    opponent: list[FideRating | Literal["unrated"]]
    result: list[Result]
    k: Annotated[int, _within(bounds.K)] | None = Field(None, description="Else by FIDE's rules.")
    highest: FideRating | None = Field(None, description="The highest rating ever published.")
    games_so_far: Annotated[int, _within(bounds.GAMES_SO_FAR)] | None = None
    junior: bool = Field(False, description="At most 18 this year.")
    time_control: TimeControl = TimeControl.STANDARD


class PeriodOptions(Options):
    rating: Rating
    rd: Deviation
    opponent: list[Rating] = Field([])
    opponent_rd: list[Deviation] = Field([])
    result: list[Result] = Field([])

    def games(self) -> list[GlickoGame]:
        _refuse_unequal(opponent=self.opponent, opponent_rd=self.opponent_rd, result=self.result)
        return list(map(GlickoGame, self.opponent, self.opponent_rd, self.result))


class GlickoOptions(PeriodOptions):
    periods: Annotated[int, _within(bounds.PERIODS)] = Field(0, description="Since `rd` was set.")
    c: Annotated[float, _within(bounds.GROWTH)] = glicko.DEFAULT_C


class Glicko2Options(PeriodOptions):
    volatility: Annotated[float, _within(bounds.VOLATILITY)] = glicko.NEWCOMER_VOLATILITY
    tau: Annotated[float, _within(bounds.TAU)] = glicko.DEFAULT_TAU


@router.get("/elo")
def rate_by_elo(options: Annotated[EloOptions, Query()]) -> EloReport:
    """Give a FIDE rating's change, a performance, or a first rating."""
    _refuse_unequal(opponent=options.opponent, result=options.result)
    return rate_elo(
        _rated(options.rating),
        list(zip(map(_rated, options.opponent), options.result, strict=True)),
        KChoice(options.k, options.highest, options.games_so_far, options.junior),
        options.time_control,
    )


@router.get("/glicko")
def rate_by_glicko(options: Annotated[GlickoOptions, Query()]) -> GlickoReport:
    """Rate one period's games by Glicko."""
    games = options.games()
    return glicko.rate_glicko(options.rating, options.rd, games, options.periods, options.c)


@router.get("/glicko2")
def rate_by_glicko2(options: Annotated[Glicko2Options, Query()]) -> GlickoReport:
    """Rate one period's games by Glicko-2."""
    games = options.games()
    return glicko.rate_glicko2(options.rating, options.rd, games, options.volatility, options.tau)


def _rated(rating: int | str) -> int | None:
    return rating if isinstance(rating, int) else None


def _refuse_unequal(**lists: Sized) -> None:
    if len(set(map(len, lists.values()))) > 1:
        counts = ", ".join(f"{len(values)} of {name}" for name, values in lists.items())
        raise InputError(f"Each game needs one of each, but there are {counts}.")
