"""Mark Glickman's two rating systems. Each rates all the games of one period at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from plymill.ratings import bounds
from plymill.ratings.bounds import Result

# Rating points to a unit of the logistic scale: 173.7178.
SCALE = 400 / math.log(10)
NEWCOMER_DEVIATION = 350.0
#: Takes a deviation from 50 back to a newcomer's in 100 periods.
DEFAULT_C = 34.6
NEWCOMER_VOLATILITY = 0.06
DEFAULT_TAU = 0.5
TOLERANCE = 1e-6
DECIMALS, VOLATILITY_DECIMALS = 4, 8


@dataclass(frozen=True, slots=True)
class GlickoGame:
    opponent: float
    rd: float
    result: Result


@dataclass(frozen=True, slots=True)
class GlickoReport:
    """`expected` is the sum over the games. Only Glicko-2 has a volatility."""

    score: float
    expected: float
    change: float
    new_rating: float
    new_rd: float
    new_volatility: float | None


@dataclass(frozen=True, slots=True)
class _Evidence:
    score: float = 0.0
    expected: float = 0.0
    #: Glickman's 1 / v.
    information: float = 0.0
    #: The score less its expectation, each game weighed by how well its opponent is known.
    surprise: float = 0.0


def rate_glicko(
    rating: float, rd: float, games: Sequence[GlickoGame], periods: int = 0, c: float = DEFAULT_C
) -> GlickoReport:
    """Rate by Glicko. The deviation *rd* first grows for the *periods* since it was computed."""
    bounds.PERIODS.check(periods)
    bounds.GROWTH.check(c)
    evidence = _evidence(rating, rd, games)
    grown = min(math.sqrt(rd**2 + c**2 * periods), max(rd, NEWCOMER_DEVIATION))
    return _report(rating, (grown / SCALE) ** 2, evidence, None)


def rate_glicko2(
    rating: float,
    rd: float,
    games: Sequence[GlickoGame],
    volatility: float = NEWCOMER_VOLATILITY,
    tau: float = DEFAULT_TAU,
) -> GlickoReport:
    """Rate by Glicko-2. *tau* limits how fast the volatility changes."""
    bounds.VOLATILITY.check(volatility)
    bounds.TAU.check(tau)
    evidence, variance = _evidence(rating, rd, games), (rd / SCALE) ** 2
    if games:
        volatility = _new_volatility(variance, evidence, volatility, tau)
    return _report(rating, variance + volatility**2, evidence, volatility)


def _evidence(rating: float, rd: float, games: Sequence[GlickoGame]) -> _Evidence:
    bounds.GAMES.check(len(games))
    bounds.RATING.check(rating, *(game.opponent for game in games))
    bounds.DEVIATION.check(rd, *(game.rd for game in games))
    terms = []
    for game in games:
        weight = 1 / math.sqrt(1 + 3 * (game.rd / SCALE / math.pi) ** 2)
        expected = 1 / (1 + math.exp(-weight * (rating - game.opponent) / SCALE))
        information = weight**2 * expected * (1 - expected)
        score = game.result.score
        terms.append((score, expected, information, weight * (score - expected)))
    return _Evidence(*map(sum, zip(*terms, strict=True)))


def _report(
    rating: float, variance: float, evidence: _Evidence, volatility: float | None
) -> GlickoReport:
    variance = 1 / (1 / variance + evidence.information)
    change = SCALE * variance * evidence.surprise
    return GlickoReport(
        score=evidence.score,
        expected=round(evidence.expected, DECIMALS),
        change=round(change, DECIMALS),
        new_rating=round(rating + change, DECIMALS),
        new_rd=round(SCALE * math.sqrt(variance), DECIMALS),
        new_volatility=volatility and round(volatility, VOLATILITY_DECIMALS),
    )


def _new_volatility(variance: float, evidence: _Evidence, volatility: float, tau: float) -> float:
    """Solve Glickman's equation for the log of the volatility squared, by the Illinois method."""
    spread = variance + 1 / evidence.information
    excess = (evidence.surprise / evidence.information) ** 2 - spread
    start = math.log(volatility**2)

    def f(x: float) -> float:
        power = math.exp(x)
        return power * (excess - power) / (2 * (spread + power) ** 2) - (x - start) / tau**2

    a = start
    b = math.log(excess) if excess > 0 else start - tau
    while excess <= 0 and f(b) < 0:
        b -= tau
    f_a, f_b = f(a), f(b)
    while abs(b - a) > TOLERANCE:
        c = a + (a - b) * f_a / (f_b - f_a)
        if f(c) * f_b <= 0:
            a, f_a = b, f_b
        else:
            f_a /= 2
        b, f_b = c, f(c)
    return math.exp(a / 2)
